import pytest

from storage.text.markup import links_in

A, B = "https://a.example/x", "http://b.example/?q=1&r[]=2#top"


@pytest.mark.parametrize(
    ("text", "links"),
    [
        (f"See {A}, then {B}. And {A}!", [A, B]),
        (f"<{A}> ||{B}||", [A, B]),
        (f'(see {A}.) "{B}"', [A, B]),
        (f"**{A}** _{B}_", [A, B]),
        (f"[{A}]({A}),[two]({B})", [A, B]),
        (f"見て{A}。それから", [A]),
        (f"({A}_(band))", [f"{A}_(band)"]),
        (f"{A}?v=abc_", [f"{A}?v=abc_"]),
        ("HTTPS://a.example/café", ["HTTPS://a.example/café"]),
        (f"`{A}` {B}", [B]),
        (f"``a ` {A}`` {B}", [B]),
        (f"```sh\ncurl `x` {A}\n```\n{B}", [B]),
        (f"~~~\n{A}\n~~~\n{B}", [B]),
        (f"it`s at {A}", [A]),
        ("ftp://a.example a.example https:// http://...", []),
    ],
)
def test_links_are_found_as_people_write_them(text, links):
    assert links_in(text) == links


@pytest.mark.parametrize("piece", ["http://(", "http://a[", "http://a(b[", ".", "~", "~~~x\n", "` ``", "_"])
def test_a_huge_message_is_got_through(piece):
    """In quadratic time these would outlast the suite's limit."""
    assert links_in(f"{A} {piece * 300_000}")[0] == A
