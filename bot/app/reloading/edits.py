"""Notices that files have changed, and works out which settings that changes."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from personas import Cast
from personas.loading import persona_files
from storage.settings.files import Section

# What is opened once, at the start. Each is a key, or a section for all its keys.
NEED_A_RESTART = ("data_dir", "embedding", "console.host", "console.hosts", "console.port")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif")

Stamp = dict[Path, tuple[int, int, int]]
Settings = TypeVar("Settings", bound=Section)


def stamp(files: Iterable[Path]) -> Stamp:
    """Differs when one of the files does. Polled, since change events do not cross every kind of mount."""
    found = {}
    for file in files:
        with suppress(OSError):
            status = file.stat()
            found[file] = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    return found


def files_of_personas(folder: Path) -> list[Path]:
    """With every picture, since one may be the avatar that a refused edit lacked."""
    try:
        return [
            *persona_files(folder),
            *(each for each in folder.iterdir() if each.suffix.lower() in _PICTURES),
        ]
    except OSError:
        return []


def changed_keys(before: Section, after: Section, prefix: str = "") -> Iterator[str]:
    for key, value in after:
        if isinstance(value, Section):
            yield from changed_keys(getattr(before, key), value, f"{prefix}{key}.")
        elif value != getattr(before, key):
            yield prefix + key


def needs_a_restart(key: str) -> bool:
    return key in NEED_A_RESTART or key.partition(".")[0] in NEED_A_RESTART


def with_keys_of(source: Section, settings: Settings, keys: Iterable[str]) -> Settings:
    """The settings, with the values that `source` has for these dotted keys."""
    for key in keys:
        first, _, rest = key.partition(".")
        value = getattr(source, first)
        value = with_keys_of(value, getattr(settings, first), [rest]) if rest else value
        settings = settings.model_copy(update={first: value})
    return settings


def cast_changes(before: Cast, after: Cast) -> list[str]:
    old, new = ({persona.name: persona for persona in cast} for cast in (before, after))
    return [
        *(f"{name} joins" for name in new if name not in old),
        *(f"{name} leaves" for name in old if name not in new),
        *(f"{name} has changed" for name in new if old.get(name, new[name]) != new[name]),
    ]
