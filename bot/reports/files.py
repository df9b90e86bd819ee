"""A digest on disk."""

import json
import logging
import re
from itertools import count
from pathlib import Path
from typing import Any

from bot.rooms.base import Notice
from storage.redaction import redact

log = logging.getLogger(__name__)


def write_files(folder: Path, name: str, notice: Notice, data: dict[str, Any], taken: set[str]) -> None:
    """`taken` collects the names of one run, so that two rooms or files never share one."""
    safe = re.sub(r"[^\w-]+", "-", name).strip("-")[-60:]
    name = next(each for n in count(1) if (each := safe if n == 1 else f"{safe}-{n}").casefold() not in taken)
    taken.add(name.casefold())
    files = {Path(each.name).suffix: each.content for each in notice.attachments}
    files[".json"] = redact(json.dumps(data, indent=1)).encode()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for suffix, content in files.items():
        (folder / f"{name}{suffix}").write_bytes(content)
    log.info("Wrote %s%s", folder / name, ", ".join(files))
