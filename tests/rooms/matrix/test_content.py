"""What is sent, and the rules that need no homeserver."""

import json
import math

import pytest

from bot.rooms.markdown import plain, split
from bot.rooms.matrix import content
from bot.rooms.matrix.enrolment import user_name
from bot.rooms.matrix.members import Powers


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("**a**\n_b_ ~~c~~", "<strong>a</strong><br />\n<em>b</em> <s>c</s>"),
        ("- a\n  b\nc", "<ul>\n<li>a<br />\nb</li>\n</ul>\n<p>c</p>"),
        ("> a\n> b\nc", "<blockquote>\n<p>a<br />\nb</p>\n</blockquote>\n<p>c</p>"),
        ("a\n\nb", "<p>a</p>\n<p>b</p>"),
        ("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"),
        ("<mx-reply>a</mx-reply>", "&lt;mx-reply&gt;a&lt;/mx-reply&gt;"),
        ("[a](https://example.org)", '<a href="https://example.org">a</a>'),
        ("[a](javascript:alert(1))", "[a](javascript:alert(1))"),
        ("[Mo](https://matrix.to/#/%40mo:example.org)", "[Mo](https://matrix.to/#/%40mo:example.org)"),
        ("![a](https://example.org/a.png)", '!<a href="https://example.org/a.png">a</a>'),
        ('```"><b>\n<i>\n```', '<pre><code class="language-&quot;&gt;&lt;b&gt;">&lt;i&gt;\n</code></pre>'),
        (plain("*Mo* [a](https://example.org) <b>"), "*Mo* [a](https://example.org) &lt;b&gt;"),
    ],
)
def test_markdown_becomes_html_in_which_text_stays_text(markdown, html):
    sent = content.text(markdown, "m.text")
    assert (sent["body"], sent["formatted_body"], sent["m.mentions"]) == (markdown, html, {})


@pytest.mark.parametrize("piece", ['"', "語", "😀", "\x01", ">>>>>>>>>>\n\n"])
def test_every_part_fits_an_encrypted_event(piece):
    for part in split(piece * 9000, content.PART_LIMIT):
        assert len(json.dumps(content.text(part, "m.text"))) < 47_000


@pytest.mark.parametrize(
    ("name", "user"),
    [("Luma", "luma"), ("Zoë O'Neil", "zoe-o-neil"), ("小明", "=e5=b0=8f=e6=98=8e"), ("42", "persona-42")],
)
def test_any_persona_gets_a_legal_user_name(name, user):
    assert user_name(name) == user


@pytest.mark.parametrize(
    ("version", "levels", "creator", "second_creator"),
    [
        ("12", {"users": {}}, math.inf, math.inf),
        ("11", {"users": {"@a:x": "20"}, "users_default": 5}, 20, 5),
        ("10", None, 100, 0),
    ],
)
def test_creators_outrank_everyone_only_from_version_12(version, levels, creator, second_creator):
    powers = Powers(
        {"sender": "@a:x", "content": {"room_version": version, "additional_creators": ["@b:x"]}}, levels
    )
    assert (powers.of("@a:x"), powers.of("@b:x")) == (creator, second_creator)
