"""The end of a debate. The model weighs the points; who holds them is read from the ledger."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from analysis.digest.markup import plain, veiled
from bot.debate import tasks
from bot.debate.case import Finder
from bot.debate.ledger import Ledger, Point
from bot.debate.speech import Speech, a_question, in_passing
from bot.locale import ENGLISH, is_translated, language, later, say
from storage.prompts import NoteText, Part

WORDS = 40
CHILD = "You are six years old, and use small, easy words."
# By the label that each answer is shown under.
WEIGHING = {
    later("The trade-off"): "What is the trade-off at the heart of this? One short, even-handed sentence.",
    later("What would settle it"): "What should they find out before deciding? One short question.",
    later("One thing to try"): "Suggest one cheap first step or compromise. One short sentence.",
}


@dataclass(frozen=True)
class Weighing:
    """Without what the model gave nothing fit for."""

    conditions: dict[int, str] = field(default_factory=dict)  # By side: when it is the right one.
    findings: dict[str, str] = field(default_factory=dict)  # By label.


def rivals(ledger: Ledger) -> list[Point]:
    """The strongest spoken point of each side, or the two strongest options."""
    if ledger.is_two_sided:
        return [point for side in (0, 1) if (point := ledger.strongest(side))]
    return [each for each in ledger.reasons() if each.holder][:2]


async def weigh(finder: Finder, keeping_spoilers: Callable[[str], str]) -> Weighing:
    ledger, weighing = finder.ledger, Weighing()
    views = {side: answer.text for side, answer in enumerate(ledger.answers)}
    views = views or {each.side: each.title or each.text for each in ledger.reasons() if each.holder}
    for side, view in views.items():
        if (text := await finder.sentence(tasks.condition(view), tasks.SUPPOSING)) and finder.may_stand(text):
            weighing.conditions[side] = keeping_spoilers(text)
    for label, task in WEIGHING.items():
        if (text := await finder.sentence(task)) and finder.may_stand(text):
            weighing.findings[label] = keeping_spoilers(text)
    return weighing


def closing_speech(ledger: Ledger, *, is_small: bool) -> Speech:
    """It names nobody, so it cannot give anyone the wrong view."""
    points, shown = rivals(ledger), list[Part]()
    for way, point in zip(("One way", "The other way"), points, strict=False):
        view: list[Part] = [NoteText(ledger.answers[point.side]), " "] if ledger.answers else []
        shown += [f'{way}: "', *view, NoteText(point.note), '"\n']
    plainly = " ".join(each.text for each in points) or None
    if len(points) == 2 and is_translated():
        one, other = (f"{in_passing(each.title)}." if each.title else each.text for each in points)
        plainly = say(
            "Some of us say: {one} Others say: {other} Which matters more to you?", one=one, other=other
        )
    if is_small:
        task = "Put the trade-off to a six-year-old, as one short question in small words."
        pattern = a_question("Which matters more," if language() == ENGLISH else "")
        return Speech([*shown, task], pattern, plainly, CHILD)
    task = (
        "In small, easy words, say what is good about one way, then what is good about the other, and then "
        f"ask everyone which of those two good things matters more. Name nobody. Use under {WORDS} words."
    )
    return Speech([*shown, task], None, plainly)


def summary(ledger: Ledger, weighing: Weighing, documents: Mapping[int, str], *, is_small: bool) -> str:
    """The whole case, in Markdown. `documents` has their names, by id."""
    line = partial(_line, ledger, documents, was_read_out=is_small)
    conditions = {side: f"*{veiled(text)}*" for side, text in weighing.conditions.items()}
    paragraphs = []
    for side, answer in enumerate(ledger.answers):
        strongest = ledger.strongest(side)
        points = sorted(ledger.reasons(side), key=lambda each: (each is not strongest, not each.holder))
        lines = [line(each, each is strongest) for each in points]
        paragraphs += [[f"**{veiled(answer.text)}**", conditions.get(side), *lines]]
    if not ledger.answers:
        paragraphs += [[f"**{say('The options')}**"]]
        for option in sorted(ledger.reasons(), key=lambda each: not each.holder):
            condition = conditions.get(option.side)
            paragraphs[0] += [line(option, False), condition and f"  - {condition}"]
    paragraphs += [[f"**{say(label)}:** {veiled(text)}" for label, text in weighing.findings.items()]]
    return "\n\n".join("\n".join(filter(None, lines)) for lines in paragraphs if lines)


def backing(point: Point) -> str:
    count = len(point.backers)
    return say("backed by {count} members", count=count) if count > 1 else say("backed by a member") * count


def _line(
    ledger: Ledger, documents: Mapping[int, str], point: Point, is_strongest: bool, *, was_read_out: bool
) -> str:
    """What the turns have just said word for word is only named, unless it is the strongest."""
    objection, source = ledger.objection_to(point), point.passage and documents.get(point.passage[0])
    answerer = was_read_out and objection and not point.granted_by and objection.holder
    marks = [
        plain(point.holder or ""),
        backing(point),
        say("the strongest") if is_strongest else "",
        say("granted by {name}", name=plain(point.granted_by)) if point.granted_by else "",
        say("answered by {name}", name=plain(answerer)) if answerer else "",
        say("from {name}", name=plain(source)) if source else "",
    ]
    is_named = was_read_out and point.title and point.holder and not is_strongest
    line = f"- {veiled(point.title if is_named else point.text)}"
    line += f" ({', '.join(filter(None, marks))})" if any(marks) else ""
    if objection and not (was_read_out and objection.holder):
        holder = f" ({plain(objection.holder)})" if objection.holder else ""
        line += f"\n  - {say('But:')} {veiled(objection.text)}{holder}"
    return line
