"""What counts as a figure or a citation that nobody gave."""

import random

import pytest

from bot.text.figures import Sources


@pytest.mark.parametrize(
    "sentence",
    [
        "About 60% of them stay at home.",
        "It costs $4k a month.",
        "A used one is 15k to 20k.",
        "A meta-analysis backs this.",
        "Das kostet 1.200 Euro.",
        "Nine out of ten people agree.",
        "A third of readers never return.",
        "The town has 12,000 cyclists.",
        "According to the National Care Survey, most do.",
        "Studies show that it helps.",
        "Un estudio de Salamanca demuestra que ayuda.",
        "Einstein once said that imagination matters most.",
    ],
)
def test_it_needs_a_source_and_is_its_own(sentence):
    assert not Sources(["Should we do it?"]).bear_out(sentence) and Sources([sentence]).bear_out(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "Water boils at 100°C.",
        "The war ended in 1945.",
        "Picture a 16-year-old who works 2 days a week.",
        "A survey of members would show who wants it.",
        "I don't know what that study found.",
        "Tala said that it pays.",
        "Run `sleep 3600` and see https://example.org/12345.",
    ],
)
def test_it_needs_none(sentence):
    assert Sources([], ["Tala"]).bear_out(sentence)


def test_a_price_is_the_same_however_its_thousands_are_marked():
    rng = random.Random(0)
    for _ in range(200):
        amount = rng.randrange(2100, 10**7)
        given, said = (f"{amount:,}".replace(",", rng.choice([",", ".", " ", ""])) for _ in range(2))
        sources = Sources([f"The quote is {given} euros."])
        assert sources.bear_out(f"It costs €{said}.") and not sources.bear_out(f"It costs €{amount + 1}.")
