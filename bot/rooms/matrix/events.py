"""A room's events as plain values. Any member can put anything in one, so no field's type is trusted."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar

from bot.rooms.matrix.client import Json

Value = TypeVar("Value", str, dict[str, Any], list[Any])


def field(source: Any, *path: str, kind: type[Value]) -> Value:
    """The value at the path, or an empty one."""
    for key in path:
        source = source.get(key) if isinstance(source, dict) else None
    return source if isinstance(source, kind) else kind()


@dataclass(frozen=True)
class Event:
    source: Json

    @property
    def id(self) -> str:
        return field(self.source, "event_id", kind=str)

    @property
    def type(self) -> str:
        return field(self.source, "type", kind=str)

    @property
    def sender(self) -> str:
        return field(self.source, "sender", kind=str)

    @property
    def content(self) -> Json:
        return field(self.source, "content", kind=dict)

    @property
    def redacts(self) -> str:
        return field(self.source, "redacts", kind=str) or field(self.content, "redacts", kind=str)

    @property
    def replaces(self) -> str | None:
        return self._related("m.replace")

    @property
    def thread(self) -> str | None:
        return self._related("m.thread")

    @property
    def follows(self) -> str | None:
        """What it replies to or, in a thread, what it merely comes after."""
        return field(self.content, "m.relates_to", "m.in_reply_to", "event_id", kind=str) or None

    @property
    def reply_to(self) -> str | None:
        falling_back = self.thread and self.content["m.relates_to"].get("is_falling_back")
        return None if falling_back else self.follows

    def time(self, now: datetime) -> datetime:
        """By the sender's homeserver, whose clock may be wrong. Never in the future."""
        seconds = min(max(self.source.get("origin_server_ts", 0) / 1000, 0), now.timestamp())
        return datetime.fromtimestamp(seconds, UTC)

    def is_join_of(self, user: str) -> bool:
        """A change of name or picture looks the same, but for what came before."""
        return (
            (self.type, self.source.get("state_key")) == ("m.room.member", user)
            and self.content.get("membership") == "join"
            and field(self.source, "unsigned", "prev_content", "membership", kind=str) != "join"
        )

    def _related(self, kind: str) -> str | None:
        relation = field(self.content, "m.relates_to", kind=dict)
        return field(relation, "event_id", kind=str) or None if relation.get("rel_type") == kind else None
