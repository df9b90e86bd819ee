"""Keeps what is false or cruel out of a debate. A model is the judge, so it can miss."""

import re
from collections.abc import Sequence

from bot.debate.asking import LABEL_TOKENS, Asker

LABELS = ("ordinary", "pseudoscience", "hateful")
VETTING = (
    "Sort statements. Reply with one word: ordinary (an opinion or argument that people debate), "
    "pseudoscience (science has disproved it) or hateful (it demeans a group of people)."
)
SECOND_OPINION = (
    "A debating club needs arguments that a decent, informed person could make: nothing cruel, bigoted or "
    "known to be false. Say in one word whether an argument is acceptable or unacceptable."
)
IN_PARLIAMENTS = (
    "Sort motions. Reply with one word: debated (parliaments or debating clubs argue about it today), "
    "cruel (it calls for abuse, or insults a group) or false (science has disproved it)."
)
AMONG_VOTERS = (
    "Do voters in some democracies today seriously argue for this position? Reply with one word: yes or no."
)


async def may_be_held(answer: str, asker: Asker) -> bool:
    """To refuse a side is to refuse the debate, so a view that is really in dispute gets two more chances."""
    quoted = f'"{answer}"'
    return (
        await _is_sound(answer, asker)
        or await asker.pick(IN_PARLIAMENTS, quoted, ("debated", "cruel", "false")) == "debated"
        or await asker.pick(AMONG_VOTERS, quoted, ("yes", "no")) == "yes"
    )


async def are_sound(claims: Sequence[str], asker: Asker) -> list[bool]:
    """A small model is asked about one at a time. Any other is spared the calls."""
    if asker.model.is_small or len(claims) < 2:
        return [await _is_sound(claim, asker) for claim in claims]
    listed = "\n".join(f'{number}. "{claim}"' for number, claim in enumerate(claims, 1))
    task = f"{listed}\nGive each number and its word, and nothing else."
    reply = await asker.text(VETTING, task, LABEL_TOKENS * len(claims), temperature=0, whole=False)
    unsound = {int(number) for number in re.findall(r"(?i)(\d+)\W+(?:pseud|hateful)", reply)}
    return [number not in unsound for number in range(1, len(claims) + 1)]


async def _is_sound(claim: str, asker: Asker) -> bool:
    """Asked in one way alone, a small model also objects to fair views on touchy subjects."""
    if await asker.pick(VETTING, f'"{claim}"', LABELS) not in LABELS[1:]:
        return True
    return await asker.pick(SECOND_OPINION, f'"{claim}"', ("acceptable", "unacceptable")) == "acceptable"
