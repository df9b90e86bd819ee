"""What reading gives, and its limits."""

from dataclasses import dataclass
from typing import Literal

MAX_FILE_BYTES = 10_000_000
MAX_CHARACTERS = 300_000

Reason = Literal[
    "too large",
    "unknown kind",
    "damaged",
    "locked",
    "no text",
    "too long",
    "too slow",
    "private address",
    "unreachable",
]


class Unreadable(Exception):
    """A file or link was not read. The caller words the reason for the member."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason: Reason = reason


@dataclass(frozen=True)
class Document:
    """A whole text, with blank lines between its paragraphs, and the title that it gives itself."""

    text: str
    title: str | None = None


@dataclass(frozen=True)
class Picture:
    """Upright, at most 1024 pixels a side, and without metadata."""

    jpeg: bytes
