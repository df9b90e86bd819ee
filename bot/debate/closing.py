"""The end of a debate. The model weighs the points; who holds them is read from the ledger."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from analysis.digest.markup import plain, veiled
from bot.debate.case import Finder
from bot.debate.ledger import Ledger, Point
from bot.debate.roles import RETELLING, ROLE
from bot.debate.speech import Speech, ending_in_a_question
from bot.locale import ENGLISH, is_translated, language, say
from storage.prompts import NoteText, Part

WORDS = 40
SHOWN = 3  # Of a side's points, to a small model that weighs them.

ASKED = {
    "trade_off": "What is the trade-off at the heart of this? One even-handed sentence, under 16 words.",
    "test": "What one fact, which they could find out, would best settle this? One question, under 20 words.",
    "trial": "Suggest one concrete middle way that they could try for a while. One sentence, under 25 words.",
}


@dataclass(frozen=True)
class Weighing:
    """Each is empty if the model gave nothing fit."""

    trade_off: str = ""
    test: str = ""
    trial: str = ""


def rivals(ledger: Ledger) -> list[Point]:
    """The strongest spoken point of each side, or the two strongest options."""
    if ledger.is_two_sided:
        return [point for side in (0, 1) if (point := ledger.strongest(side))]
    return [each for each in ledger.reasons() if each.holder][:2]


async def weigh(finder: Finder) -> Weighing:
    ledger, lines = finder.ledger, []
    most = SHOWN if finder.asker.model.is_small else len(ledger.points)
    for side, answer in enumerate(ledger.answers):
        lines += [f'For "{answer.text}"', *(f"- {each.text}" for each in ledger.reasons(side)[:most])]
    if not ledger.answers:
        lines += ["The options:", *(f"- {each.text}" for each in ledger.reasons()[: most + 1])]
    case = "\n".join(lines)
    found = {key: await finder.sentence(ROLE, f"{case}\n{task}") for key, task in ASKED.items()}
    return Weighing(**{key: text for key, text in found.items() if finder.may_stand(text)})


def closing_speech(ledger: Ledger, *, is_small: bool) -> Speech:
    """It names nobody, so it cannot give anyone the wrong view."""
    shown: list[Part] = []
    for way, point in zip(("One way", "The other way"), rivals(ledger), strict=False):
        view: list[Part] = [NoteText(ledger.answers[point.side]), " "] if ledger.answers else []
        shown += [f'{way}: "', *view, NoteText(point.note), '"\n']
    task = (
        "In small, easy words, say what is good about one way, then what is good about the other, and then "
        f"ask everyone which of those two good things matters more. Name nobody. Use under {WORDS} words."
    )
    points = [each.text for each in rivals(ledger)]
    plainly = " ".join(points) or None
    if len(points) == 2 and is_translated():
        plainly = say(
            "Some of us say: {one} Others say: {other} Which matters more to you?",
            one=points[0],
            other=points[1],
        )
    if is_small:
        claims: list[Part] = [
            part for point in rivals(ledger) for part in ("Claim: ", NoteText(point.note), "\n")
        ]
        starts = (
            ("Some of us say", "Others say", "Which matters more,") if language() == ENGLISH else ("",) * 3
        )
        return Speech(claims, ending_in_a_question(*starts), plainly, role=RETELLING)
    return Speech([*shown, task], None, plainly)


def summary(ledger: Ledger, weighing: Weighing, documents: Mapping[int, str]) -> str:
    """The whole case, in Markdown. `documents` has their names, by id."""
    lines = [
        f"**{label}:** {veiled(text)}"
        for label, text in (
            (say("The trade-off"), weighing.trade_off),
            (say("What would settle it"), weighing.test),
            (say("One thing to try"), weighing.trial),
        )
        if text
    ]
    return "\n\n".join(filter(None, [*case_in_words(ledger, documents), "\n".join(lines)]))


def case_in_words(ledger: Ledger, documents: Mapping[int, str]) -> Iterator[str]:
    """A paragraph for each side: its strongest point, the others that were spoken, and then the rest."""
    for side in (0, 1) if ledger.is_two_sided else (None,):
        strongest = None if side is None else ledger.strongest(side)
        points = sorted(ledger.reasons(side), key=lambda each: (each is not strongest, not each.holder))
        heading = say("The options") if side is None else veiled(ledger.answers[side].text)
        yield "\n".join(
            [f"**{heading}**", *(_line(ledger, each, each is strongest, documents) for each in points)]
        )


def _line(ledger: Ledger, point: Point, is_strongest: bool, documents: Mapping[int, str]) -> str:
    objection, source = ledger.objection_to(point), point.passage and documents.get(point.passage[0])
    marks = [
        plain(point.holder or ""),
        say("the strongest") if is_strongest else "",
        say("granted by {name}", name=plain(point.granted_by)) if point.granted_by else "",
        say("from {name}", name=plain(source)) if source else "",
    ]
    line = f"- {veiled(point.text)}" + (f" ({', '.join(filter(None, marks))})" if any(marks) else "")
    if objection:
        holder = f" ({plain(objection.holder)})" if objection.holder else ""
        line += f"\n  - {say('But:')} {veiled(objection.text)}{holder}"
    return line
