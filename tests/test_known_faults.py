"""Faults that the users of similar bots have reported. Each has a test, marked `fault(NUMBER)`.

`pytest -m fault` runs those tests.
"""

import ast
import re
from collections import defaultdict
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
# Where each must be shown to be mended: a fault of both platforms needs a test on both.
PLACES = {
    "cast": {35, 36, 37},
    "config": {31},
    "conversation": {*range(1, 11), *range(12, 17)},
    "text": {17, 18, 20},
    "rooms/discord": {19, 20, 21, 26, 27, 28, 30, 31, 32, 33, 40},
    "rooms/matrix": {18, 21, 22, 23, 24, 25, 34},
    "models": {11},
    "rooms/test_markdown.py": {28, 29},
    "jobs": {38, 39},
}
TESTS = Path(__file__).parent


def calls(node):
    return [each for each in ast.walk(node) if isinstance(each, ast.Call)]


def checks(function, functions):
    """Whether it asserts something or expects an error, itself or through a helper of its file."""
    called = {ast.unparse(call.func) for call in calls(function)}
    helpers = [functions[name] for name in called & functions.keys()]
    asserts = any(isinstance(node, ast.Assert) for node in ast.walk(function))
    return asserts or "pytest.raises" in called or any(checks(helper, {}) for helper in helpers)


def covered(source):
    """The faults of the tests that can fail. A mark on any other covers nothing."""
    tree = ast.parse(source)
    functions = {n.name: n for n in tree.body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)}
    return {
        ast.literal_eval(number)
        for name, function in functions.items()
        if name.startswith("test_") and checks(function, functions)
        if not re.search(r"mark\.(skip\b|xfail)", " ".join(map(ast.unparse, function.decorator_list)))
        for decorator in function.decorator_list
        for call in calls(decorator)
        if ast.unparse(call.func) == "pytest.mark.fault"
        for number in call.args
    }


def test_every_known_fault_has_a_test_in_its_place_and_every_mark_is_a_known_fault():
    found = defaultdict(set)
    for path in TESTS.rglob("test_*.py"):
        place = next((each for each in PLACES if path.is_relative_to(TESTS / each)), None)
        found[place] |= covered(path.read_text("utf-8"))
    assert [(place, KNOWN[n]) for place, numbers in PLACES.items() for n in numbers - found[place]] == []
    assert set().union(*found.values()) == set().union(*PLACES.values()) == KNOWN.keys()


def test_a_mark_counts_only_on_a_test_that_can_fail():
    source = """
@pytest.mark.fault(1)
def test_right(): assert reply() == "Hi"
@pytest.mark.fault(2)
def test_empty(): reply()
@pytest.mark.fault(3)
def misnamed(): assert reply() == "Hi"
@pytest.mark.xfail
@pytest.mark.fault(4)
def test_excused(): assert reply() == "Hi"
"""
    assert covered(source) == {1}
