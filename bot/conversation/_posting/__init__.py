"""Takes turns and notices to the platform."""
