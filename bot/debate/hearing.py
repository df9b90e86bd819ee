"""Asks a model what a member's line has to do with a question.

A small model is not asked. It takes any complaint for opposition and any chat for debate, and neither a
reason first, nor a second opinion, nor the question turned round makes its sides fit to print.
"""

import re
from collections.abc import Sequence

from analysis.members.lines import READ, Verdict, is_on_the_question
from bot.debate.ledger import Ledger, Point
from bot.models import Asker, Reply
from bot.models.asking import Unusable
from bot.text.addressing import without_call
from storage.text.markup import openly_meant

ROLE = "You read a group's chat, one message at a time."
COMPARING = (
    "You compare a group's messages with a list of points. A message makes a point if it says the same in "
    "any words, gives a case of it, or argues against it."
)
TOKENS_A_PAIR = 12

_VERDICTS: dict[str | None, Verdict] = {
    "support": "first",
    "oppose": "second",
    "argument": "point",
    "compromise": "compromise",
    "neutral": "neutral",
    "unrelated": "unrelated",
}
_NEUTRAL = (
    "Neutral (it is on the subject, but only asks, informs or arranges, or you cannot tell), or Unrelated "
    "(it is about something else)."
)


async def verdict_on(text: str, before: str, bearing: float, ledger: Ledger, asker: Asker) -> Verdict:
    """`before` is the message that it follows."""
    if not re.search(r"\w", said := _clipped(text)):
        return "unrelated"
    if not asker.model.is_small:
        task, labels = _task(ledger)
        context = f'Before it, for context only: "{_clipped(before)}"\n' if before else ""
        if verdict := _VERDICTS.get(await asker.pick(ROLE, f'{task}\n{context}Message: "{said}"', labels)):
            return verdict
    return "point" if is_on_the_question(text, bearing, is_motion=ledger.kind == "motion") else "unrelated"


async def points_made(lines: Sequence[str], points: Sequence[Point], asker: Asker) -> dict[int, int]:
    """By point, the row of a line that makes it. A small model cannot tell, and neither can an embedding."""
    listed = "\n".join(f"P{row}. {each.text}" for row, each in enumerate(points, 1))
    said = "\n".join(f'M{row}. "{_clipped(each)}"' for row, each in enumerate(lines, 1))
    task = (
        f"Points:\n{listed}\nMessages:\n{said}\nFor each point that a message makes, write one line with "
        'both numbers, as in "P2 M5", and nothing else. If there is no such point, write None.'
    )

    def read(reply: Reply) -> dict[int, int]:
        pairs = re.findall(r"(?i)\bP(\d+)\W+M(\d+)", text := reply.text(whole=False))
        if not (pairs or "none" in text.casefold()):
            raise Unusable("no pairs of numbers")
        rows = [(int(point) - 1, int(line) - 1) for point, line in pairs]
        return {points[at].id: row for at, row in rows if 0 <= at < len(points) and 0 <= row < len(lines)}

    return await asker.read(COMPARING, task, TOKENS_A_PAIR * len(points), read, temperature=0)


def _task(ledger: Ledger) -> tuple[str, tuple[str, ...]]:
    if not ledger.is_two_sided:
        task = "Reply with one word: Argument (it proposes something, or gives a reason for or against it), "
        return f"{_subject(ledger)} {task}{_NEUTRAL}", ("argument", "neutral", "unrelated")
    task = (
        "Reply with one word: Support (it speaks for the proposal, or against the alternative), Oppose (it "
        "speaks against the proposal, or for the alternative), Compromise (it offers a middle way), "
    )
    return f"{_subject(ledger)} {task}{_NEUTRAL}", ("support", "oppose", "compromise", "neutral", "unrelated")


def _subject(ledger: Ledger) -> str:
    subject = f'the question: "{_clipped(ledger.question.text)}"'
    if ledger.is_two_sided:
        first, second = (each.text for each in ledger.answers)
        alternative = f' The alternative is: "{second}"' * (ledger.kind == "choice")
        subject = f'the proposal: "{first}"{alternative}'
    return f"Our group is debating {subject} I will show you a message from our chat."


def _clipped(text: str) -> str:
    return " ".join(openly_meant(without_call(text[:READ])).split())
