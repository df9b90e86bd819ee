"""The rules that keep the folders honest."""

import ast
import socket
from pathlib import Path

import pytest

from tests.support.network import OutsideConnection, check

ROOT = Path(__file__).parents[1]


def importers_of(module):
    """The source files that import a module, or anything inside it."""
    found = set()
    for package in ("analysis", "bot", "personas", "storage"):
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
                names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
                if any(name == module or name.startswith(f"{module}.") for name in names):
                    found.add(path.relative_to(ROOT).as_posix())
    return found


@pytest.mark.parametrize(
    ("module", "home"),
    [
        ("bot", "bot/"),
        ("discord", "bot/rooms/discord/"),
        ("nio", "bot/rooms/matrix/"),
        ("ollama", "bot/models/"),
        ("aiosqlite", "storage/"),
    ],
)
def test_a_module_is_imported_only_where_it_belongs(module, home):
    importers = importers_of(module)
    assert importers and all(path.startswith(home) for path in importers)


def test_the_suite_refuses_to_leave_the_machine():
    # The guard's own check and the hook that calls it: nothing here opens a connection.
    for host in ("discord.invalid", "192.0.2.1"):
        with pytest.raises(OutsideConnection):
            check(host)
    assert check("127.0.0.1") and check("huggingface.co")
    assert socket.getaddrinfo.__module__ == socket.socket.connect.__module__ == check.__module__
