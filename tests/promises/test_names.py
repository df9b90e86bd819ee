"""The Python names that the docs show, or that CONTRIBUTING.md offers, are where they say."""

import re
from importlib import import_module

from tests.support.releases import ROOT

_IMPORT = re.compile(r"^\s*from ((?:analysis|bot|personas|storage)[\w.]*) import (.+)$", re.MULTILINE)
_ROW = re.compile(r"^\| `([\w.]+)` \| (.+) \|$", re.MULTILINE)


def names_in(pattern, text):
    return {(module, name) for module, names in pattern.findall(text) for name in re.findall(r"\w+", names)}


def shown_in_docs(source):
    pages = [source / "README.md", *(source / "docs").glob("*.md")]
    return names_in(_IMPORT, "\n".join(page.read_text("utf-8") for page in pages))


def offered():
    section = (ROOT / "CONTRIBUTING.md").read_text("utf-8").partition("## Python names for programs")[2]
    return names_in(_ROW, section.partition("\n## ")[0])


def test_every_offered_name_is_there():
    assert ("bot.services", "open_services") in offered()
    assert [each for each in offered() if not hasattr(import_module(each[0]), each[1])] == []


def test_every_import_that_the_docs_show_or_showed_is_offered(release):
    assert {("bot.council", "convene"), ("analysis.turns", "Turn")} <= shown_in_docs(release)
    assert shown_in_docs(release) | shown_in_docs(ROOT) <= offered()
