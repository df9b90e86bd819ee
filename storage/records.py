"""The rows of the store as plain values."""

from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, Literal, NotRequired, Self, TypedDict

# A notice is Circle's own housekeeping. Material is what people gave it to work with, and is no turn.
Kind = Literal["persona", "human", "injection", "material", "notice"]
# Of material, but for a council's task. `chat` was overheard in the room, and `ours` is a post of Circle's.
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
    "shelf",  # A document that the room keeps.
    "shelving",  # The command that brought it.
    "queued",
    "motion",  # Of a poll that has no debate.
    "decision",
    "asked",  # A queued question that an earlier release asked.
]
SETTINGS = ("brief", "queued", "shelf", "shelving")  # These follow an edit, and outlast the retention limit.


@dataclass(frozen=True)
class Setup:
    """What a room's hosts have arranged."""

    cast: list[str] | None = None  # Unset: the config's.
    guests: list[str] | None = None  # Added to the config's cast.
    brief: int | None = None  # A message's id.
    users: dict[str, str] | None = None  # The ids of roles and people, with their labels. Unset: everyone.
    hosts: dict[str, str] | None = None
    schedule: dict[str, Any] | None = None  # Of the weekly question.

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class RoomRecord:
    id: str
    name: str
    enabled: bool = False
    paused: bool = False
    muted: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    community: str | None = None  # The server that it is in. Unset: it stands alone.
    setup: Setup = Setup()
    parent: str | None = None  # Of a thread.
    own: dict[str, Any] = field(default_factory=dict)  # Where a thread differs from its parent.


@dataclass(frozen=True)
class DialogueState:
    """What is saved of a dialogue with each change. Messages are named by their ids. An import has none."""

    active_at: datetime | None = None
    turns: int = 0
    bought: int = 0
    earned: int = 0
    bought_by: str | None = None
    earned_by: str | None = None
    last_move: str | None = None
    last_rescue: tuple[int, str | None] = (0, None)
    used_topics: list[str] = field(default_factory=list)
    framed: int | None = None  # The question that the ledger is on.
    raised: int | None = None  # A question that has no ledger yet.
    asked: str | None = None
    overheard: dict[str, list[int]] = field(default_factory=dict)
    shared: list[int] = field(default_factory=list)
    rounds: list[int] = field(default_factory=list)
    corrections: dict[str, int | None] = field(default_factory=dict)  # With the turn that each answers.
    closing: int | None = None
    unplaced: int | None = None  # The answer that has no vector yet.
    # The force model's, in its own forms. They mean something only in the space with this fingerprint.
    space: str | None = None
    stakes: dict[str, Any] | None = None
    bodies: dict[str, Any] = field(default_factory=dict)
    messages: list[dict[str, Any]] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"active_at": self.active_at and self.active_at.isoformat()}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        known = {each.name: saved[each.name] for each in fields(cls) if saved.get(each.name) is not None}
        if "active_at" in known:
            known["active_at"] = datetime.fromisoformat(known["active_at"])
        known["last_rescue"] = tuple(known.get("last_rescue", cls.last_rescue))
        return cls(**known)


@dataclass(frozen=True)
class DialogueRecord:
    id: int
    room: str
    seed: int
    started_at: datetime
    ended_at: datetime | None
    state: DialogueState


@dataclass(frozen=True)
class Message:
    """A turn, an injection, material or a notice. Its `id` is 0 until it is stored."""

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
    source: Source | None = None  # Only material has one.

    @property
    def is_turn(self) -> bool:
        return self.kind in ("persona", "human")

    @property
    def is_talk(self) -> bool:
        """Whether a transcript shows it."""
        return self.is_turn or self.kind == "injection"

    @property
    def targets(self) -> list[str]:
        return self.target.split("\n") if self.target else []


@dataclass(frozen=True)
class Post:
    """A message, or a part of one, as the platform knows it."""

    id: str
    link: str | None = None


class Steered(TypedDict):
    move: str
    reason: str


class JobDone(TypedDict):
    aim: str
    point: int | None  # The ids of the points' notes.
    target: int | None
    passage: NotRequired[tuple[int, int, int]]  # A document's id, and where in it the point comes from.


class Reasons(TypedDict, total=False):
    """Why a persona took a turn. The console serves it as it is stored, and older turns lack some keys."""

    cause: str
    scheduler: str  # Absent if the forces chose.
    urges: dict[str, float]
    barred: list[str]
    pulls: dict[str, float]
    allies: list[str]
    opponents: list[str]
    steer: Steered | None
    question: int  # These four come from the ledger.
    kind: str
    side: int | None
    job: JobDone | None
    soft_faults: list[str]
    distance: float | None  # From the question.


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
    why: Reasons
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
