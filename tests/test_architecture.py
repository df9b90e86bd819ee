"""The rules that keep the folders honest."""

import ast
import socket
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

from tests.support.network import OutsideConnection, check

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("module", "home"),
    [
        ("discord", "bot.rooms.discord"),
        ("nio", "bot.rooms.matrix"),
        ("ollama", "bot.models"),
        ("openai", "bot.models.openai"),
        ("aiosqlite", "storage"),
    ],
)
def test_a_module_is_imported_only_where_it_belongs(graph, module, home):
    importers = graph.find_modules_that_directly_import(module)
    assert importers and all(each.startswith(home) for each in importers)


# From the top down. A part may import those below it, and none beside it in a set.
LAYERS = [
    "bot.__main__",
    "bot.cli",
    {"bot.doctor", "bot.console"},
    {"bot.app", "bot.experiments"},
    {"bot.rooms.discord", "bot.rooms.matrix", "bot.rooms.terminal", "bot.jobs"},
    "bot.rooms.keyboard",
    {"bot.commands", "bot.rooms.catching_up"},
    {"bot.circle", "bot.cast.inventing", "bot.cast.importing"},
    {"bot.council", "bot.cast.ensembles", "bot.cast.card_sheets", "bot.votes"},
    "bot.conversation",
    "bot.services",
    "bot.reports",
    "bot.debate",
    {"bot.danger", "bot.drafting", "bot.forces", "bot.limits"},
    "bot.models",
    {"bot.safeguard", "bot.documents"},
    {"bot.config", "bot.rooms.base", "bot.rooms.markdown", "bot.text"},
    {"bot.locale", "bot.process", "bot.retries"},
    {"bot.errors", "bot.tasks", "bot.timings"},
    {"analysis", "personas"},
    "storage",
]


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph(
        "analysis", "bot", "personas", "storage", include_external_packages=True, cache_dir=None
    )


def sources(*, outside=()):
    for path in sorted((ROOT / "bot").rglob("*.py")):
        if not (name := path.relative_to(ROOT).as_posix()).startswith(outside):
            yield from ((name, node) for node in ast.walk(ast.parse(path.read_text("utf-8"))))


def test_no_modules_import_each_other_not_even_for_types(graph):
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 300


def test_each_part_imports_only_those_below_it(graph):
    assert graph.find_illegal_dependencies_for_layers(LAYERS) == set()
    assert graph.find_illegal_dependencies_for_layers(LAYERS[::-1])


def test_every_module_is_in_a_layer(graph):
    parts = {part for layer in LAYERS for part in ([layer] if isinstance(layer, str) else layer)}
    placed = parts.union(*map(graph.find_descendants, parts))
    assert graph.find_descendants("bot") - placed == {
        "bot.cast",
        "bot.rooms",
    }  # Their modules are placed one by one.


def test_no_test_imports_a_benchmark():
    both = grimp.build_graph("benchmarks", "tests", cache_dir=None)
    assert both.direct_import_exists(importer="benchmarks", imported="tests", as_packages=True)
    assert not both.direct_import_exists(importer="tests", imported="benchmarks", as_packages=True)


def test_nothing_reaches_past_the_coordinator():
    reaching = [
        f"{name}:{node.lineno}"
        for name, node in sources(outside="bot/conversation/")
        if isinstance(node, ast.Attribute)
        and node.attr in ("state", "conductor")
        and "coordinator" in ast.unparse(node.value)
    ]
    assert reaching == []


def test_only_the_budget_changes_what_the_circle_may_still_say():
    def changes(node):
        called = isinstance(node, ast.Attribute) and node.attr in ("append", "remove", "clear", "pop")
        target = node.value if called else node
        owned = isinstance(target, ast.Attribute) and target.attr in ("bought", "earned", "requests")
        return owned and (called or isinstance(target.ctx, ast.Store))

    assert {name for name, node in sources() if changes(node)} == {"bot/conversation/budget.py"}


def test_a_room_is_posted_to_by_the_outbox_alone():
    """A council hands the outbox its sends, since they may go to a thread."""
    senders = {
        name
        for name, node in sources(
            outside=("bot/models/", "bot/rooms/discord/room.py", "bot/rooms/matrix/room.py")
        )
        if isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and node.func.attr in ("notify", "post")
        and not ast.unparse(node.func.value).endswith(("outbox", "outbox_of(place)", "routes"))
    }
    assert senders == {"bot/conversation/outbox.py", "bot/council/session.py"}


def test_a_model_is_called_by_the_asker_alone():
    callers = {
        name
        for name, node in sources()
        if isinstance(node, ast.Call) and getattr(node.func, "attr", None) == "complete"
    }
    assert callers == {"bot/models/asking.py", "bot/models/tape.py"}


def test_the_suite_refuses_to_leave_the_machine():
    # The guard's own check and the hook that calls it: nothing here opens a connection.
    for host in ("discord.invalid", "192.0.2.1"):
        with pytest.raises(OutsideConnection):
            check(host)
    assert check("127.0.0.1") and check("huggingface.co")
    assert socket.getaddrinfo.__module__ == socket.socket.connect.__module__ == check.__module__
