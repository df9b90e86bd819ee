"""Asks the classifier, off the event loop and once for each text."""

import asyncio
import re

from cachetools import LRUCache

from bot.config import RoomSettings
from bot.danger import classifier
from bot.danger.answer import answer
from storage.text.language import language_code_of

_CALLS = re.compile(r"^(?:@\w+[\s,:]+)+|\|\|")

_verdicts: LRUCache[int, bool] = LRUCache(4096)  # By hash, so that no words are kept.


async def tells_of_danger(text: str) -> bool:
    text = _CALLS.sub("", text).strip()
    if (verdict := _verdicts.get(hash(text))) is None:
        verdict = _verdicts[hash(text)] = bool(text) and await asyncio.to_thread(classifier.score, text) > 0
    return verdict


async def help_for(text: str, room: RoomSettings) -> str | None:
    """Circle's own answer, if the text tells of danger."""
    if not await tells_of_danger(text):
        return None
    language = await asyncio.to_thread(language_code_of, _CALLS.sub("", text))
    return answer(language, room.language, room.help_contacts)
