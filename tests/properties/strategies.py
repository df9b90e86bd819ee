"""Text that is made of the pieces which our parsers care about, with any other text between them."""

from hypothesis import strategies as st

AWKWARD = [
    *"\n\t @#:*_`\"'\\<>{}[](),.?!|~",
    "\n\n",
    "\r\n",
    "```",
    ". ",
    "é",
    "e\u0301",
    "İ",
    "ß",
    "猫",
    "👩‍👩‍👧",
]


def made_of(*pieces, most=30):
    some = st.sampled_from([*pieces, *pieces, *AWKWARD] if pieces else AWKWARD)
    return st.lists(st.one_of(some, some, some, st.text(max_size=5)), max_size=most).map("".join)


@st.composite
def damaged(draw, content):
    """These bytes with a few changed, dropped or added, and perhaps cut short."""
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        dropped = draw(st.sampled_from([0, 1, 1, 4, len(content)]))
        added = draw(st.binary(max_size=2) | st.sampled_from(AWKWARD).map(str.encode))
        content = content[:at] + added + content[at + dropped :]
    return content


def json_values(texts):
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | texts
    keys = st.sampled_from(
        ["entries", "keys", "content", "constant", "prompt", "talkativeness", "type", "id"]
    )
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
        max_leaves=6,
    )
