"""Deletes the digests, exports, council reports and rotated logs that were made from erased messages.

A file's name says what it was made from, and a digest's JSON what it recalls from earlier days. It cannot
be mended in place, since a chart is a picture.
"""

import json
import logging
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

from storage.records import Message

DIGESTS, ATTACHMENTS, COUNCILS, LOGS = "digests", "files", "councils", "logs"
CLOCK_SKEW = timedelta(minutes=5)  # A message's time is the platform's, and a file's is this machine's.
REPLACED = "replaced-"  # How the folder begins in which `restore` leaves what it replaced.

_DATED = re.compile(r"(\d{4}-\d\d-\d\d)(?:-\d+)?$")
_OF_DIALOGUE = re.compile(r"dialogue-(\d+)\b")
_OF_COUNCIL = re.compile(r"\d{8}_\d{6}(?=_)")  # When its task was set.
_ROTATED = re.compile(r"(?:full|chat|turns)[._-].*\d")  # chat.log.1, chat.log-20260310.gz, turns.2.csv
_ROOM = re.compile(r'^ "room": (".*"),$', re.MULTILINE)
_RECALLED = re.compile(r'^ "recalled": (\[[\d\s,]*\])', re.MULTILINE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lost:
    message: Message  # As it was.
    until: datetime  # When its dialogue was last active: a later day's digest quotes the opening.


def delete_holders(data_dir: Path, lost: Sequence[Lost]) -> None:
    for group in _groups(data_dir):
        if _is_made_from(group, group[0].relative_to(data_dir).parts[0], lost):
            _delete(group)
    if lost:
        # They may be compressed, and so go unread. The live log is then written anew from the whole store.
        earliest = (min(each.message.time for each in lost) - CLOCK_SKEW).timestamp()
        for path in _rotated_logs(data_dir):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime >= earliest:
                    _delete([path])


def delete_replaced(data_dir: Path) -> None:
    for folder in data_dir.glob(f"{REPLACED}{'[0-9]' * 8}-*"):
        shutil.rmtree(folder, ignore_errors=True)


def delete_older(data_dir: Path, cutoff: datetime) -> None:
    """Whatever a file says was said before it was written."""
    for group in (*_groups(data_dir), *([path] for path in _rotated_logs(data_dir))):
        with suppress(FileNotFoundError):
            if max(path.stat().st_mtime for path in group) < cutoff.timestamp():
                _delete(group)


def _groups(data_dir: Path) -> list[list[Path]]:
    """Files that belong together: a report with its chart and its figures, or a council's folder."""
    groups: dict[Path, list[Path]] = {}
    for folder in (data_dir / DIGESTS, data_dir / ATTACHMENTS, data_dir / COUNCILS):
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.suffix != ".lock":
                of_a_council = folder.name == COUNCILS and path.parent != folder
                groups.setdefault(path.parent if of_a_council else path.with_suffix(""), []).append(path)
    return list(groups.values())


def _rotated_logs(data_dir: Path) -> list[Path]:
    return [path for path in (data_dir / LOGS).rglob("*") if _ROTATED.match(path.name) and path.is_file()]


def _texts(group: Iterable[Path]) -> Iterator[str]:
    for path in group:
        if path.suffix != ".png":
            with suppress(OSError):
                yield path.read_text(encoding="utf-8", errors="replace")


def _is_made_from(group: Sequence[Path], folder: str, lost: Sequence[Lost]) -> bool:
    path = group[0]
    if folder == COUNCILS:
        return _is_of_a_lost_council(path, "\n".join(_texts(group)), lost)
    if number := _OF_DIALOGUE.match(path.stem):
        return any(each.message.dialogue == int(number[1]) for each in lost)
    day = _date_in(path.stem)
    # A day either way, since the date is that of the room's time zone.
    before = [each for each in lost if not day or each.message.time.date() <= day + timedelta(days=1)]
    if folder == ATTACHMENTS:  # These have no JSON, and may recall anything that came before.
        is_ours = bool(day) or path.name == "decisions.md"
        return is_ours and any(each.message.room == "terminal" for each in before)
    if not (day and before):
        return False
    text = "\n".join(_texts(group))
    if (recalled := _RECALLED.search(text)) and {*json.loads(recalled[1])} & {
        each.message.id for each in lost
    }:
        return True
    first = day - timedelta(days=7 if "week-to" in path.stem else 1)
    rooms = {each.message.room for each in before if each.until.date() >= first}
    named = _ROOM.search(text)
    return json.loads(named[1]) in rooms if named else bool(rooms)


def _is_of_a_lost_council(path: Path, text: str, lost: Sequence[Lost]) -> bool:
    """A report cannot be made again, so it must not go with another's task that merely sounds like it."""
    began = _OF_COUNCIL.match(path.parent.name)
    return any(
        f'task": {json.dumps(task.text, ensure_ascii=False)}' in text
        for task in (each.message for each in lost)
        if task.kind == "material" and (not began or began[0] == f"{task.time:%Y%m%d_%H%M%S}")
    )


def _date_in(name: str) -> date | None:
    with suppress(ValueError):
        if found := _DATED.search(name):
            day = date.fromisoformat(found[1])
            return day if 1970 < day.year < 3000 else None
    return None


def _delete(group: Sequence[Path]) -> None:
    for path in group:
        try:
            path.unlink(missing_ok=True)
            log.debug("Deleted %s, since it held erased words.", path)
        except OSError as error:
            log.error("Cannot delete %s: %s. It holds erased words; delete it.", path, error.strerror)
    if group[0].parent.parent.name == COUNCILS:
        with suppress(OSError):
            group[0].parent.rmdir()
