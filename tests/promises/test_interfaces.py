"""A program or a config written against a release keeps working."""

import importlib
import shutil
from pathlib import Path

import griffe
import pytest

from bot.conversation._writing.turns import Turn
from tests.support.releases import ROOT, python

PACKAGES = ["analysis", "bot", "personas", "storage"]


def make_public(package):
    """To griffe, a module that its package's `__all__` leaves out may be private. The promise covers it."""
    for name, module in package.members.items():
        if not module.is_alias and module.is_module and not name.startswith("_"):
            module.public = True
            make_public(module)


def breaks(package, old, new):
    before, after = (
        griffe.load(package, search_paths=[each], try_relative_path=False) for each in (old, new)
    )
    make_public(before)
    return [
        f"{found.obj.path}: {found.explain()}"
        for found in griffe.find_breaking_changes(before, after)
        # A constant may get a new value, as a prompt or a default does.
        if found.kind is not griffe.BreakageKind.ATTRIBUTE_CHANGED_VALUE
    ]


@pytest.mark.parametrize("package", PACKAGES)
def test_every_released_name_and_argument_is_still_there(release, package):
    assert breaks(package, release, ROOT) == []


def test_every_released_module_can_be_imported_by_its_name(release):
    paths = [path.relative_to(release) for package in PACKAGES for path in (release / package).rglob("*.py")]
    names = [".".join(path.with_suffix("").parts) for path in paths if not path.stem.startswith("_")]
    modules = {name: importlib.import_module(name) for name in names}
    assert modules["bot.conversation.turns"].Turn is Turn


def test_a_renamed_argument_deep_in_a_package_is_noticed(release, tmp_path):
    notes = shutil.copytree(release / "storage", tmp_path / "storage") / "notes.py"
    notes.write_text(notes.read_text().replace("persona: str, limit: int", "persona: str, most: int"))
    assert any(
        "Notes.journal" in found and "limit" in found for found in breaks("storage", release, tmp_path)
    )


def test_every_released_flag_command_route_and_setting_is_still_there(release):
    script = Path(__file__).with_name("surface.py")
    before, now = (set(python(source, script).splitlines()) for source in (release, ROOT))
    assert {"circle chat --turns", "/provoke", "GET /api/panels", "config voices.form"} <= before
    assert before - now == set()
