"""The process as a whole: how it stops, and how it stays responsive."""
