"""What a check of the set-up reports. Each platform has checks of its own."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """The text of a warning or a failure ends with its fix."""

    verdict: Literal["ok", "skip", "warn", "FAIL"]
    text: str


def fine(text: str) -> Finding:
    return Finding("ok", text)


def skipped(text: str) -> Finding:
    return Finding("skip", text)


def warning(text: str) -> Finding:
    """Circle runs, but less well than it could."""
    return Finding("warn", text)


def failure(cause: str | Exception) -> Finding:
    return Finding("FAIL", str(cause))
