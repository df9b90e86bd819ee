"""How often recall brings the line that answers a question about a month of chat."""
