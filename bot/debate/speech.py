"""What a persona is asked for each job, how its words are checked, and what it says if they fail.

A small model loses a point when it rewords it. So it says the point as it was found, and adds a case of its
own. A capable model, and any that must reword, writes the whole turn.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bot.debate import roles
from bot.debate.ledger import Job, Ledger
from bot.locale import ENGLISH, is_translated, language, later, say
from personas import Persona
from storage.prompts import NoteText, Part

NAME = "{name}"  # An opener with this in it begins an objection.
KEEPS_THE_POINT = 0.5  # The cosine between the model's words and their point.
BEARS_ON_IT = 0.3  # The same for an imagined case.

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
    lead: str = ""  # What is said before the model's words.
    role: str | None = None  # For a small model, in place of the persona's voice.
    imagines: bool = False  # The model adds a case, in which even a small number would pass for a fact.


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
    openers = persona.openers if language() == ENGLISH else ()
    point, limit = job.point, f"Use under {words} words, and no figures or sources that you were not given."
    if point is None:
        task = (
            "Someone has come to you with that, for advice. Ask them for the one fact about their situation "
            "that you most need to know. One short question."
        )
        return Speech([task], ending_in_a_question(""), None)
    side = ledger.sides.get(persona.name) if job.aim == "grant" else point.side
    view: list[Part] = []
    if ledger.is_two_sided and side is not None:
        view = ["Your view: ", NoteText(ledger.answers[side]), "\n"]
    said = NoteText(point.note)
    if job.aim == "grant":
        task = (
            f'"\nTell {point.holder} in a few words that this is a fair point. Then offer one practical way '
            f"to meet it while keeping your view. {limit}"
        )
        name, held = point.holder, ledger.answers[side or 0].text
        plainly = f"{name}: {point.text}"
        if is_translated():
            plainly = say(
                "{name} has a point: {point} Still, I keep my view: {view}",
                name=name,
                point=point.text,
                view=held,
            )
        # Told to grant a point, a small model gives up its side.
        return Speech([] if is_small else [*view, f'{name} argued: "', said, task], None, plainly)

    retort = _fresh([each for each in openers if NAME in each], earlier, rng) if job.target else None
    lead = " ".join(filter(None, [_preface(job, ledger, retort), point.text]))
    heard: list[Part] = []
    if job.target:
        heard = [f'{job.target.holder} said: "', NoteText(job.target.note), '"\n']
    if is_small and persona.anchor and not (has_a_manner or job.target):
        return Speech(["Claim: ", said, "\nIn small words:"], shape(2), lead, role=roles.SIMPLIFYING)
    if has_a_manner or persona.anchor or not is_small:
        task = f'"\n{_rewording(job)} {limit}'
        pattern = shape(max(words // (8 if persona.anchor else 14), 2))
        return Speech([*view, *heard, 'Your point: "', said, task], pattern, lead)
    # A case that a small model adds to an objection seldom bears on it, and a document gives its own.
    if job.target or point.passage:
        return Speech([], None, lead)
    if job.aim == "advise":
        task = '"\nAdd one short, kind sentence on how exactly to go about it. Speak to them as "you".'
        return Speech(['You just advised: "', said, task], shape(1), lead, lead)
    opener = _fresh([each for each in openers if NAME not in each], earlier, rng)
    return Speech(
        ["Claim: ", said, "\nCase:"], shape(1, opener), lead, lead, roles.ILLUSTRATING, imagines=True
    )


def _fresh(phrases: Sequence[str], earlier: Sequence[str], rng: np.random.Generator) -> str | None:
    """One that no earlier turn had, while any is left."""
    said = " ".join(earlier).casefold()
    fresh = [each for each in phrases if each.split(NAME)[0].casefold() not in said] or phrases
    phrase = fresh[int(rng.integers(len(fresh)))] if fresh else ""
    return phrase[:1].upper() + phrase[1:] or None


def overview(ledger: Ledger) -> list[Part]:
    """The ledger, for a model that can take it in."""
    lines: list[Part] = ["The points so far:\n"]
    for point in ledger.reasons():
        holder = f"{point.holder}, " if point.holder else ""
        lines += ["- ", NoteText(point.note), f" ({holder}{ledger.state_of(point)})\n"]
    return lines


def _rewording(job: Job) -> str:
    if job.target:
        return (
            f"Answer {job.target.holder} by name with your point, in your own words, and show why it holds."
        )
    if job.aim == "advise":
        return 'Give them this advice kindly and plainly, as "you", and say how to go about it.'
    return "Make this point in your own words, with one everyday case that is plainly imagined."


def _preface(job: Job, ledger: Ledger, retort: str | None) -> str:
    """Whom an objection is to. And a side's first speaker says what that side is."""
    if not (target := job.target):
        side = job.point.side if job.point and ledger.is_two_sided else None
        return "" if side is None or side in ledger.sides.values() else ledger.answers[side].text
    if retort:
        return retort.replace(NAME, target.holder or "")
    leads = OBJECTIONS if ledger.is_two_sided else CATCHES
    earlier = sum(bool(each.against and each.holder) for each in ledger.points)
    return say(leads[earlier % len(leads)], name=target.holder) if is_translated() else f"{target.holder} –"


def ending_in_a_question(*starts: str) -> str:
    """A pattern for sentences that begin so, the last a question. With a colon, a model copies labels."""
    *said, asked = (f"{each} " if each else "" for each in starts)
    return f"^{''.join(each + _SENTENCE.replace('[^', '[^:') for each in said)}{asked}{_LETTER}+[?？]$"


def shape(most: int, first_words: str | None = None) -> str:
    """A pattern for at most so many sentences, on one line."""
    is_literal = first_words and not re.search(r'["\\\[\]^\x00-\x1f]', first_words)
    start = re.sub(r"[.?*+(){}|$]", r"[\g<0>]", f"{first_words}".rstrip() + " ") if is_literal else ""
    start += r'[^ .,:!?"*\\\x00-\x1f]'
    return f"^{start}({_SENTENCE}){{0,{most - 1}}}{_LAST}$" if most > 1 else f"^{start}{_LAST}$"
