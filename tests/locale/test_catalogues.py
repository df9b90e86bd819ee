"""Every text that the code marks is in each catalogue, with the same blanks to fill."""

import ast
import re
from pathlib import Path

import pytest

from analysis.digest.labels import LABELS
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.locale import FOLDER, catalogue


def marked():
    yield from LABELS
    yield from filter(None, (persona.caveat for persona in assemble_cast(Config().cast)))
    for path in sorted((Path(__file__).parents[2] / "bot").rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            is_marked = isinstance(node, ast.Call) and getattr(node.func, "id", None) in ("say", "later")
            if is_marked and isinstance(node.args[0], ast.Constant):
                yield node.args[0].value


@pytest.mark.parametrize("language", [path.stem for path in FOLDER.glob("*.po")])
def test_a_catalogue_is_whole_and_holds_nothing_else(language):
    texts = catalogue(language)
    assert set(texts) == set(marked())
    for english, translated in texts.items():
        assert sorted(re.findall(r"\{.*?\}", english)) == sorted(re.findall(r"\{.*?\}", translated)), english
