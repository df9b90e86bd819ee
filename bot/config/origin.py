"""Where settings came from, so that a running circle can read them again."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import PrivateAttr

from storage.settings.files import Document, Section


@dataclass(frozen=True)
class Origin:
    """No field counts in comparisons: equal settings are equal wherever they were read."""

    file: Path | None = field(default=None, compare=False)
    document: Document = field(default=Document("The settings", {}, {}), compare=False)
    preset: str | None = field(default=None, compare=False)  # As the command line gave it.
    data_dir: Path | None = field(default=None, compare=False)
    as_read: Section | None = field(default=None, compare=False)  # Before flags such as --seed.


class Traceable(Section):
    """Settings that remember their origin, as do their copies. Those made in code have an empty one."""

    _origin: Origin = PrivateAttr(Origin())

    @property
    def origin(self) -> Origin:
        return self._origin

    def came_from(self, origin: Origin) -> None:
        self._origin = origin
