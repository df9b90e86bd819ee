"""Dialogues from the real circle, with nobody watching.

As a script it holds one, and prints it as JSON. It uses only released names, so it runs on a release too.
"""

import asyncio
import json
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

from analysis.embeddings import Embedder
from bot.circle import Circle
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.conversation._writing.chores import warm_up
from bot.rooms.base import Person
from bot.services import open_services

PERSON = Person("benchmark:sam", "Sam", moderator=True)


class SilentRoom:
    id = name = "benchmark"
    command_prefix = "/"
    direct = True

    def __init__(self):
        self.first_token_at = self.first_post_at = None

    @asynccontextmanager
    async def composing(self, persona):
        def show(draft):
            self.first_token_at = self.first_token_at or time.perf_counter()

        yield show

    def heard(self, message):
        pass

    async def post(self, persona, message, **_):
        self.first_post_at = self.first_post_at or time.perf_counter()
        print(f"  {persona.name}: {message.text}", file=sys.stderr, flush=True)
        return []

    async def notify(self, notice, **_):
        pass


@asynccontextmanager
async def running(folder, model, *, voices=None, room=None, seed=0, **options):
    """A coordinator on a store of its own. `model` is the config's section of that name."""
    settings = {
        "model": {"deadline_seconds": 1800, **model},
        "voices": voices or {},
        "room": room or {},
        "forces": {"seed": seed},
    }
    config = Config.model_validate({"data_dir": folder, **settings})
    cast = assemble_cast(config.cast)
    embedder = Embedder(config.embedding.model, folder.parent / "cache")
    async with open_services(config, cast, embedder) as services, Circle(services) as circle:
        yield await circle.join(SilentRoom(), **options)


def record_calls(backend):
    """Returns a list that gets each call's prompt and the seconds spent waiting for the server."""
    calls, stream = [], backend.stream

    async def recorded(model, chat, sampling):
        call = {"prompt": "\n".join(message["content"] for message in chat), "seconds": 0.0}
        calls.append(call)
        pieces = stream(model, chat, sampling)
        try:
            while True:
                started = time.perf_counter()
                piece = await anext(pieces, None)
                call["seconds"] += time.perf_counter() - started
                if piece is None:
                    return
                yield piece
        finally:
            await pieces.aclose()

    backend.stream = recorded
    return calls


def new_characters(prompts):
    """What a server that keeps the last prompt has to read."""
    total, last = 0, ""
    for prompt in prompts:
        shared = next((i for i, (a, b) in enumerate(zip(last, prompt, strict=False)) if a != b), None)
        total += len(prompt) - (min(len(last), len(prompt)) if shared is None else shared)
        last = prompt
    return total


async def dialogue(folder, model, provocation, turns, seed, *, voices=None):
    async with running(folder, model, voices=voices, seed=seed, paced=False, exact_turns=turns) as room:
        store = room.services.store
        await warm_up(room.services, None)  # As a running circle has, long before anyone asks.
        calls = record_calls(room.services.models.main.backend)
        started, processor = time.perf_counter(), time.process_time()
        await room.provoke(PERSON, provocation)
        await room.conductor.rested()
        seconds, processor = time.perf_counter() - started, time.process_time() - processor
        said = []
        for turn in [message async for message in store.messages.stream() if message.kind == "persona"]:
            made = await store.generations.get(turn.id)
            said.append({"speaker": turn.speaker, "text": turn.text, "attempts": made.attempts, **made.why})
        debate = getattr(room.state.dialogue, "debate", None)
    return {
        "provocation": provocation,
        "answers": [answer.text for answer in debate.answers] if debate else [],
        "turns": said,
        "seconds": seconds,
        "first_turn_seconds": room.room.first_post_at - started,
        "model_seconds": sum(call["seconds"] for call in calls),
        "processor_seconds": processor,
        "calls": len(calls),
        "new_characters": new_characters(call["prompt"] for call in calls),
    }


if __name__ == "__main__":
    print(json.dumps(asyncio.run(dialogue(Path(sys.argv[1]), **json.loads(sys.argv[2])))))
