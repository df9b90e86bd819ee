"""What can go wrong, by who can mend it. Every message names the cause and the fix."""


class CircleError(Exception):
    """Shown to the operator without a traceback."""


class SetupError(CircleError):
    """A setting, secret or argument is wrong."""


class ModelError(CircleError):
    """One call to a model failed; the next may work."""

    status: int | None = None  # The server's, if it answered.
    retry_after: float | None = None  # The seconds that it asked us to wait.
    blames_request: bool = False  # The same prompt might pass with other fields.


class ModelUnavailable(ModelError):
    """The server is down or refuses us, so trying again at once is pointless."""


class ModelUnreachable(ModelUnavailable):
    """The server does not answer at all. It may only be starting."""


class RateLimited(ModelUnavailable):
    """The host takes no more calls for longer than anyone would wait."""


class ModelTooSlow(ModelError):
    """The deadline passed. Whoever asked has waited long enough."""


class PromptRefused(ModelError):
    """The host's moderation refused this prompt. It would do so again, but others may pass."""


class NoUsableDraft(ModelError):
    """The model answered, but with nothing fit to post."""


class RoomError(CircleError):
    """The chat platform would not take a message."""


class RoomUnreachable(RoomError):
    """The platform is down or out of reach. The same message may get through later."""


class Refusal(CircleError):
    """A chat command cannot be carried out. Shown to the person who gave it."""


class InDanger(Refusal):
    """The words tell of a person in danger. The message is Circle's answer to them."""
