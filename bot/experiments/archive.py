"""The experiment reports of a data directory. Reading them needs no model and no lock."""

import json
from itertools import count
from pathlib import Path
from typing import Any

FOLDER, ELSEWHERE = "experiments", "elsewhere.json"
REPORT, NOTE = "report.json", "report.md"
_LISTED = ("name", "question", "status", "updated", "summary", "pairs", "turns")


def folders(data_dir: Path) -> dict[str, Path]:
    """By each report's id: those that lie in the data directory, and those that were sent elsewhere."""
    found = {path.parent.name: path.parent for path in (data_dir / FOLDER).glob(f"*/{REPORT}")}
    for folder in _elsewhere(data_dir):
        names = (folder.name if number == 1 else f"{folder.name}-{number}" for number in count(1))
        found[next(name for name in names if name not in found)] = folder
    return found


def note_folder(data_dir: Path, folder: Path) -> None:
    """So that a report that goes to `--out` is listed too."""
    folder, home = folder.resolve(), (data_dir / FOLDER).resolve()
    if folder.parent != home and folder not in (known := _elsewhere(data_dir)):
        home.mkdir(parents=True, exist_ok=True)
        (home / ELSEWHERE).write_text(json.dumps(list(map(str, [*known, folder]))), "utf-8")


def _elsewhere(data_dir: Path) -> list[Path]:
    try:
        return list(map(Path, json.loads((data_dir / FOLDER / ELSEWHERE).read_bytes())))
    except (OSError, ValueError, TypeError):
        return []


def list_reports(data_dir: Path) -> list[dict[str, Any]]:
    """The newest first, each with its `id` and a few lines about it."""
    reports = filter(None, (read_report(data_dir, each) for each in folders(data_dir)))
    listed = [{key: report[key] for key in ("id", *_LISTED)} for report in reports]
    return sorted(listed, key=lambda report: str(report["updated"]), reverse=True)


def read_report(data_dir: Path, report: str) -> dict[str, Any] | None:
    """None if there is no such report, or it is damaged."""
    path = report_file(data_dir, report, REPORT)
    try:
        found = json.loads(path.read_bytes()) if path else None
    except (OSError, ValueError):
        return None
    return found | {"id": report} if isinstance(found, dict) and found.keys() >= set(_LISTED) else None


def report_file(data_dir: Path, report: str, name: str) -> Path | None:
    """A report's JSON, Markdown or chart. The names may be a stranger's, so no path is built of them."""
    for path in folder.glob("*") if (folder := folders(data_dir).get(report)) else ():
        if path.name == name and path.suffix in (".json", ".md", ".png"):
            return path
    return None
