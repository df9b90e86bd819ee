"""Asks a model what a member's line has to do with a question.

A small model is not asked. It takes any complaint for opposition and any chat for debate, and neither a
reason first, nor a second opinion, nor the question turned round makes its sides fit to print.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from analysis.members.lines import READ, Verdict, is_on_the_question
from bot.debate.ledger import Ledger, Point
from bot.models import Asker, Reply
from bot.models.asking import Unusable
from bot.text.addressing import without_call
from storage import Message
from storage.text.markup import openly_meant

ROLE = "You read a group's chat, one message at a time."
COMPARING = """\
You compare a group's messages. For each new message, write one line: its number, a colon, and then
- the number of a message above it that gives the same reason for the same side, if there is one;
- the number of each point that it makes in any words, gives a case of, or argues against.
Write "M7: M2 P3", or "M8: none", and nothing else."""
TOKENS_A_LINE = 20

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


@dataclass(frozen=True)
class Compared:
    line: Message
    repeats: Message | None
    points: Sequence[Point]


async def compare(
    new: Sequence[Message], earlier: Sequence[Message], points: Sequence[Point], asker: Asker
) -> list[Compared]:
    """An embedding cannot tell that two lines of chat make one point, and neither can a small model."""
    lines = {f"M{row}": each for row, each in enumerate([*earlier, *new], 1)}
    listed = {f"P{row}": each for row, each in enumerate(points, 1)}
    shown = [f'{name}. "{_clipped(each.text)}"' for name, each in lines.items()]
    task = ["Points:", *(f"{name}. {each.text}" for name, each in listed.items())]
    task += ["Earlier messages:", *shown[: len(earlier)], "New messages:", *shown[len(earlier) :]]

    def read(reply: Reply) -> list[Compared]:
        found = []
        for row in reply.text(whole=False).splitlines():
            first, *rest = re.findall(r"\b[MP]\d+", row.upper()) or [""]
            if (line := lines.get(first)) and line in new:
                repeats = next(
                    (lines[each] for each in rest if each in lines and lines[each].id < line.id), None
                )
                found.append(Compared(line, repeats, [listed[each] for each in rest if each in listed]))
        if not found:
            raise Unusable("no line for a message")
        return found

    return await asker.read(COMPARING, "\n".join(task), TOKENS_A_LINE * (len(new) + 1), read, temperature=0)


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
