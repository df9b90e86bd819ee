"""Where the circle talks. Each platform has an adapter here, and only it imports that platform's library."""
