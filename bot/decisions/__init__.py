"""What a room's members vote on and decide."""
