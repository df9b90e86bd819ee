"""How long the running circle waits for things that no admin needs to set."""

from dataclasses import dataclass


@dataclass
class Timings:
    """All in seconds. `Services` has them."""

    recovery: float = 15  # The longest pause after a room's step has failed.
    excuse: float = 60  # After the store has taken nothing for this long, whoever waits is told.
    finishing: float = 2  # A send that takes longer is waiting for a rate limit or an outage.
    look_for_edits: float = 0.5  # To the config and the personas' files.
    look_at_votes: float = 0.5  # For a poll's time to be up, or its debate to end.
    look_at_a_pause: float = 0.5  # For a council in a paused room to go on.
    discord_sweep: float = 300  # Every channel is read again once in this time.
    discord_retry: float = 0.5  # The first pause after a send has failed.
    discord_steady: float = 3  # A connection that lasts this long was a good one.
    matrix_key: float = 5  # For the key of an encrypted message.
    matrix_command: float = 5  # For a command, before the room's next event is read.
