"""Seconds from a mention to the first token, at a given depth of dialogue."""

import itertools
import statistics
import time

from benchmarks.voices import ours
from bot.conversation._writing.prompts import RULES
from bot.models import Priority
from bot.rooms.base import Incoming
from personas import Sampling
from storage import Message

MENTIONS = [
    ("Luma", "what would you do about it?"),
    ("Tala", "who ends up paying for all this?"),
    ("Ilya", "is there another way to see it?"),
]


async def replay(room, turns):
    """Put recorded turns into the open dialogue, as if they had just been said."""
    state, services = room.state, room.services
    for turn in turns:
        embedding = await services.embed(turn["text"])
        async with state.changing():
            dialogue = state.dialogue
            message = Message(
                room.room.id, dialogue.id, "persona", turn["speaker"], turn["text"], services.clock()
            )
            await state.add(dialogue, message, embedding)


async def first_token(folder, model, recorded, depth):
    """Medians over three mentions. Between them the room is idle, and may warm the cache as it does live."""
    turns = list(itertools.islice(itertools.cycle(t for each in recorded for t in each["turns"]), depth))
    async with ours.running(folder, model, room={"pace_seconds": 0}, exact_turns=2) as room:
        await room.provoke(ours.PERSON, recorded[0]["provocation"])  # Two real turns, so that it has views.
        await room.conductor.rested()
        room.state.exact_turns = 0
        await replay(room, turns[2:])
        seconds = []
        for name, question in MENTIONS:
            room.conductor.wake()
            await room.conductor.rested()
            room.room.first_token_at, started = None, time.perf_counter()
            await room.hear(Incoming(ours.PERSON, f"@{name} {question}"))
            await room.conductor.rested()
            seconds.append(room.room.first_token_at - started)
        baseline = await _card_first(room.services, recorded[0]["provocation"], turns)
    return {"ours": statistics.median(seconds), "card first": baseline}


def card_first_chat(persona, lines):
    """What one would build otherwise: the persona's card, and the whole transcript after it."""
    transcript = "\n\n".join(f"{speaker}: {text}" for speaker, text in lines)
    return [
        {"role": "system", "content": f"{persona.voice}\n\n{RULES}"},
        {"role": "user", "content": transcript},
    ]


async def _card_first(services, provocation, turns):
    """Each persona mentioned last spoke seven turns ago, so a server that keeps old prompts has that one."""
    lines = [("Sam", provocation), *((turn["speaker"], turn["text"]) for turn in turns)]
    one_token, seconds = Sampling(0.7, 0.9, 1, 0), []

    async def ask(name, said):
        chat = card_first_chat(services.cast[name], said)
        return (await services.models.main.complete(chat, one_token, Priority.ANSWER)).seconds

    for name, _ in MENTIONS:
        await ask(name, lines[:-7])
    for name, question in MENTIONS:
        seconds.append(await ask(name, [*lines, ("Sam", f"@{name} {question}")]))
    return statistics.median(seconds)
