"""Builds prompts.

What all personas share comes first, so a server's cache covers it. The speaker's own cue comes last, and is
short, since it is read afresh on every turn. Tokens are budgeted here: the oldest turns go, and never the
persona.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from bot.conversation.dialogue import Dialogue
from bot.conversation.write.cue import QUESTION_LINE, SHORTEST_LINE, Cue, Order, cue_parts, hosts_notes
from bot.models.tokens import estimate_tokens
from personas import Cast, Persona
from storage import Message
from storage.prompts import Lines, Name, NoteText, Part, Prompt, Quote, render

RULES = (
    "Members stay on the people's question, show their bias, give concrete reasons, and try to understand "
    "their differences instead of agreeing. Nobody defends a falsehood or cruelty.\n"
    "Write one chat message for one member, in their own voice and in the language the people use. "
    "No name in front, no narration, no praise."
)

INTRODUCTION = "A circle of very different minds talks with people in a chat room."

TEMPLATE_TOKENS = 48  # What a chat template puts around the messages.
PICTURE_TOKENS = 768
LONGEST_LINE = 7680
LONGEST_NOTE = 500
# Turns that do not fit are dropped this many at a time, so that the start of the prompt seldom changes.
TRIM_STEP = 8
HEADING, DIVIDER = "The chat so far:\n\n", "\nEnd of chat.\n\n"


def turn_prompt(cast: Cast, dialogue: Dialogue, cue: Cue, tokens: int) -> Prompt:
    pictures = cue.reading.pictures
    tokens -= min(PICTURE_TOKENS * len(pictures), tokens // 2)
    prompt = _fitted(
        cast,
        dialogue,
        dialogue.in_context(dialogue.window),
        lambda limit: cue_parts(dialogue, cue, limit),
        tokens,
    )
    return replace(prompt, pictures=pictures)


def shared_prompt(cast: Cast, dialogue: Dialogue | None, tokens: int) -> Prompt:
    """The start that the next turn's prompt will have, whoever speaks."""
    if dialogue is None:
        return Prompt([_system(cast)], [HEADING])
    return _fitted(cast, dialogue, dialogue.in_context(dialogue.window), lambda limit: [], tokens)


def bare_prompt(dialogue: Dialogue, cue: Cue, role: str | None) -> Prompt:
    """A small model's job, and no transcript. Shown the talk, it copies it, and changes sides."""
    asked: list[Part] = ['The question: "', Quote(cue.question, QUESTION_LINE), '"\n'] if cue.question else []
    task = [*cue.task, f" Write in {cue.language}."] if cue.language else cue.task
    orders = [Order(part) if isinstance(part, str) else part for part in task]
    return Prompt([role or cue.persona.voice], [*hosts_notes(dialogue, cue, LONGEST_NOTE), *asked, *orders])


def summary_prompt(cast: Cast, dialogue: Dialogue, turns: Sequence[Message], tokens: int) -> Prompt:
    task = (
        "Step outside the conversation. In at most five plain sentences, sum up everything above: "
        "the question, who holds which view, the facts that people gave, and what is still open."
    )
    return _fitted(cast, dialogue, turns, lambda limit: [task], tokens)


def journal_prompt(cast: Cast, dialogue: Dialogue, persona: Persona, tokens: int) -> Prompt:
    task = Order(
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
    own = render([part for part in prompt.user if isinstance(part, str | Name) and part not in usable])
    return [INTRODUCTION, RULES, *across, own]


def orders(prompt: Prompt) -> str:
    """The task at the end of a prompt, without what people wrote."""
    return render([part for part in prompt.user if isinstance(part, Order | Name)])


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


def _system(cast: Cast) -> str:
    members = "\n".join(f"- {persona.name}: {persona.lens}" for persona in cast)
    return f"{INTRODUCTION}\n{members}\n{RULES}"


def _fitted(
    cast: Cast, dialogue: Dialogue, turns: Sequence[Message], ending: Callable[[int], list[Part]], tokens: int
) -> Prompt:
    """In at most `tokens`: first old turns go, then long lines are cut, then the summary goes."""

    def build(kept: Sequence[Message], limit: int) -> Prompt:
        past: list[Part] = [HEADING]
        if dialogue.opening and dialogue.opening not in kept:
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
