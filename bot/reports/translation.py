"""The digest's headings in a room's language: from its catalogue, or else by the chat model.

Quotations are never translated, so no model can put words in anyone's mouth.
"""

import json
import logging
import re
from collections.abc import Mapping

from analysis.digest.labels import LABELS
from analysis.digest.markup import plain
from bot.config.languages import language_name
from bot.errors import ModelError
from bot.locale import ENGLISH, catalogue
from bot.models import Models
from storage import Store

REPLY_TOKENS = 700
TASK = (
    "Translate each numbered line into {language}. They are headings of a report on a debate. Keep the "
    "numbers, and keep whatever stands in braces as it is.\n{lines}"
)
_BRACES = re.compile(r"\{\w+\}|[{}]")

log = logging.getLogger(__name__)


async def labels_in(code: str, store: Store, models: Models | None) -> Mapping[str, str]:
    """A label that is missing stays English."""
    if code == ENGLISH or catalogue(code):
        return catalogue(code)
    known: dict[str, str] = json.loads(await store.rooms.recall(key := f"digest labels {code}") or "{}")
    if models and (missing := [label for label in LABELS if label not in known]):
        lines = "\n".join(f"{number}. {label}" for number, label in enumerate(missing, 1))
        task = TASK.format(language=language_name(code), lines=lines)
        try:
            reply = await models.asker().text(
                "You translate.", task, REPLY_TOKENS, temperature=0.1, whole=False
            )
        except ModelError as error:
            log.warning("The digest's headings stay English. %s", error)
            return known
        given = dict(re.findall(r"(?m)^\W*(\d+)[.)]\s*(.+?)\s*$", reply))
        known |= {
            label: plain(text)
            for number, label in enumerate(missing, 1)
            if _fits(text := given.get(str(number), "").strip('*"'), label)
        }
        await store.rooms.remember(key, json.dumps(known))
    return known


def _fits(text: str, label: str) -> bool:
    return 0 < len(text) < 3 * len(label) + 20 and sorted(_BRACES.findall(text)) == sorted(
        _BRACES.findall(label)
    )
