"""Asks a model what a member's line has to do with a question.

A small model takes any complaint for opposition. So its side counts only where the judge finds the same.
"""

import asyncio
import re

from analysis.map.judge import Judge
from analysis.members.lines import FAR, NEAR, READ, Verdict, declared_side, proposes
from bot.debate.ledger import Ledger
from bot.models import Asker
from bot.text.addressing import without_call
from storage.text.language import is_foreign
from storage.text.markup import openly_meant

ROLE = "You read a group's chat, one message at a time."
PLAINLY = 2.0  # By how much, in log-odds, the judge must prefer the same answer.

_VERDICTS: dict[str | None, Verdict] = {
    "support": "first",
    "oppose": "second",
    "related": "point",
    "argument": "point",
    "compromise": "compromise",
    "neutral": "neutral",
    "unrelated": "unrelated",
}
_NEUTRAL = (
    "Neutral (it is on the subject, but only asks, informs or arranges, or you cannot tell), or Unrelated "
    "(it is about something else)."
)


async def verdict_on(
    text: str, before: str, nearness: float, ledger: Ledger, asker: Asker, judge: Judge | None
) -> Verdict:
    """`before` is the message that it follows, and `nearness` its cosine to the question."""
    if not re.search(r"\w", said := _clipped(text)):
        return "unrelated"
    is_small = asker.model.is_small
    task, labels = _short_task(ledger) if is_small else _full_task(ledger)
    context = f'Before it, for context only: "{_clipped(before)}"\n' if before and not is_small else ""
    verdict = _VERDICTS.get(await asker.pick(ROLE, f'{task}\n{context}Message: "{said}"', labels))
    if verdict and not is_small:
        return verdict
    declares = ledger.kind == "motion" and declared_side(text) is not None
    if verdict in (None, "unrelated"):
        return "point" if nearness >= (FAR if declares or proposes(text) else NEAR) else "unrelated"
    if nearness < FAR and not declares:
        return "unrelated"
    if verdict in ("first", "second") and not declares and verdict == await _judged(said, ledger, judge):
        return verdict
    return "point"


def _short_task(ledger: Ledger) -> tuple[str, tuple[str, ...]]:
    if not ledger.is_two_sided:
        task = f"{_subject(ledger)} Is it about that question? Reply with one word: Related or Unrelated."
        return task, ("related", "unrelated")
    task = (
        f"{_subject(ledger)} Is its writer more likely to support or oppose the proposal? Reply with one "
        "word: Support, Oppose, or Unrelated if it is about something else."
    )
    return task, ("support", "oppose", "unrelated")


def _full_task(ledger: Ledger) -> tuple[str, tuple[str, ...]]:
    if not ledger.is_two_sided:
        task = "Reply with one word: Argument (it proposes something, or gives a reason for or against it), "
        return f"{_subject(ledger)} {task}{_NEUTRAL}", ("argument", "neutral", "unrelated")
    task = (
        "Reply with one word: Support (it speaks for the proposal, or against the alternative), Oppose (it "
        "speaks against the proposal, or for the alternative), Compromise (it offers a middle way), "
    )
    return f"{_subject(ledger)} {task}{_NEUTRAL}", ("support", "oppose", "compromise", "neutral", "unrelated")


def _subject(ledger: Ledger) -> str:
    if not ledger.is_two_sided:
        subject = f'the question: "{_clipped(ledger.question.text)}"'
    else:
        first, second = (each.text for each in ledger.answers)
        subject = f'the proposal: "{first}"' + (
            f' The alternative is: "{second}"' * (ledger.kind == "choice")
        )
    return f"Our group is debating {subject} I will show you a message from our chat."


async def _judged(said: str, ledger: Ledger, judge: Judge | None) -> Verdict | None:
    def preference() -> float:
        if not judge or is_foreign(said):
            return 0
        first, second = (judge.support([said], each.text) for each in ledger.answers)
        return 0 if first is None or second is None else float(first[0] - second[0])

    lead = await asyncio.to_thread(preference)
    return None if abs(lead) < PLAINLY else "first" if lead > 0 else "second"


def _clipped(text: str) -> str:
    return " ".join(openly_meant(without_call(text[:READ])).split())
