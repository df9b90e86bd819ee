"""Gets one good reply in a persona's voice, for a room's turns and a council's alike."""
