"""What reading gives, and its limits."""

from dataclasses import dataclass, field
from typing import Literal

MAX_FILE_BYTES = 10_000_000
MAX_UNZIPPED_BYTES = 100_000_000
MAX_CHARACTERS = 1_000_000
MAX_PAGES = 1000
MAX_PIXELS = 64_000_000

Reason = Literal[
    "too large",
    "too large unpacked",
    "too long",
    "too many pages",
    "too many pixels",
    "too slow",
    "unknown kind",
    "old kind",
    "damaged",
    "locked",
    "no text",
    "private address",
    "unreachable",
]
Gap = Literal["scans", "pictures", "comments", "struck", "hidden", "damaged"]


class Unreadable(Exception):
    """A file or link was not read. The caller words the reason for the member."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason: Reason = reason


@dataclass(frozen=True)
class Document:
    """A file's text, in the one form that `outline` reads.

    Blank lines part its paragraphs, and form feeds its pages. A heading begins with #, and a row with |.
    """

    text: str
    gaps: list[Gap] = field(default_factory=list)  # What the file has and the text lacks.
    scanned_pages: list[int] = field(default_factory=list)
    guessed_encoding: str | None = None  # A code page, which may be the wrong one.


@dataclass(frozen=True)
class Picture:
    """Upright, at most 1024 pixels a side, and without metadata."""

    jpeg: bytes
