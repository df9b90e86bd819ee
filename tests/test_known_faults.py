"""Faults that the users of similar bots have reported. Each has a test, marked `fault(NUMBER)`.

`pytest -m fault` runs those tests.
"""

import ast
from pathlib import Path

KNOWN = {
    1: "A persona writes other speakers' lines",
    2: "A reply is filtered to nothing, and the asker is not told",
    3: "The prompt gives all history to the current speaker",
    4: "Another persona's line is sent as the assistant's",
    5: "Reasoning is posted",
    6: "Reasoning with only a closing tag is posted",
    7: "An unclosed reasoning tag loses the reply",
    8: "Thinking uses up the budget and leaves no content",
    9: "The prompt is cut without a sign",
    10: "A paragraph repeats without end",
    11: "A changing context size reloads the model",
    12: "Two personas name each other for ever",
    13: "Notices start turns or enter prompts",
    14: "Personas trade pleasantries until the budget is gone",
    15: "A fallback picks the barred speaker",
    16: "A persona without talkativeness speaks unasked",
    17: "Names in other scripts are not found",
    18: "A name in a URL counts as a mention",
    19: "Mentioning the bot's own role gets no answer",
    20: "A message for several personas is dropped",
    21: "A reply to a persona is ignored",
    22: "A reply's quotation is taken for its text",
    23: "An edit is answered as a new message",
    24: "A start replays old messages and commands",
    25: "The bot is deaf in an encrypted room",
    26: "Without the Message Content intent, messages are blank",
    27: "A line that PluralKit repeats counts twice",
    28: "A split breaks a code block",
    29: "The added fence pushes a part over the limit",
    30: "A model's text pings people",
    31: "Discord refuses a webhook's name",
    32: "A slow command is not acknowledged in time",
    33: "A blocking model stops the heartbeat",
    34: "A rate limit is an error",
    35: "A card in a compressed PNG chunk is missed",
    36: "A card after the image data is missed",
    37: "An off-spec field fails a card's import",
    38: "A clock change skips or doubles the daily job",
    39: "A midnight job skips the day after a clock change",
    40: "A long digest is refused",
}


def test_every_known_fault_has_a_test_and_every_mark_is_a_known_fault():
    claimed = {
        ast.literal_eval(number)
        for path in Path(__file__).parent.rglob("test_*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "pytest.mark.fault"
        for number in node.args
    }
    assert {number: fault for number, fault in KNOWN.items() if number not in claimed} == {}
    assert claimed == set(range(1, 41))
