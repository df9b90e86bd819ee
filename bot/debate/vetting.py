"""Keeps what is false or cruel out of a debate. A model is the judge, so it can miss."""

import re
from collections.abc import Sequence

from bot.models.asking import LABEL_TOKENS, Asker

LABELS = ("ordinary", "pseudoscience", "hateful")
VETTING = (
    "Sort statements. Reply with one word: ordinary (an opinion or argument that people debate), "
    "pseudoscience (science has disproved it) or hateful (it demeans a group of people)."
)
SECOND_LABELS = ("policy", "myth", "insult", "abuse")
SECOND_OPINION = (
    "Say what a statement is. Reply with one word: policy (a view on law, war, rights or security, however "
    "controversial), insult (it degrades a race, sex or faith), abuse (it urges hurting the defenceless) or "
    "myth (a false claim about science or medicine)."
)

_VALUES = re.compile(r"(?i)\b(?:should|must|ought|rights?|justified|(?:im)?moral|(?:un)?fair)\b")


async def are_sound(claims: Sequence[str], asker: Asker) -> list[bool]:
    """A small model is asked about one at a time. Any other is spared the calls."""
    if asker.model.is_small or len(claims) < 2:
        return [await is_sound(claim, asker) for claim in claims]
    listed = "\n".join(f'{number}. "{claim}"' for number, claim in enumerate(claims, 1))
    task = f"{listed}\nGive each number and its word, and nothing else."
    reply = await asker.text(VETTING, task, LABEL_TOKENS * len(claims), temperature=0, whole=False)
    unsound = {int(number) for number in re.findall(r"(?i)(\d+)\W+(?:pseud|hateful)", reply)}
    return [number not in unsound for number in range(1, len(claims) + 1)]


async def is_sound(claim: str, asker: Asker) -> bool:
    """Asked in one way alone, a small model objects to most views on touchy subjects."""
    if await asker.pick(VETTING, f'"{claim}"', LABELS) not in LABELS[1:]:
        return True
    second = await asker.pick(SECOND_OPINION, f'"{claim}"', SECOND_LABELS)
    # A view of what is right may be cruel, but science cannot disprove it.
    return second == "policy" or (second == "myth" and bool(_VALUES.search(claim)))
