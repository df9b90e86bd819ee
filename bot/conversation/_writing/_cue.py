"""The end of a turn's prompt: who the speaker is, what it holds, and what it is to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from bot.conversation._choosing.steering import Move
from bot.conversation._debate import wording
from bot.conversation._debate.arc import Beat
from bot.conversation._debate.questions import last_question
from bot.conversation._writing._reading import Reading
from bot.conversation.dialogue import Dialogue
from personas import Persona
from storage import Message, Note
from storage.prompts import Dated, Excerpt, Name, NoteText, Part, Quote

# Each is followed by the name of whoever spoke last, and then by its second half.
MOVES: dict[Move | None, tuple[str, str]] = {
    None: ("Respond to ", ""),
    "build": ("Build on ", " with something new"),
    "challenge": ("Disagree with ", " and say why"),
    "question": ("Doubt what ", " takes for granted"),
    "example": ("Give ", " one concrete example"),
    "explain": ("Explain it to ", " in small words"),
    "paradox": ("Show ", " that the opposite is true too"),
    "puzzle": ("Tell ", " which big word you do not understand"),
}

MOOD, BEGIN = "Mood: ", ' Begin "'

RECALLED_LINE, SHORTEST_LINE = 400, 60
QUESTION_LINE = 240  # The cue only reminds of the question, which is in the transcript.


@dataclass(frozen=True)
class Cue:
    """Who is to speak, in what state, and with what in mind."""

    persona: Persona
    subject: str
    mood: str
    answering: Message | None = None
    move: Move | None = None
    topic: str | None = None  # One of the persona's own, to keep it from drifting into the others' voice.
    recalled: Sequence[Message] = ()
    journal: Note | None = None
    opening: str | None = None  # The first words of the turn.
    handle: tuple[int, int] | None = None  # Where in the last turn the words stand that it is to take up.
    opens_the_talk: bool = False  # It answers a provocation, and so speaks to the circle.
    words: int = 30
    at_length: bool = False  # A person asked for that many words.
    beat: Beat | None = None
    question: Message | None = None  # What the talk is to stay on.
    person: Message | None = None  # Of the person whom a question to the people is for.
    view: Note | None = None  # The speaker's answer to it.
    strayed: bool = False  # The last turn, or a draft of this one, left it.
    language_of: Message | None = None  # Or the English of the cue would win.
    formed: bool = False  # The turn is held to a form, which ends in a question.
    reading: Reading = field(default_factory=Reading)
    brief: Message | None = None  # The room's standing note.
    language: str | None = None  # The room's, by name, unless it is English.
    now: datetime | None = None  # In the room's time zone, for the dates of what is recalled.


class Order(str):
    """Wording that tells the speaker what to do. A reply may repeat not even one short sentence of it."""


class Given(str):
    """Wording that the reply is meant to repeat."""


def cue_parts(dialogue: Dialogue, cue: Cue, limit: int) -> list[Part]:
    parts: list[Part] = []
    if cue.recalled:
        zone = str(cue.now.tzinfo) if cue.now else "UTC"
        parts += ["Said in this room some time ago:\n", Dated(cue.recalled, min(limit, RECALLED_LINE), zone)]
        parts += [f"Today is {cue.now:%A %Y-%m-%d}.\n" if cue.now else "", "\n"]
    parts += cue.reading.parts(cue.answering or cue.question, limit)
    if not (cue.answering and cue.view):  # Each token of an answer's cue is time that a person waits.
        parts += [Order(f"{MOOD}{cue.mood}, leaning to {cue.subject}.\n")]
    closes = cue.beat and cue.beat.aim == "close"
    parts += [f"You are {cue.persona.name}." if closes else cue.persona.voice, "\n\n"]
    if cue.journal and limit > SHORTEST_LINE:
        parts += ["From your journal: ", NoteText(cue.journal), "\n"]
    if cue.question:
        parts += ['The question: "', Quote(cue.question, min(limit, QUESTION_LINE)), '"\n']
    if cue.brief:
        parts += [
            "The host's standing note for this room: ",
            Quote(cue.brief, max(limit, QUESTION_LINE)),
            "\n",
        ]
    for injection in dialogue.injections_for(cue.persona.name):
        parts += ["A note from the host, to act on: ", Quote(injection, limit), "\n"]
    if cue.view:
        rival = cue.beat and cue.beat.aim in ("view", "clash") and cue.beat.to
        parts += [Order(f"You disagree with {rival}. ")] if rival else []
        parts += ["Your view: ", NoteText(cue.view), "\n"]
    task = _answer(dialogue, cue, cue.answering, limit) if cue.answering else _own_turn(dialogue, cue)
    if cue.language_of:
        task += [' Write in the language of "', Quote(cue.language_of, SHORTEST_LINE), '", not in English.']
    elif cue.language:
        task += [f" Write in {cue.language}."]
    parts += [Order(part) if isinstance(part, str) else part for part in task]
    return [*parts, Given(f'{BEGIN}{cue.opening}"')] if cue.opening else parts


def _answer(dialogue: Dialogue, cue: Cue, asked: Message, limit: int) -> list[Part]:
    # A message that ends the transcript need not be read twice.
    quoted: list[Part] = [] if asked == dialogue.last_turn else [', who said: "', Quote(asked, limit), '"']
    if asked.id in dialogue.rounds:
        return ["Answer ", Name(asked), *quoted, f" in one sentence of your own, under {cue.words} words."]
    if cue.at_length:
        return ["Give ", Name(asked), *quoted, f" all that was asked for, in about {cue.words} words."]
    if cue.opens_the_talk:
        question = Quote(asked, min(limit, QUESTION_LINE))
        task = f'", and give your strongest reason for it, in under {cue.words} words'
        ending = ", and end by asking the others something pointed." if cue.formed else "."
        return ['Take a clear position on "', question, task, *_from_its_lens(cue), ending]
    return ["Answer ", Name(asked), *quoted, f" in under {cue.words} words."]


def _own_turn(dialogue: Dialogue, cue: Cue) -> list[Part]:
    last, beat = Name(dialogue.last_turn), cue.beat
    parts: list[Part] = []
    if beat and beat.aim == "reply" and dialogue.last_turn:
        asked = Excerpt(dialogue.last_turn, *last_question(dialogue.last_turn.text))
        parts += [last, ' asks you: "', asked, '"\n']
    if beat:
        parts += [wording.task(beat, is_open=cue.view is None)]
    else:
        before, after = MOVES[cue.move]
        parts += [before, last, after]
    if cue.handle:
        parts += [", speaking of ", Excerpt(dialogue.last_turn, *cue.handle)]
    parts += [f", in under {cue.words} words"]
    if cue.formed:
        topic = [", with ", cue.topic, " in mind"] if cue.topic else []
        return [*parts, *topic, ", and end by asking ", last, " something pointed."]
    parts += _from_its_lens(cue)
    parts += [".", *([" Come back to the people's question, and name its subject."] if cue.strayed else [])]
    return (
        [*parts, *wording.ending(beat, Name(cue.person) if cue.person else "a listener")] if beat else parts
    )


def _from_its_lens(cue: Cue) -> list[Part]:
    return [". Argue as only you would, from what you know about ", cue.topic] if cue.topic else []
