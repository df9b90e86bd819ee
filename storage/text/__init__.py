"""Tools for text, shared by every package. They lie here because `storage` is the lowest layer."""
