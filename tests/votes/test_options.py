"""A poll has its question's own options, or asks for a list."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands import COMMANDS
from bot.commands.arguments import split
from bot.errors import Refusal
from bot.votes.options import options_in


def options(question):
    return [question[start:end] for start, end in options_in(question)]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (
            "Which should we choose: Brightwell, Norden or new gas boilers?",
            "Brightwell|Norden|new gas boilers",
        ),
        ("Where do we meet? The hall | the pub, upstairs | online", "The hall|the pub, upstairs|online"),
        ("What colour? red, green, blue", "red|green|blue"),
        ("Next book?\n- Emma\n- War and Peace\n", "Emma|War and Peace"),
        ("Which fee?\n1. £1,000\n2. £2,500", "£1,000|£2,500"),
        ("Which day? a) Monday b) Friday", "Monday|Friday"),
        ("Which is better, tea or coffee?", "tea|coffee"),
        ("Tea or coffee?", "Tea|coffee"),
        ("Should we meet on Monday, Tuesday, or Friday?", "Monday|Tuesday|Friday"),
        ("Should the AGM be in May or June?", "May|June"),
        ("Should we repair the roof or wait?", "repair the roof|wait"),
        ("Should we ban smoking or vaping? Yes | No", "Yes|No"),
        ("¿Dónde quedamos: en el bar o en casa?", "en el bar|en casa"),
        ("Should we meet monthly?", ""),
        ("Should we sell the van or not?", ""),
        ("Should we let in children of 12 or older?", ""),
        ("Should we sell the van? It costs a lot, and nobody drives it.", ""),
        ("Should we buy these: chairs, tables and lamps?", ""),
        ("Motion: we sell the van or lease it out", ""),
        ("Should we meet at 19:30?", ""),
    ],
)
def test_the_options_of_a_question(question, expected):
    assert "|".join(options(question)) == expected


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("What should we read next?", "cannot tell the options"),
        ("Should we ban smoking or vaping indoors?", "cannot tell the options"),
        ("Which? tea | Tea", "cannot tell the options"),
        ("Which? " + " | ".join("abcdefghijk"), "10 options"),
        ("Which? a | " + "b" * 56, "55 characters"),
        ("Should we " + "really " * 50 + "go?", "300 characters"),
    ],
)
def test_options_that_cannot_be_told_or_shown_are_refused(question, cause):
    with pytest.raises(Refusal, match=cause):
        options(question)


@given(
    st.lists(
        st.sampled_from([*"?:|,\n-. ", " or ", "Should we ", "Which ", "tea", "in ", "a) "]), max_size=12
    )
)
def test_any_question_has_no_options_or_several_or_is_refused(pieces):
    try:
        found = options("".join(pieces).strip())
    except Refusal:
        return
    assert len(found) != 1 and all(each == each.strip() != "" for each in found)


@pytest.mark.parametrize(
    ("typed", "question", "lasts"),
    [
        ("Shall we? 3 days", "Shall we?", "3 days"),
        ("Where? Hall | pub (for 12h)", "Where? Hall | pub", "for 12h"),
        ("Loans? 1 week | 2 weeks", "Loans? 1 week | 2 weeks", ""),
        ("We rent the hall for 3 days", "We rent the hall for 3 days", ""),
    ],
)
def test_a_duration_is_never_cut_from_the_question(cast, typed, question, lasts):
    assert split(COMMANDS["circle poll"], typed, cast) == ({"question": question, "lasts": lasts}, "")


def test_amounts_are_options_without_the_verb_before_them():
    asked = "Do we spend £1,000, £2,500 or £5,000?"
    assert [asked[start:end] for start, end in options_in(asked)] == ["£1,000", "£2,500", "£5,000"]
