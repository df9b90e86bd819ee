"""Tries each kind of call that a debate makes. A list of models proves neither key, credit nor fields."""

import io
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

from bot.errors import ModelError
from bot.models import Asker, Model, Priority, Reply, Unusable
from storage.progress import progress

REPLY_TOKENS, LIST_TOKENS = 32, 60
SHOWN = 60

_QUESTION = "Should our town build a tram line?"
_LABELS = ("opinion", "fact", "chat")
_SORTING = f"Sort messages. Reply with one word: {', '.join(_LABELS)}."
_ARGUING = "Give short reasons why you are right, one a line."
_SENTENCE = r"^Trams [a-z ,]{1,60}\.$"

Result = TypeVar("Result")


@dataclass(frozen=True)
class Trial:
    outcome: str  # The end of a sentence about the model.
    doubt: str | None  # Why its debates may be poor, though every call passed.


async def try_model(model: Model) -> Trial:
    """Raises a ModelError that says which kind of call failed."""
    with progress(f"Trying {model.name}"):
        return await _tried(model)


async def _tried(model: Model) -> Trial:
    asker = Asker(model, priority=Priority.ANSWER)
    greeting = await asker.read(
        "You take part in a group chat.",
        "Say hello in one short sentence.",
        REPLY_TOKENS,
        _worded,
        temperature=0.7,
    )
    label = await _step("sort a question", asker.pick(_SORTING, _QUESTION, _LABELS))
    earlier = (f"{_QUESTION} You say yes.", "1. Trams are quiet.")
    await _step("list points", asker.read(_ARGUING, "Give two more.", LIST_TOKENS, _worded, before=earlier))
    if model.is_small:
        shaped = asker.read(_ARGUING, earlier[0], REPLY_TOKENS, _worded, pattern=_SENTENCE)
        await _step("keep to a pattern", shaped)
    if model.sees:
        shown = asker.read(_ARGUING, earlier[0], REPLY_TOKENS, _worded, pictures=[_picture()])
        await _step("look at a picture (see 'model.vision')", shown)
    said = " ".join(
        "".join(each if each.isprintable() else " " for each in greeting.text(whole=False)).split()
    )
    thinks = ", after reasoning" if model.thinking_tokens or model.thinks_aloud else ""
    doubt = f"{model.name} did not sort a question, so debates may not start. Choose a larger model."
    return Trial(
        f'answered in {greeting.completion.seconds:.1f} s{thinks}: "{said[:SHOWN]}"', None if label else doubt
    )


async def _step(what: str, call: Awaitable[Result]) -> Result:
    try:
        return await call
    except ModelError as error:
        raise type(error)(
            f"It can chat, but a debate also asks it to {what}, and that failed. {error}"
        ) from None


def _worded(reply: Reply) -> Reply:
    if not reply.text(whole=False):
        raise Unusable("a reply with no words")
    return reply


def _picture() -> bytes:
    from PIL import Image

    Image.new("RGB", (64, 64), "red").save(file := io.BytesIO(), "JPEG")
    return file.getvalue()
