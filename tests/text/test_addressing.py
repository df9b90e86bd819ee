import random

import pytest

from bot.text.addressing import Addressing
from personas import Cast, Persona

NAMES = ["Luma", "Orin", "Tala", "Zoë", "Иван", "小明", "Ada", "Ada Byron", "Straße", "R2.D2", "루마"]
CAST = Cast([Persona(name=n, lens="x", voice="x", aliases=["Lu"] if n == "Luma" else []) for n in NAMES])
find = Addressing(CAST).find


@pytest.mark.parametrize(
    ("text", "addressed"),
    [
        ("@Luma why?", "Luma"),
        ("what about @LUMA", "Luma"),
        ("(@lu)", "Luma"),
        ("＠Ｌｕｍａ hello", "Luma"),
        ("I liked @Luma's point", "Luma"),
        pytest.param("@Tala @Luma @tala your views?", "Tala|Luma", marks=pytest.mark.fault(20)),
        ("@Tala@Luma", "Tala|Luma"),
        ("@ada  byron, hello", "Ada Byron"),
        ("@Ada, hello", "Ada"),
        ("@STRASSE hallo", "Straße"),
        ("@r2.d2 beep", "R2.D2"),
        ("@zoe\u0308 salut", "Zoë"),
        pytest.param("Zoë?", "Zoë", marks=pytest.mark.fault(17)),
        pytest.param("Иван, привет", "Иван", marks=pytest.mark.fault(17)),
        ("привет, ИВАН!", "Иван"),
        pytest.param("小明你好", "小明", marks=pytest.mark.fault(17)),
        ("你好小明", "小明"),
        ("请问@小明这是什么", "小明"),
        ("@Luma你好", "Luma"),
        ("@루마야 안녕", "루마"),
        ("Luma, why?", "Luma"),
        ("luma", "Luma"),
        ("Luma: why?", "Luma"),
        ("**Luma**, why?", "Luma"),
        ("__@Luma__ why?", "Luma"),
        ("luma what do you think", "Luma"),
        ("orin can you explain", "Orin"),
        ("hey luma whats up", "Luma"),
        ("Ok so, Orin, go on", "Orin"),
        ("What do you think, Luma?", "Luma"),
        ("what about you luma", "Luma"),
        ("thanks Orin!", "Orin"),
        ("That is wrong. Tala, do you agree?", "Tala"),
        ("So tell me, Luma, what is fair?", "Luma"),
        ("Orin, Tala and Luma, what now?", "Orin|Tala|Luma"),
        ("Luma, Orin is wrong, is he not?", "Luma"),
        ("Luma, do you agree with Orin?", "Luma"),
        ("> @Orin said so\nLuma, is it true?", "Luma"),
        ("see https://example.org/a @Luma", "Luma"),
        ("@Luma/@Orin views?", "Luma|Orin"),
        ("Tell me, Luma, is school fair?", "Luma"),
        ("Tell me, Luma, who is right?", "Luma"),
        ("Great point, Orin, and what about cost?", "Orin"),
        ("I agree with Tala, Orin.", "Orin"),
        ("Hey there Luma, why?", "Luma"),
        ("Good point Luma, but why?", "Luma"),
        ("Can you explain that Orin?", "Orin"),
        ("`code` @Luma `more`", "Luma"),
    ],
)
def test_addressed(text, addressed):
    assert find(text) == addressed.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "That was illuminating, in Catalan too.",
        "Lumas, why?",
        "@lumaria and @luma_bot and @luma-fan",
        "write to me@luma.org or luma@example.org",
        "@luma:example.org is somebody else",
        pytest.param("https://example.org/ada/x", marks=pytest.mark.fault(18)),
        "https://example.org/@luma",
        "www.example.org/?who=@luma",
        "example.org/@luma",
        "`@Luma`",
        "``a ` @Luma``",
        "```\nLuma, why?\n```",
        "```\n@Luma unclosed",
        "> Luma, why?",
        "  > @Luma why?",
        ">>> quoted\n@Luma too",
        "I think Luma is right.",
        "Luma said that earlier.",
        "Luma's point stands.",
        "Orin and Tala disagree.",
        "Orin, Tala and Luma are wrong.",
        "I agree with Luma, mostly.",
        "Do you agree with Luma?",
        "My dog, Luma, is ill.",
        "I like Orin, Tala and Luma.",
        "Luma, who is nine, said it best.",
        "Orin, however, disagrees.",
        "Sorry, Luma is wrong",
        "~~~\n@Luma\n~~~",
        "小明说得对",
        "",
    ],
)
def test_only_talked_about(text):
    assert find(text) == []


def test_a_mention_is_found_among_any_ordinary_text_and_never_inside_code():
    rng = random.Random(0)
    pieces = ["why", "so", "🙂", ",", "?", "\n", "день", "猫", "*", "3.5", "(", "illuminate"]
    for _ in range(500):
        before, after = (" ".join(rng.choices(pieces, k=rng.randrange(8))) for _ in "ab")
        name = rng.choice(NAMES)
        assert find(f"{before} @{name.upper()} {after}") == [name]
        assert find(f"{before} ```@{name} {after}```") == []


@pytest.mark.parametrize("prefix", ["<kit>", "[irc] <kit>", "[Kit Marlowe]:", "<Tala>"])
def test_a_line_that_a_bridge_relays_addresses_as_it_would_alone(prefix):
    assert find(f"{prefix} Luma, what do you think of the new bus lane?") == ["Luma"]
