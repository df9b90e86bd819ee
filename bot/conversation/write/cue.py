"""The end of a turn's prompt: who the speaker is, what it holds, and what it is to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from bot.conversation.choose.questions import last_question
from bot.conversation.choose.steering import Move
from bot.conversation.dialogue import Dialogue
from bot.conversation.write.reading import Reading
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
    "reply": ("Answer exactly what ", " asks, and give one reason"),
    "add": ("Add to what ", " said one true and useful thing that is new"),
}

MOOD = "Mood: "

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
    opens_the_talk: bool = False  # It answers a provocation, and so speaks to the circle.
    words: int = 30
    at_length: bool = False  # A person asked for that many words.
    plainly: bool = False  # An answer comes before the character.
    question: Message | None = None  # What the talk is to stay on.
    view: Note | None = None  # The speaker's answer to it.
    strayed: bool = False  # The last turn left it.
    task: Sequence[Part] = ()  # A job from the ledger, in place of an answer or a move.
    reading: Reading = field(default_factory=Reading)
    corrections: Sequence[Message] = ()
    brief: Message | None = None  # The room's standing note.
    language: str | None = None  # By name, unless it is English.
    now: datetime | None = None  # In the room's time zone, for the dates of what is recalled.


class Order(str):
    """Wording that tells the speaker what to do. A reply may repeat not even one short sentence of it."""


def cue_parts(dialogue: Dialogue, cue: Cue, limit: int) -> list[Part]:
    parts: list[Part] = []
    if cue.recalled:
        zone = str(cue.now.tzinfo) if cue.now else "UTC"
        parts += ["Said in this room some time ago:\n", Dated(cue.recalled, min(limit, RECALLED_LINE), zone)]
        parts += [f"Today is {cue.now:%A %Y-%m-%d}.\n" if cue.now else "", "\n"]
    parts += cue.reading.parts(cue.answering or cue.question, limit)
    if not (cue.plainly or cue.task):  # Each token of an answer's cue is time that a person waits.
        parts += [Order(f"{MOOD}{cue.mood}, leaning to {cue.subject}.\n")]
    parts += [cue.persona.voice, "\n\n"]
    if cue.journal and limit > SHORTEST_LINE:
        parts += ["From your journal: ", NoteText(cue.journal), "\n"]
    if cue.question:
        parts += ['The question: "', Quote(cue.question, min(limit, QUESTION_LINE)), '"\n']
    parts += hosts_notes(dialogue, cue, limit)
    if cue.view:
        parts += ["Your view: ", NoteText(cue.view), "\n"]
    asked = cue.answering
    task = cue.task or (_answer(dialogue, cue, asked, limit) if asked else _own_turn(dialogue, cue))
    task = [*task, f" Write in {cue.language}."] if cue.language else task
    return [*parts, *(Order(part) if isinstance(part, str) else part for part in task)]


def hosts_notes(dialogue: Dialogue, cue: Cue, limit: int) -> list[Part]:
    parts: list[Part] = []
    if cue.brief:
        brief = Quote(cue.brief, max(limit, QUESTION_LINE))
        parts += ["The host's standing note for this room: ", brief, "\n"]
    for injection in dialogue.injections_for(cue.persona.name):
        parts += ["A note from the host, to act on: ", Quote(injection, limit), "\n"]
    return [*parts, *corrected(cue.corrections, max(min(limit, RECALLED_LINE), SHORTEST_LINE))]


def corrected(lines: Sequence[Message], limit: int) -> list[Part]:
    return [
        part for line in lines for part in ("A member's correction, which stands: ", Quote(line, limit), "\n")
    ]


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
        return ['Take a clear position on "', question, task, *_from_its_lens(cue), "."]
    if not cue.plainly:
        return ["Answer ", Name(asked), *quoted, f" in under {cue.words} words."]
    # Given the asker's name, a small model begins with it.
    whom: list[Part] = [Name(asked), *quoted] if quoted else ["the last message"]
    return ["Answer ", *whom, f" directly and truthfully, in under {cue.words} words."]


def _own_turn(dialogue: Dialogue, cue: Cue) -> list[Part]:
    last, (before, after) = Name(dialogue.last_turn), MOVES[cue.move]
    parts: list[Part] = []
    if cue.move == "reply" and dialogue.last_turn:
        asked = Excerpt(dialogue.last_turn, *last_question(dialogue.last_turn.text))
        parts += [last, ' asks you: "', asked, '"\n']
    parts += [before, last, after, f", in under {cue.words} words", *_from_its_lens(cue), "."]
    return [*parts, *([" Come back to the people's question, and name its subject."] if cue.strayed else [])]


def _from_its_lens(cue: Cue) -> list[Part]:
    return [". Argue as only you would, from what you know about ", cue.topic] if cue.topic else []
