"""Points are read out of a list, however a model dresses it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.debate import lists

ONE, TWO = "Fines keep the poorest readers away.", "Staff would have time to help."


@pytest.mark.parametrize(
    "form",
    [
        "{n}. **{title}**: {text}",
        "{n}. **{title}:** {text}",
        "{n}. **{title}** – {text}",
        "{n}. **{title}.** {text}",
        "{n}) {title} - {text}",
        '{n}. **"{title}"**: "{text}"',
        "**{n}. {title}**\n{text}",
        "### {n}. {title}\n\n{text}",
        '{n}. **{title}**  \n   - "{text}"',
        "{n}. **Title:** {title}\n   **Sentence:** {text}",
        "- {title}: {text} And then it goes on.",
        "**{title}**: {text}",
        "{title}: {text}",
    ],
)
def test_a_title_and_its_sentence_are_found_in_any_dress(form):
    listed = [form.format(n=1, title="Equal Access", text=ONE), form.format(n=2, title="Time", text=TWO)]
    reply = "\n\n".join(["Here are the strongest arguments:", *listed])
    assert lists.items(reply) == [f"Equal access: {ONE}", f"Time: {TWO}"]


def test_a_last_word_and_a_torn_item_are_left_out():
    assert lists.items(f"1. {ONE}\n\nI hope that these will help you.", length=2) == [ONE]
    assert lists.items(f"1. {ONE}\n2. Time: Staff would have more time to") == [ONE]


def test_advice_keeps_both_of_its_sentences():
    reply = f"1. **Ask**\n   - {ONE}\n   - {TWO}\n   - And a third one follows."
    assert lists.items(reply, length=2) == [f"Ask: {ONE} {TWO}"]


def test_names_and_german_nouns_keep_their_capitals():
    assert lists.items("1. Trade With France: Ships to France would be full.")[0].startswith(
        "Trade with France"
    )
    assert lists.items("1. Mehr Geld: Der Verein kann das Dach flicken.", in_english=False)[0].startswith(
        "Mehr Geld"
    )


@pytest.mark.parametrize(
    "reply",
    [
        "The main drawback of a car park is that it is dear to build.",
        "A car park's main drawback is that it is dear to build.",
        "**Drawback:** It is dear to build. It is also ugly.",
    ],
)
def test_what_leads_up_to_a_single_point_is_dropped(reply):
    assert lists.single(reply, []) == "It is dear to build."


@given(st.text('ab .:*-#1"\n', max_size=80))
def test_whatever_is_read_is_one_line(reply):
    assert all(each and "\n" not in each for each in lists.items(reply))
