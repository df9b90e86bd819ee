import pytest

from bot.text.corrections import correction_in

SAID = "Brightwell costs £90,000 more, and takes 6 weeks."


@pytest.mark.parametrize(
    "line",
    [
        "after the grant Brightwell is £66k more than gas boilers, not £90k",
        "It isn't £90 thousand, it's £66,000",
        "£90k is wrong",
        "Actually it's £66k more",
        "Es sind 66.000 €, nicht 90.000 €",
    ],
)
def test_the_wrong_figure_is_known_however_it_is_written(line):
    correction = correction_in(line, SAID)
    assert correction.is_ignored_by(SAID) and not correction.is_ignored_by("It is £66,000, in 90 days.")


@pytest.mark.parametrize(
    "line",
    [
        "We should borrow £20k, not £90k",
        "Is it £66k and not £90k?",
        "Actually I like it",
        "That's not true, people love it",
        "> it is £66k, not £90k\nwho said that",
    ],
)
def test_a_wish_a_question_or_an_opinion_corrects_nothing(line):
    assert correction_in(line, SAID) is None


def test_the_same_figure_may_be_said_of_another_matter():
    correction, given = correction_in("Brightwell is £66k more, not £90k"), ["The roof is due, at £90,000."]
    assert not correction.is_ignored_by("The roof needs £90,000.", given)
    assert correction.is_ignored_by("The gap is £90,000.", given)
    assert correction.is_ignored_by("Brightwell's roof units are £90,000 dearer.", given)
