"""One name for each speaker, and one speaker for each name."""

import logging
import unicodedata
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from storage.importing.lines import Line

log = logging.getLogger(__name__)


def told_apart(lines: list[Line]) -> list[Line]:
    """Of accounts that share a name, a persona keeps it, or else the first to speak."""
    firsts: dict[str, Line] = {}
    for line in lines:
        if line.account and line.is_turn:
            firsts.setdefault(line.account, line)
    written = {_key(line.speaker) for line in lines}
    names: dict[str | None, str] = {}
    given: set[str] = set()
    numbers = count(2)
    for line in sorted(firsts.values(), key=lambda line: line.kind != "persona"):
        name = line.speaker
        if _key(name) in given:
            handle = [f"{name} ({line.handle})"] if line.handle and line.handle != name else []
            marked = chain(handle, (f"{line.speaker} {number}" for number in numbers))
            name = next(each for each in marked if _key(each) not in written)
        names[line.account] = name
        given.add(_key(name))
        written.add(_key(name))
    return [_named(line, names.get(line.account, line.speaker)) for line in lines]


def one_spelling_each(lines: list[Line], path: Path) -> list[Line]:
    """Names that look the same are one speaker. Sam and sam may be two people, so that is only reported."""
    by_look: dict[str, str] = {}
    spelt = {name: by_look.setdefault(_look(name), name) for name in dict.fromkeys(e.speaker for e in lines)}
    by_letters: dict[str, str] = {}
    twins = [
        (first, name) for name in by_look if (first := by_letters.setdefault(name.casefold(), name)) != name
    ]
    for first, name in twins[:5]:
        log.warning(
            "%s: %r and %r count as two speakers. If they are one, spell them alike.", path, first, name
        )
    return [_named(line, spelt[line.speaker]) for line in lines]


def _named(line: Line, name: str) -> Line:
    return line if name == line.speaker else replace(line, speaker=name)


def _look(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _key(name: str) -> str:
    return _look(name).casefold()
