"""What a persona is asked for each job, and what it says if its words fail the checks.

A small model loses a point when it rewords it, and the cases that it imagines miss the point. So its
persona only leads in, and says the point as it was found. A capable model writes the whole turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bot.debate.ledger import Job, Ledger, Point
from bot.locale import ENGLISH, is_translated, language, later, say
from personas import Persona
from storage.prompts import NoteText, Part

NAME = "{name}"  # An opener with this in it begins an objection.
FRIEND = "You are a sensible, kind friend."
TO_YOU = "(Have|Do|Are|Would|Can) you"  # Or a small model asks as if it were the asker.
KEEPS_THE_POINT = 0.5  # The cosine between a small model's words and their point.
BEARS_ON_IT = 0.3  # The same for a capable model, which may say its point through a case.

OBJECTIONS = (
    later("I doubt that, {name}."),
    later("Not so fast, {name}."),
    later("I see that differently, {name}."),
)
CATCHES = (later("There is a catch, {name}."), later("That has a price, {name}."))

# In the few constructs that Python, Ollama and llama.cpp read alike.
_LETTER = r'[^.!?。！？"\\\x00-\x1f]'
_WORDS = f"({_LETTER}|[0-9][.][0-9])+"
_SENTENCE, _LAST = f"{_WORDS}([.!?] |[。！？])", f"{_WORDS}[.!?。！？]"


@dataclass(frozen=True)
class Speech:
    task: list[Part]  # Empty: the plain words are the turn.
    pattern: str | None  # For a small model, which would otherwise run long.
    plainly: str | None  # What is said if no draft passes. None: the job has no plainer words.
    role: str | None = None  # For a small model, in place of the persona's voice.


def speech_for(
    job: Job,
    ledger: Ledger,
    persona: Persona,
    words: int,
    earlier: Sequence[str],
    rng: np.random.Generator,
    *,
    is_small: bool,
    has_a_manner: bool,
) -> Speech:
    """For any job but the closing. `earlier` are the turns so far.

    A speaker who `has_a_manner`, which the host asked for, must reword its point.
    """
    if (point := job.point) is None:
        whom = "me" if is_small else "the asker"
        task = f"Ask {whom} the one question whose answer would most change your advice. One short question."
        return Speech([task], a_question(TO_YOU if language() == ENGLISH else ""), None, FRIEND)
    if job.aim == "grant":
        plainly = _grant(point, ledger)
    else:
        openers = [each for each in persona.openers if (NAME in each) == bool(job.target)]
        opener = _fresh(openers, earlier, rng) if language() == ENGLISH else ""
        plainly = _objection(job, ledger, opener) if job.target else _point(point, ledger, opener)
    # Told to grant a point, a small model gives up its side.
    if is_small and (job.aim == "grant" or not has_a_manner):
        return Speech([], None, plainly)
    side = ledger.sides.get(persona.name) if job.aim == "grant" else point.side
    view: list[Part] = []
    if ledger.is_two_sided and side is not None:
        view = ["Your view: ", NoteText(ledger.answers[side]), "\n"]
    limit = f" Use under {words} words, and no figures or sources that you were not given."
    return Speech([*view, *_rewording(job, point, ledger), limit], shape(max(words // 14, 2)), plainly)


def overview(ledger: Ledger) -> list[Part]:
    """The ledger, for a model that can take it in."""
    lines: list[Part] = ["The points so far:\n"]
    for point in ledger.reasons():
        holder = f"{point.holder}, " if point.holder else ""
        lines += ["- ", NoteText(point.note), f" ({holder}{ledger.state_of(point)})\n"]
    return lines


def _rewording(job: Job, point: Point, ledger: Ledger) -> list[Part]:
    own: list[Part] = ['Your point: "', NoteText(point.note), '"\n']
    if job.aim == "grant":
        remedy = ledger.objection_to(point)
        way: list[Part] = ['One way to meet it: "', NoteText(remedy.note), '"\n'] if remedy else []
        task = f"Tell {point.holder} that this is a fair point, and how you would meet it. Keep your view."
        return [f'{point.holder} argued: "', NoteText(point.note), '"\n', *way, task]
    if target := job.target:
        task = f"Answer {target.holder} by name with your point, in your own words, and show why it holds."
        return [f'{target.holder} said: "', NoteText(target.note), '"\n', *own, task]
    if job.aim == "advise":
        return [*own, 'Give them this advice kindly and plainly, as "you", and say how to go about it.']
    return [*own, "Make this point in your own words, and add a plainly imagined case if one helps."]


def _point(point: Point, ledger: Ledger, opener: str) -> str:
    """A side's first speaker says what that side is."""
    said = f"{point.title}. {point.body}" if point.title else point.text
    if ledger.kind == "personal":
        return said
    if opener and not opener.endswith((".", "!", "?")):
        opener, said = f"{opener.rstrip(':,')}:", in_passing(said) if point.title else said
    is_first = ledger.is_two_sided and point.side not in ledger.sides.values()
    return " ".join(filter(None, [ledger.answers[point.side].text if is_first else "", opener, said]))


def _objection(job: Job, ledger: Ledger, opener: str) -> str:
    assert job.point and job.target, "An objection answers a point."
    name, leads = job.target.holder or "", OBJECTIONS if ledger.is_two_sided else CATCHES
    earlier = sum(bool(each.against and each.holder) for each in ledger.points)
    lead = say(leads[earlier % len(leads)], name=name) if is_translated() else f"{name} –"
    return f"{opener.replace(NAME, name) or lead} {job.point.text}"


def _grant(point: Point, ledger: Ledger) -> str:
    named, remedy = f"{in_passing(point.title)}." if point.title else point.text, ledger.objection_to(point)
    granted = f"{point.holder}: {named}"
    if is_translated():
        granted = say("{name} has a point: {point} But I keep my view.", name=point.holder, point=named)
    return f"{granted} {remedy.text}" if remedy else granted


def in_passing(title: str) -> str:
    """As it is written within an English sentence."""
    return title[:1].lower() + title[1:] if language() == ENGLISH and title[1:2].islower() else title


def _fresh(phrases: Sequence[str], earlier: Sequence[str], rng: np.random.Generator) -> str:
    """One that no earlier turn had, while any is left."""
    said = " ".join(earlier).casefold()
    fresh = [each for each in phrases if each.split(NAME)[0].casefold() not in said] or phrases
    phrase = fresh[int(rng.integers(len(fresh)))].strip() if fresh else ""
    return phrase[:1].upper() + phrase[1:]


def a_question(first_words: str = "") -> str:
    """A pattern for one question."""
    return f"^{first_words}{' ' * bool(first_words)}{_LETTER}+[?？]$"


def shape(most: int) -> str:
    """A pattern for at most so many sentences, on one line."""
    return rf'^[^ .,:!?"*\\\x00-\x1f]({_SENTENCE}){{0,{most - 1}}}{_LAST}$'
