"""Reading replies, and comparing them."""

import pytest

from bot.council.similarity import Similarity
from bot.text.answers import final_answer, shortened, split_dissent

RULE = "*" * 12


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Final answer: Build it.\nReason: it pays.", "Build it."),
        (
            "It lacks a date.\n\n## Final Answer\nBuild it in May.\n\n**Reason:** the date.",
            "Build it in May.",
        ),
        (f"Final Response:\n{RULE}\nBuild it.\n{RULE}\nIt pays.", "Build it."),
        (f"Final answer:\nBuild it.\n{RULE}\nIt pays.", "Build it."),
        (f"Hm.\n{RULE}\nBuild it.\n{RULE}\nIt pays.", "Build it."),
        ("Final answer: Build it.\n\nI kept the draft, as it pays.", "Build it."),
        ("Final answer: **Build** it.\nDissent: Tala.\nReason: fine.", "**Build** it.\nDissent: Tala."),
        (f"Build it.\n{RULE}\nIt pays.", None),
        ("The draft is weak.", None),
        ("Final answer:\nReason: nothing to add.", None),
        ("", None),
    ],
)
def test_only_a_marked_answer_is_taken_from_a_self_critique(reply, answer):
    assert final_answer(reply) == answer


@pytest.mark.parametrize("after", ["", "\nReason: it holds.", "\n**Explanation:** it holds."])
@pytest.mark.parametrize("draft", ["Build it. Reasons: it pays.", "Build it.\n\n## Why\nIt pays."])
def test_an_answer_keeps_its_own_reasons(draft, after):
    assert final_answer(f"Final answer: {draft}{after}", draft) == draft


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Build it.\n**Dissent:** Tala fears the cost.", ("Build it.", "Tala fears the cost.")),
        ("Build it. Dissent: None.", ("Build it.", "")),
        ("Build it.\nDissent: nobody but Tala.", ("Build it.", "nobody but Tala.")),
        ("Build it.\nDissent: none, except Tala.", ("Build it.", "none, except Tala.")),
        ("Allow dissent: it helps.", ("Allow dissent: it helps.", None)),
        ("Dissent: Tala.", ("Dissent: Tala.", None)),
        ("Build it.\nDissent:", ("Build it.", None)),
        ("Build it. Dissent: None\n\nDissent: None", ("Build it.", "")),
        ("Build it.\nDissent: Tala.\nDissent: Tala.\nDissent: none", ("Build it.", "Tala.")),
        ("Build it.\nDissent: Tala.\nDissent: Orin.", ("Build it.", "Tala.\nOrin.")),
        ("Dissent: none.", ("Dissent: none.", None)),
        ("Dissent: none\n\nBuild it.", ("Build it.", "")),
        ("Dissent: none\nBuild it.\n\nIt pays.", ("Build it.\n\nIt pays.", "")),
        ("Dissent: None. Build it.", ("Build it.", "")),
        ("**Dissent:** Tala. It costs.\nBuild it.", ("Build it.", "Tala. It costs.")),
        ("Dissent:\nTala.\nOrin.\n\nBuild it.", ("Build it.", "Tala.\nOrin.")),
        ("Dissent: none\nBuild it.\nDissent: Tala.", ("Build it.", "Tala.")),
        ("# Dissent\nAllow it.\n\nIt helps.", ("# Dissent\nAllow it.\n\nIt helps.", None)),
    ],
)
def test_the_dissent_is_told_from_the_answer(text, parts):
    assert split_dissent(text) == parts


@pytest.mark.parametrize("form", ["{}\nDissent: Tala.", "Dissent: Tala.\n{}"])
def test_a_long_answer_loses_whole_sentences_and_keeps_its_dissent(form):
    assert shortened(form.format("Build it now. It pays. Truly."), 4) == "Build it now.\nDissent: Tala."


@pytest.mark.parametrize(
    ("one", "other", "score"),
    [
        ("Buses are cheap.", "buses are cheap", 0.5),
        ("dog bites man", "man bites dog", 1),
        ("we should build the new tram line now", "we should not build the new tram line now", 8 / 9),
        ("", " ", 1),
        ("", "trams", 0),
    ],
)
def test_jaccard_is_the_share_of_words_in_common(one, other, score):
    assert Similarity("jaccard", None)(one, other) == score
