"""Matrix's spoilers and struck words, coming in and going out."""

import re


def formatted(html):
    """As clients send it that leave the marked words bare in `body`."""
    return {"body": re.sub("<.*?>", "", html), "format": "org.matrix.custom.html", "formatted_body": html}


async def test_spoilers_stay_hidden_and_struck_words_stay_struck(quiet, model):
    model.say("The ending is cheap, because ||the cook did it|| after all.")
    await quiet.say(
        **formatted("@Tala is it <del>not</del> fair that <span data-mx-spoiler>the butler lied</span>?")
    )
    content = (await quiet.turns(1))[-1]["content"]
    assert "is it ~~not~~ fair that ||the butler lied||?" in model.prompts[-1]
    assert "<span data-mx-spoiler>the cook did it</span>" in content["formatted_body"]
    assert "cook" not in content["body"] and not re.search("butler|cook", await quiet.command("!recap 3h"))
