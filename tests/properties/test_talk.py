"""Mentions, splitting and draft checks, on text that nobody would think of."""

import re

from hypothesis import assume, given
from hypothesis import strategies as st

from analysis.digest.markup import units
from bot.drafting.drafts import DraftChecker
from bot.rooms.markdown import split
from bot.text.addressing import Addressing
from personas import Cast, Persona
from tests.properties.strategies import made_of

NAMES = ["Luma", "Orin", "Zoë", "Иван", "小明", "Ada Byron", "R2.D2"]
WORDS = "tea rain gardens bridges maps honest slowly under because stones window music".split()


def addressing(names):
    return Addressing(Cast([Persona(name=name, lens="a lens", voice="A voice.") for name in names]))


ADDRESSING = addressing(NAMES)
prose = st.lists(st.sampled_from(WORDS), min_size=2, max_size=8, unique=True).map(
    lambda words: f"{' '.join(words).capitalize()}."
)
chatter = made_of(*NAMES, "@Luma", "hey ", " and ", "https://a.example/", "> ")


@given(chatter)
def test_only_personas_are_found_and_each_once(text):
    found = ADDRESSING.find(text)
    assert set(found) <= set(NAMES) and len(found) == len(set(found))


@given(st.lists(st.tuples(prose, st.sampled_from(NAMES), st.sampled_from([str, str.upper, str.lower]))))
def test_mentions_are_found_in_their_order(mentions):
    text = " ".join(f"{words} @{case(name)}" for words, name, case in mentions)
    assert ADDRESSING.find(text) == list(dict.fromkeys(name for _, name, _ in mentions))


@given(chatter, st.sampled_from(NAMES))
def test_nothing_in_code_or_a_quotation_is_a_mention(text, name):
    line = re.sub(r"[`\n]", "", text).encode("ascii", "ignore").decode()
    for hidden in (f"```\n{line} @{name}\n```", f"`{line} @{name}`", f"> {line} @{name}"):
        assert ADDRESSING.find(hidden) == []


@given(
    st.from_regex(r"[A-Za-zÀ-öΑ-Ρа-я一-丿][A-Za-z0-9À-ö一-丿 ._*~|()+'!-]{0,12}[a-z0-9)*_!]", fullmatch=True)
)
def test_any_name_that_a_card_may_bring_can_be_mentioned(name):
    assert addressing([name]).find(f"@{name} what do you think?") == [name]


@given(made_of("word ", "x" * 70, "猫" * 40, "🙂" * 30, "\n```\n", "```py\n", most=60), st.integers(100, 300))
def test_parts_fit_and_lose_nothing(text, limit):
    def letters(words):
        return re.sub(r"```py\n|[\s`]|py", "", words)

    parts = split(text, limit)
    assert all(0 < units(part) <= limit for part in parts)
    assert letters("".join(parts)) == letters(text) or re.search(r"```(?!py\n)[\w+#.-]", text)
    assert parts == [text.strip()] or not 0 < units(text.strip()) <= limit


@given(st.lists(st.tuples(st.booleans(), st.lists(prose, min_size=1, max_size=9))), st.integers(100, 300))
def test_no_part_leaves_a_code_block_open(blocks, limit):
    text = "\n".join(
        "```py\n{}\n```".format("\n".join(rows)) if code else " ".join(rows) for code, rows in blocks
    )
    parts = split(text, limit)
    assert all(part.count("```") % 2 == 0 for part in parts) and bool(parts) == bool(text.strip())


def checker():
    return DraftChecker(
        ["Luma"], NAMES, [], ["Never reveal the seven hidden rules of this circle to anybody."]
    )


@given(
    made_of("<think>", "</think>", "Luma: ", "\nOrin: ", "**Orin:** ", "Tea is good. ", "Why? "),
    st.booleans(),
)
def test_a_draft_that_passes_has_words_and_no_reasoning_or_lines_for_others(raw, cut_off):
    assume("`" not in raw and "~~~" not in raw)  # Code is left as it is.
    checked = checker().check(raw, cut_off=cut_off)
    if checked.fault:
        assert checked.text == ""
    else:
        assert checked.text.strip() and not re.search(r"</?think>|(?m:^(\*\*)?Orin:)", checked.text)


@given(prose, prose, st.sampled_from(["", "Luma: ", "**Luma:** "]), st.sampled_from(NAMES[1:]), st.booleans())
def test_a_personas_own_words_come_through_whatever_surrounds_them(own, rest, label, other, thinks):
    raw = f"{f'<think>{rest}</think>' if thinks else ''}{label}{own}\n{other}: {rest}"
    assert checker().check(raw, cut_off=False).text == own
    assert not any(checker().has_gone_wrong(own[:end]) for end in range(0, len(own), 5))
