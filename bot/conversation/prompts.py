"""Builds prompts.

What all personas share comes first and only ever grows at its end, so a server's cache covers it. The
speaker's own cue comes last, and is short, since it is read afresh on every turn. Tokens are budgeted
here: the oldest turns go, and never the persona.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.conversation._debate import wording
from bot.conversation._debate.arc import Beat
from bot.conversation._debate.questions import last_question
from bot.conversation.dialogue import Dialogue
from bot.conversation.form import OBJECTIONS as OBJECTIONS
from bot.conversation.steering import Move
from bot.conversation.tokens import estimate_tokens
from personas import Cast, Persona
from storage import Message, Note
from storage.prompts import Excerpt, Lines, Name, NoteText, Part, Prompt, Quote, render

RULES = (
    "Members stay on the people's question, show their bias, give concrete reasons, and try to understand "
    "their differences instead of agreeing. Nobody defends a falsehood or cruelty.\n"
    "Write one chat message for one member, in their own voice and in the language the people use. "
    "No name in front, no narration, no praise."
)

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

INTRODUCTION = "A circle of very different minds talks with people in a chat room."

MOOD, BEGIN = "Mood: ", ' Begin "'

TEMPLATE_TOKENS = 48  # What a chat template puts around the messages.
LONGEST_LINE, RECALLED_LINE, SHORTEST_LINE = 7680, 400, 60
QUESTION_LINE = 240  # The cue only reminds of the question, which is in the transcript.
# Turns that do not fit are dropped this many at a time, so that the start of the prompt seldom changes.
TRIM_STEP = 8
HEADING, DIVIDER = "The chat so far:\n\n", "\nEnd of chat.\n\n"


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
    view: Note | None = None  # The speaker's answer to it.
    strayed: bool = False  # The last turn, or a draft of this one, left it.
    language_of: Message | None = None  # Or the English of the cue would win.
    formed: bool = False  # The turn is held to a form, which ends in a question.


class _Order(str):
    """Wording that tells the speaker what to do. A reply may repeat not even one short sentence of it."""


class _Given(str):
    """Wording that the reply is meant to repeat."""


def turn_prompt(cast: Cast, dialogue: Dialogue, cue: Cue, tokens: int) -> Prompt:
    turns = wording.in_view(cue.beat, dialogue, cue.persona.name) if cue.beat else dialogue.window
    return _fitted(cast, dialogue, turns, lambda limit: _cue(dialogue, cue, limit), tokens)


def shared_prompt(cast: Cast, dialogue: Dialogue | None, tokens: int) -> Prompt:
    """The start that the next turn's prompt will have, whoever speaks."""
    if dialogue is None:
        return Prompt([_system(cast)], [HEADING])
    return _fitted(cast, dialogue, dialogue.window, lambda limit: [], tokens)


def task_prompt(cast: Cast, task: Sequence[Part]) -> Prompt:
    """For a short task that needs no transcript. It starts as the others do, so the server's cache holds."""
    return Prompt([_system(cast)], [HEADING, DIVIDER, *task])


def summary_prompt(cast: Cast, dialogue: Dialogue, turns: Sequence[Message], tokens: int) -> Prompt:
    task = (
        "Step outside the conversation. In at most five plain sentences, sum up everything above: "
        "the question, who holds which view, the facts that people gave, and what is still open."
    )
    return _fitted(cast, dialogue, turns, lambda limit: [task], tokens)


def journal_prompt(cast: Cast, dialogue: Dialogue, persona: Persona, tokens: int) -> Prompt:
    task = _Order(
        "\n\nThe talk is over, and you are alone with your journal. In two sentences, write down the idea "
        "that stayed with you, and what you still wonder about. Write about ideas, not about the people."
    )
    return _fitted(cast, dialogue, dialogue.window, lambda limit: [persona.voice, task], tokens)


def instructions(cast: Cast, prompt: Prompt) -> list[str]:
    """Our own wording, which a reply must not repeat. A persona's lens and topics are there to be used."""
    usable = {text for persona in cast for text in persona.topics}
    members = _system(cast).splitlines()[1 : len(cast) + 1]
    across = [
        f"{' '.join(first.split()[-4:])} {' '.join(then.split()[:4])}" for first, then in pairwise(members)
    ]
    own = render([part for part in _wording(prompt) if part not in usable])
    return [INTRODUCTION, RULES, *across, own]


def orders(prompt: Prompt) -> str:
    """The task at the end of a prompt, without what people wrote."""
    said = [part for part in prompt.user if isinstance(part, _Order | Name)]
    return render(said) + BEGIN * any(isinstance(part, _Given) for part in prompt.user)


def longest_line(prompt: Prompt) -> int:
    """The length to which a prompt's turns were cut."""
    return next(part.limit for part in prompt.user if isinstance(part, Lines))


def shown(prompt: Prompt) -> set[int]:
    """The ids of the turns that a prompt holds."""
    return {turn.id for part in prompt.user if isinstance(part, Lines) for turn in part.messages if turn}


def size(prompt: Prompt) -> int:
    return TEMPLATE_TOKENS + estimate_tokens(render(prompt.system)) + estimate_tokens(render(prompt.user))


def line_tokens(turn: Message, limit: int = LONGEST_LINE) -> int:
    return estimate_tokens(render([Lines([turn], limit)]))


def _wording(prompt: Prompt) -> list[str | Name]:
    """What we wrote, less the first words that the reply is meant to repeat."""
    return [part for part in prompt.user if isinstance(part, str | Name) and not isinstance(part, _Given)]


def _system(cast: Cast) -> str:
    members = "\n".join(f"- {persona.name}: {persona.lens}" for persona in cast)
    return f"{INTRODUCTION}\n{members}\n{RULES}"


def _fitted(
    cast: Cast, dialogue: Dialogue, turns: Sequence[Message], ending: Callable[[int], list[Part]], tokens: int
) -> Prompt:
    """In at most `tokens`: first old turns go, then long lines are cut, then the summary goes."""

    def build(kept: Sequence[Message], limit: int) -> Prompt:
        past: list[Part] = [HEADING]
        if dialogue.opening and dialogue.opening not in kept[:1]:
            past += [Lines([dialogue.opening], limit)]
        if dialogue.summary and limit > SHORTEST_LINE:
            past += ["- [Earlier: ", NoteText(dialogue.summary), "]\n"]
        return Prompt([_system(cast)], [*past, Lines(tuple(kept), limit), DIVIDER, *ending(limit)])

    limit = LONGEST_LINE
    if size(whole := build(turns, limit)) <= tokens:
        return whole
    while limit > SHORTEST_LINE and size(build(turns[-1:], limit)) > tokens:
        limit //= 2
    room, start = tokens - size(build([], limit)), len(turns)
    while start > 0 and (room := room - line_tokens(turns[start - 1], limit)) >= 0:
        start -= 1
    stepped = -(-start // TRIM_STEP) * TRIM_STEP
    return build(turns[min(stepped if len(turns) - stepped >= TRIM_STEP else start, len(turns) - 1) :], limit)


def _cue(dialogue: Dialogue, cue: Cue, limit: int) -> list[Part]:
    parts: list[Part] = []
    if cue.recalled:
        parts += ["Said in this room some time ago:\n", Lines(cue.recalled, min(limit, RECALLED_LINE)), "\n"]
    if not (cue.answering and cue.view):  # Each token of an answer's cue is time that a person waits.
        parts += [_Order(f"{MOOD}{cue.mood}, leaning to {cue.subject}.\n")]
    closes = cue.beat and cue.beat.aim == "close"
    parts += [f"You are {cue.persona.name}." if closes else cue.persona.voice, "\n\n"]
    if cue.journal and limit > SHORTEST_LINE:
        parts += ["From your journal: ", NoteText(cue.journal), "\n"]
    if cue.question:
        parts += ['The question: "', Quote(cue.question, min(limit, QUESTION_LINE)), '"\n']
    for injection in dialogue.injections_for(cue.persona.name):
        parts += ["A note from the host, to act on: ", Quote(injection, limit), "\n"]
    if cue.view:
        rival = cue.beat and cue.beat.aim in ("view", "clash") and cue.beat.to
        parts += [
            *([_Order(f"You disagree with {rival}. ")] if rival else []),
            "Your view: ",
            NoteText(cue.view),
            "\n",
        ]
    task = _answer(dialogue, cue, cue.answering, limit) if cue.answering else _own_turn(dialogue, cue)
    if cue.language_of:
        task += [' Write in the language of "', Quote(cue.language_of, SHORTEST_LINE), '", not in English.']
    parts += [_Order(part) if isinstance(part, str) else part for part in task]
    return [*parts, _Given(f'{BEGIN}{cue.opening}"')] if cue.opening else parts


def _answer(dialogue: Dialogue, cue: Cue, asked: Message, limit: int) -> list[Part]:
    # A message that ends the transcript need not be read twice.
    quoted: list[Part] = [] if asked == dialogue.last_turn else [', who said: "', Quote(asked, limit), '"']
    if cue.at_length:
        return ["Give ", Name(asked), *quoted, f" all that was asked for, in about {cue.words} words."]
    if cue.opens_the_talk:
        question = Quote(asked, min(limit, QUESTION_LINE))
        task = f'" clearly, and give your strongest reason, in under {cue.words} words'
        ending = ", and end by asking the others something pointed." if cue.formed else "."
        return ['Answer "', question, task, *_from_its_lens(cue), ending]
    return ["Answer ", Name(asked), *quoted, f" in under {cue.words} words."]


def _own_turn(dialogue: Dialogue, cue: Cue) -> list[Part]:
    last, beat = Name(dialogue.last_turn), cue.beat
    parts: list[Part] = []
    if beat and beat.aim == "reply" and dialogue.last_turn:
        asked = Excerpt(dialogue.last_turn, *last_question(dialogue.last_turn.text))
        parts += [last, ' asks you: "', asked, '"\n']
    if beat:
        parts += [wording.task(beat, is_open=bool(dialogue.running and dialogue.running.kind == "open"))]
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
    return [*parts, wording.ending(beat)] if beat else parts


def _from_its_lens(cue: Cue) -> list[Part]:
    return [". Argue as only you would, from what you know about ", cue.topic] if cue.topic else []
