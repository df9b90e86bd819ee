"""Deletes the digests, exports, council reports and rotated logs that hold erased words.

They cannot be mended in place, since a chart is a picture. `circle digest` makes a digest again.
"""

import json
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

from storage.erasure.marks import marks, traces, words
from storage.records import Message

DIGESTS, ATTACHMENTS, COUNCILS, LOGS = "digests", "files", "councils", "logs"
CLOCK_SKEW = timedelta(minutes=5)  # A message's time is the platform's, and a file's is this machine's.
QUOTED_WORDS = range(3, 9)  # A file of unknown origin goes if it has a message's first words.

_DATED = re.compile(r"(\d{4}-\d\d-\d\d)(?:-\d+)?$")
_OF_DIALOGUE = re.compile(r"dialogue-(\d+)\b")
_OF_COUNCIL = re.compile(r"\d{8}_\d{6}(?=_)")  # When its task was set.
_ROTATED = re.compile(r"(?:full|chat|turns)[._-].*\d")  # chat.log.1, chat.log-20260310.gz, turns.2.csv
_ROOM = re.compile(r'^ "room": (".*"),$', re.MULTILINE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lost:
    message: Message  # As it was.
    until: datetime  # When its dialogue was last active: a later day's digest quotes the opening.


def delete_holders(data_dir: Path, lost: Sequence[Lost], dialogues: Collection[int]) -> None:
    for group in _groups(data_dir):
        if number := _OF_DIALOGUE.match(group[0].stem):
            holds = int(number[1]) in dialogues
        else:
            holds = _holds(group[0], group[0].relative_to(data_dir).parts[0], "\n".join(_texts(group)), lost)
        if holds:
            _delete(group)
    if lost:
        # They may be compressed, and so go unread. The live log is then written anew from the whole store.
        earliest = (min(each.message.time for each in lost) - CLOCK_SKEW).timestamp()
        for path in _rotated_logs(data_dir):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime >= earliest:
                    _delete([path])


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


def _holds(path: Path, folder: str, text: str, lost: Sequence[Lost]) -> bool:
    if folder == COUNCILS:
        return _is_of_a_lost_council(path, text, lost)
    if day := _date_in(path.stem):
        # A day either way, since the date is that of the room's time zone. A name does not always say "week".
        first = day - timedelta(days=1 if folder == DIGESTS and "week-to" not in path.stem else 7)
        room = json.loads(found[1]) if (found := _ROOM.search(text)) else None
        covered = [
            each.message.text
            for each in lost
            if room in (None, each.message.room)
            and each.message.time.date() <= day + timedelta(days=1)
            and each.until.date() >= first
        ]
        if covered and not traces(_unescaped(text)).isdisjoint(set().union(*map(marks, covered))):
            return True
        return _quotes(text, covered, fewest=1)
    return _quotes(text, [each.message.text for each in lost], fewest=QUOTED_WORDS[0])


def _is_of_a_lost_council(path: Path, text: str, lost: Sequence[Lost]) -> bool:
    """A report cannot be made again, so it must not go with another's task that merely sounds like it."""
    began = _OF_COUNCIL.match(path.parent.name)
    tasks = [
        task.text
        for task in (each.message for each in lost)
        if task.kind == "notice" and task.author and (not began or began[0] == f"{task.time:%Y%m%d_%H%M%S}")
    ]
    if 'task": "' in text:
        return any(f'task": {json.dumps(task, ensure_ascii=False)}' in text for task in tasks)
    return _quotes(text, tasks, fewest=QUOTED_WORDS[0])


def _quotes(text: str, messages: Sequence[str], fewest: int) -> bool:
    starts = [start for each in messages if len(start := words(each)[: QUOTED_WORDS[-1]]) >= fewest]
    whole = f" {' '.join(words(_unescaped(text)))} " if starts else ""
    return any(f" {' '.join(start)} " in whole for start in starts)


def _unescaped(text: str) -> str:
    """JSON writes line ends, and letters outside ASCII, as escapes."""
    return re.sub(r"\\u([0-9a-f]{4})|\\[nrt]", lambda escape: chr(int(escape[1] or "20", 16)), text)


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
