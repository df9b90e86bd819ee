"""The rows of the store as plain values."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

Kind = Literal["persona", "human", "injection", "notice"]
# Of people's words that are no turn. `chat` and `ours` were read back from the room; `ours` is Circle's own.
Source = Literal[
    "chat",
    "ours",
    "file",
    "link",
    "forward",
    "preview",
    "poll",
    "picture",
    "unread",
    "brief",
    "queued",
    "asked",  # A queued question that an earlier release asked.
]
SETTINGS = ("brief", "queued")  # These sources follow an edit, and outlast the retention limit.


@dataclass(frozen=True)
class RoomRecord:
    id: str
    name: str
    enabled: bool = False
    paused: bool = False
    muted: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    community: str | None = None  # The server that it is in. Unset: it stands alone.
    setup: dict[str, Any] = field(default_factory=dict)  # Its cast, brief, roles and schedule.
    parent: str | None = None  # Of a thread.
    own: dict[str, Any] = field(default_factory=dict)  # Where a thread differs from its parent.


@dataclass(frozen=True)
class DialogueRecord:
    id: int
    room: str
    seed: int
    started_at: datetime
    ended_at: datetime | None
    state: dict[str, Any]


@dataclass(frozen=True)
class Message:
    """A turn, an injection or a notice. Its `id` is 0 until it is stored."""

    room: str
    dialogue: int | None
    kind: Kind
    speaker: str
    text: str
    time: datetime
    turn: int | None = None
    author: str | None = None
    target: str | None = None  # Of an injection: who reads it, one name a line. Unset: everyone.
    reply_to: int | None = None
    topic_interest: float | None = None
    tone: float | None = None
    id: int = 0
    source: Source | None = None  # Only a notice has one.

    @property
    def is_turn(self) -> bool:
        return self.kind in ("persona", "human")

    @property
    def targets(self) -> list[str]:
        return self.target.split("\n") if self.target else []


@dataclass(frozen=True)
class Post:
    """A message, or a part of one, as the platform knows it."""

    id: str
    link: str | None = None


@dataclass(frozen=True)
class Generation:
    """How a persona's turn was made. Token counts are None where the server reports none."""

    raw: str
    backend: str
    model: str
    sampling: dict[str, Any]
    prompt_tokens: int | None
    reply_tokens: int | None
    seconds: float
    attempts: int
    bodies: dict[str, Any]
    why: dict[str, Any]
    estimated: bool = False  # The token counts are ours, since we stopped the stream early.


@dataclass(frozen=True)
class Note:
    """A model's account of a dialogue up to the message `through`.

    With `persona` it is a journal entry, and with `question` an answer or a point in that question's ledger.
    Any other is the summary.
    """

    dialogue: int
    through: int
    text: str
    time: datetime
    persona: str | None = None
    id: int = 0
    side: int | None = None
    question: int | None = None


@dataclass(frozen=True)
class Request:
    """An answer owed to a person's message, by one persona or by whoever fits."""

    id: int
    message: Message
    persona: str | None


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")
