"""Who is addressed, and which figures need a source, in what people and models write."""
