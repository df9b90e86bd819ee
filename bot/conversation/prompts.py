"""Builds prompts.

What all personas share comes first and only ever grows at its end, so a server's cache covers it. The
speaker's own cue comes last. Tokens are budgeted here: the oldest turns go, and never the persona.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.conversation.dialogue import Dialogue
from bot.conversation.tokens import estimate_tokens
from personas import Cast, Persona
from storage import Message
from storage.prompts import Lines, Name, NoteText, Part, Prompt, Quote, render

RULES = (
    "Every reply follows five habits. Take up what someone has just said. Ask a real question, one that you "
    "cannot answer yourself. Show your bias openly. Look for how the views fit together instead of trying "
    "to agree. When you meet a paradox, leave it open.\n\n"
    "Write only the words that one speaker says aloud, in the first person, as two to four sentences of "
    "plain chat, in the language the people use. No name in front, no stage directions, no lists, no praise."
)

SUMMARY_TOKENS = 200
TEMPLATE_TOKENS = 48  # What a chat template puts around the messages.
LONGEST_LINE = 2400
SHORTEST_LINE = 60


@dataclass(frozen=True)
class Cue:
    """Who is to speak, and in what state."""

    persona: Persona
    subject: str
    mood: str
    answering: Message | None


def turn_prompt(cast: Cast, dialogue: Dialogue, cue: Cue, tokens: int) -> Prompt:
    """The prompt for one turn, in at most `tokens` unless the persona alone takes more."""
    limit = LONGEST_LINE
    while True:
        ending = _ending(dialogue, cue, limit)
        prompt = _fitted(cast, dialogue, dialogue.window, ending, tokens, limit)
        if limit <= SHORTEST_LINE or size(prompt) <= tokens:
            return prompt
        limit //= 2


def summary_prompt(cast: Cast, dialogue: Dialogue, turns: Sequence[Message], tokens: int) -> Prompt:
    ending = [
        "---\nStep outside the conversation. In at most five plain sentences, sum up everything above: "
        "the question, who holds which view, the facts that people gave, and what is still open."
    ]
    limit = LONGEST_LINE
    while True:
        prompt = Prompt([_system(cast)], [*_past(dialogue, turns, limit), Lines(turns, limit), *ending])
        if limit <= SHORTEST_LINE or size(prompt) <= tokens:
            return prompt
        limit //= 2


def instructions(prompt: Prompt) -> list[str]:
    """Our own wording, which a reply must not repeat."""
    return [part for part in (*prompt.system, *prompt.user) if isinstance(part, str)]


def shown(prompt: Prompt) -> list[Message]:
    """The turns that a prompt holds as its transcript."""
    return [turn for part in prompt.user if isinstance(part, Lines) for turn in part.messages if turn]


def size(prompt: Prompt) -> int:
    return TEMPLATE_TOKENS + estimate_tokens(render([*prompt.system, *prompt.user]))


def line_tokens(turn: Message, limit: int = LONGEST_LINE) -> int:
    return estimate_tokens(render([Lines([turn], limit)]))


def _system(cast: Cast) -> str:
    members = "\n".join(f"- {persona.name}: {persona.lens}" for persona in cast)
    return f"A circle of very different minds talks with people in a chat room.\n{members}\n\n{RULES}"


def _fitted(
    cast: Cast, dialogue: Dialogue, turns: Sequence[Message], ending: list[Part], tokens: int, limit: int
) -> Prompt:
    """As many of the newest turns as fit, and at least one."""
    room = tokens - size(Prompt([_system(cast)], [*_past(dialogue, [], limit), *ending]))
    kept: list[Message] = []
    for turn in reversed(turns):
        room -= line_tokens(turn, limit)
        if room < 0 and kept:
            break
        kept.insert(0, turn)
    return Prompt([_system(cast)], [*_past(dialogue, kept, limit), Lines(kept, limit), *ending])


def _past(dialogue: Dialogue, turns: Sequence[Message], limit: int) -> list[Part]:
    """What came before the turns shown."""
    parts: list[Part] = []
    if dialogue.opening and not (turns and turns[0].id == dialogue.opening.id):
        parts += [Lines([dialogue.opening], limit)]
    if dialogue.summary:
        parts += ["(Earlier: ", NoteText(dialogue.summary), ")\n\n"]
    return parts


def _ending(dialogue: Dialogue, cue: Cue, limit: int) -> list[Part]:
    name = cue.persona.name
    parts: list[Part] = [f"---\n{cue.persona.voice}\n\n"]
    parts += [f"You feel {cue.mood}, and your mind is on {cue.subject}.\n"]
    for injection in dialogue.injections_for(name):
        parts += ["A note from the host, to act on: ", Quote(injection, limit), "\n"]
    if cue.answering:
        parts += ["Answer ", Name(cue.answering), ', who said: "', Quote(cue.answering, limit), '"\n']
    elif dialogue.last_turn:
        parts += ["Respond to ", Name(dialogue.last_turn), ", and end with a question.\n"]
    return [*parts, f"What do you say, as {name}?"]
