"""The experiment reports of a data directory. Reading them needs no model and no lock."""

import json
from pathlib import Path
from typing import Any

FOLDER = "experiments"
REPORT, NOTE = "report.json", "report.md"
_LISTED = ("name", "question", "status", "updated", "summary", "pairs", "turns")


def list_reports(data_dir: Path) -> list[dict[str, Any]]:
    """The newest first, each with its `id` and a few lines about it."""
    ids = (path.parent.name for path in (data_dir / FOLDER).glob(f"*/{REPORT}"))
    reports = filter(None, (read_report(data_dir, each) for each in ids))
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
    for path in (data_dir / FOLDER).glob("*/*"):
        if (path.parent.name, path.name) == (report, name) and path.suffix in (".json", ".md", ".png"):
            return path
    return None
