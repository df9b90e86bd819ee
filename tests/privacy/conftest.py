import asyncio
import io
import logging
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import pytest

from bot.cli import main
from storage import redaction


def holders(folder, *words):
    """The files with any of the words among their bytes, in any letter case."""
    wanted = [word.lower().encode() for word in words]
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {
        path.relative_to(folder).as_posix()
        for path in files
        if any(map(path.read_bytes().lower().__contains__, wanted))
    }


@dataclass
class Result:
    code: int
    out: str
    err: str

    def lines(self, verdict):
        return "\n".join(line for line in self.out.splitlines() if line.startswith(verdict))


@pytest.fixture
def circle(monkeypatch, tmp_path):
    """The command line, in a thread of this process, so that the test's servers go on answering."""
    for owner, name in ((sys, "excepthook"), (threading, "excepthook"), (redaction, "_known")):
        monkeypatch.setattr(owner, name, getattr(owner, name))

    def run(arguments):
        monkeypatch.setattr(
            sys, "argv", ["circle", "--data-dir", str(tmp_path / "data"), *map(str, arguments)]
        )
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as exit:
            main()
        logging.captureWarnings(False)
        return Result(exit.value.code, out.getvalue(), err.getvalue())

    return lambda *arguments: asyncio.to_thread(run, arguments)
