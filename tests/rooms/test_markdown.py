import random

import pytest

from analysis.digest.markup import units
from bot.console.markup import tree
from bot.rooms.markdown import plain, split
from storage.text.markup import in_plain_sight


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("```py\n" + "x = 1\n" * 420 + "```", marks=pytest.mark.fault(28)),
        pytest.param("a" * 1995 + "```\n" + "b" * 50 + "\n```", marks=pytest.mark.fault(29)),
        pytest.param("a" * 1997 + "```\n" + "b" * 50 + "\n```", marks=pytest.mark.fault(29)),
        pytest.param("```" + "c" * 2500 + "```", marks=pytest.mark.fault(28)),
    ],
)
def test_a_code_block_is_closed_and_reopened_within_the_limit(text):
    parts = split(text, 2000)
    assert len(parts) == 2 and all(units(part) <= 2000 and part.count("```") % 2 == 0 for part in parts)


def test_a_reopened_block_keeps_its_language():
    parts = split("```py\n" + "x = 1\n" * 420 + "```", 2000)
    assert [part[:7] for part in parts] == ["```py\nx"] * 2


def test_prose_is_cut_between_sentences():
    assert [part[-4:] for part in split("This one has an end. " * 200, 2000)] == ["end."] * 3


def test_any_text_fits_and_loses_nothing():
    rng = random.Random(0)
    pieces = ["word", " ", "\n", "\n\n", ". ", "🙂", "猫" * 70, "👩‍👩‍👧", "\n```\n", "x" * 150]
    for _ in range(300):
        text = "".join(rng.choices(pieces, k=rng.randrange(1, 120)))
        parts = split(text, 200)
        assert all(0 < units(part) <= 200 for part in parts)
        assert "".join("".join(parts).replace("`", "").split()) == "".join(text.replace("`", "").split())


def test_markup_is_escaped():
    assert plain("*a* [b](c) <@1>") == r"\*a\* \[b\](c) \<@1\>"


def test_a_spoiler_that_is_split_stays_hidden_in_each_part():
    parts = split(f"Look: ||{'secret words. ' * 30}|| Done.", 100)
    assert len(parts) > 3 and "secret" not in " ".join(map(in_plain_sight, parts))


def test_the_console_keeps_the_line_under_a_list_out_of_it():
    assert tree("- a\nb") == [["ul", {}, ["li", {}, "a"]], ["p", {}, "b"]]
