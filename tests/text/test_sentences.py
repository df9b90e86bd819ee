import pytest

from storage.text.sentences import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Mrs. Hill met J. Smith.", " He left."],
        ["It opens at 9 a.m. on Monday.", " Come early."],
        ["They sell it in the U.S.", " We do not."],
        ["I prefer option B.", " Solar is cheaper."],
        ["So do I.", " But why?"],
        ["Run `a. B` first.", " It costs 3.50!"],
        ["犬です。", "猫です。"],
    ],
)
def test_a_stop_ends_a_sentence_only_where_a_reader_would_say_so(expected):
    assert sentences("".join(expected)) == expected
