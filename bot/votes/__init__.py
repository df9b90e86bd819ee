"""Members' votes, as the platform's own polls: what the options are, and holding the polls."""
