"""An experiment on disk: its protocol, a folder for each run, and the report."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import count, islice
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from bot.errors import SetupError
from bot.experiments import archive
from bot.experiments.design import Design
from bot.experiments.protocol import Protocol, differences
from bot.experiments.runs import TAPE, Outcome

PROTOCOL, RUNS, RESULT = "protocol.json", "runs", "result.json"
DIFFERENCES_SHOWN = 4


@dataclass(frozen=True)
class Folder:
    path: Path
    protocol: Protocol
    design: Design

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            protocol = json.loads((path / PROTOCOL).read_bytes())
            return cls(path, protocol, Design.model_validate(protocol["design"]))
        except (FileNotFoundError, NotADirectoryError):
            raise SetupError(
                f"{path} holds no experiment. Give the folder that has its {PROTOCOL}."
            ) from None
        except (ValueError, LookupError, TypeError):
            raise SetupError(f"{path / PROTOCOL} is damaged. Restore it, or give another --out.") from None

    @classmethod
    @contextmanager
    def claim(cls, path: Path, protocol: Protocol) -> Iterator[Self]:
        """Begin an experiment there, or go on with the same one."""
        with sole_use(path):
            if new := not (path / PROTOCOL).exists():
                if taken := [name for name in (RUNS, archive.REPORT, archive.NOTE) if (path / name).exists()]:
                    raise SetupError(f"{path / taken[0]} is in the way. Give another --out.")
                started = datetime.now(UTC).isoformat(timespec="seconds")
                write_json(path / PROTOCOL, protocol | {"started": started})
            folder = cls.read(path)
            if changes := folder.changes(protocol):
                raise SetupError(
                    f"The experiment in {path} was begun differently, and its runs must not be mixed with "
                    f"new ones: {'; '.join(changes)}. Change that back to go on with it, or start afresh "
                    f"with --out {next(each for each in _numbered(path) if not each.exists())}."
                )
            try:
                yield folder
            except Exception:
                # No model has answered, so whoever mends the mistake must not be told that runs would mix.
                if new and not any(any(path.glob(f"{RUNS}/*/{name}")) for name in (TAPE, RESULT)):
                    shutil.rmtree(path / RUNS, ignore_errors=True)
                    (path / PROTOCOL).unlink()
                raise

    def changes(self, protocol: Protocol) -> list[str]:
        return list(islice(differences(_binding(self.protocol), _binding(protocol)), DIFFERENCES_SHOWN))

    def are_alike(self, first: str, second: str) -> bool:
        """Whether two conditions differ in nothing that bears on a run."""
        return all(
            self.protocol[part][first] == self.protocol[part][second] for part in ("settings", "models")
        )

    @property
    def runs(self) -> list[tuple[int, str]]:
        """Pair by pair, so that an unfinished experiment is balanced too."""
        return [(pair, name) for pair in range(1, self.design.pairs + 1) for name in self.design.conditions]

    @property
    def runs_left(self) -> list[tuple[int, str]]:
        return [run for run in self.runs if self.outcome(*run) is None]

    def run(self, pair: int, condition: str) -> Path:
        number = list(self.design.conditions).index(condition) + 1
        words = re.findall(r"[A-Za-z0-9]+", condition)
        return self.path / RUNS / "-".join([f"{pair:03}", str(number), *words])

    def outcome(self, pair: int, condition: str) -> Outcome | None:
        try:
            return Outcome(**json.loads((self.run(pair, condition) / RESULT).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def save(self, pair: int, condition: str, outcome: Outcome) -> None:
        write_json(self.run(pair, condition) / RESULT, asdict(outcome))


def default_folder(data_dir: Path, protocol: Protocol) -> Path:
    """NAME, or NAME-2 if that holds another experiment that is finished, and so on."""
    with suppress(OSError):  # Whoever makes it keeps it private. A failure shows again, and is explained.
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    paths = _numbered(data_dir / archive.FOLDER / protocol["name"])
    used = []
    while ((path := next(paths)) / PROTOCOL).exists():
        used.append(Folder.read(path))
    same = [folder for folder in used if not folder.changes(protocol)]
    # Someone who means to go on with the last one must hear what has changed.
    unfinished = [folder for folder in used[-1:] if folder.runs_left]
    return next((folder.path for folder in same + unfinished), path)


@contextmanager
def sole_use(path: Path) -> Iterator[None]:
    try:
        path.mkdir(parents=True, exist_ok=True)
        held = FileLock(path / ".lock").acquire(timeout=0)
    except Timeout:
        raise SetupError(f"An experiment is running in {path}. Wait for it, or give another --out.") from None
    except OSError as error:
        raise SetupError(f"Cannot write to {path}: {error.strerror}. Give another --out.") from None
    with held:
        yield


def write_json(path: Path, data: Any) -> None:
    write_whole(path, json.dumps(data, indent=1, ensure_ascii=False, allow_nan=False).encode())


def write_whole(path: Path, content: bytes) -> None:
    """A reader, or a run after a kill, finds the old file or the new one."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def _binding(protocol: Protocol) -> Protocol:
    """The overrides count by the settings that they come to, so a deadline among them may be raised."""
    design = protocol["design"] | {"settings": None, "conditions": None}
    return protocol | {"started": None, "design": design}


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.absolute().parent / f"{path.absolute().name}-{number}" for number in count(2))
