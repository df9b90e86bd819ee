"""Makes the sample digest of docs/digest.md: written dialogues, moved by the real force model.

python -m benchmarks.analysis_sample docs/images/digest.png
"""

import asyncio
import sys
import tempfile
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from benchmarks.analysis_cache import MPNET, RememberingEmbedder
from benchmarks.basins import corpus
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.forces import ForceModel, build_space
from bot.reports import Reports
from storage import Generation, Message, Post, RoomRecord, Store
from storage.prompts import Prompt

DAY = date(2026, 3, 3)
ROOM = RoomRecord("discord:2", "#agora")


def written(setting, basin):
    examples = corpus.tuning() + corpus.held_out()
    return next(e.turns for e in examples if e.setting == setting and basin in e.basin)


async def play(store, forces, embedder, start, question, *parts):
    """A part is a list of turns, or the text of an injection. No model writes, so no tokens are counted."""
    rng, dialogue = np.random.default_rng(0), await store.dialogues.start(ROOM.id, 0, start)
    script = [("human", "Robin", question)]
    for part in parts:
        script += (
            [("injection", "Robin", part)]
            if isinstance(part, str)
            else [("persona", t.speaker, t.text) for t in part]
        )
    bodies, heard, turn = forces.start(rng), (), 0
    for minute, (kind, speaker, text) in enumerate(script):
        turn += kind != "injection"
        moment, number = start + timedelta(minutes=minute), None if kind == "injection" else turn
        message = await store.messages.add(Message(ROOM.id, dialogue.id, kind, speaker, text, moment, number))
        await store.messages.mark_posted(
            message, [Post(str(message.id), f"https://discord.com/channels/1/2/{message.id}")]
        )
        if kind == "persona":
            bodies = forces.decide(bodies, heard, [speaker], rng).bodies
            described = zip(forces.describe(bodies).items(), bodies.position.tolist(), strict=True)
            personas = {name: body | {"position": position} for (name, body), position in described}
            made = Generation(text, "", "", {}, None, None, 0, 1, {"personas": personas}, {})
            await store.generations.add(message.id, made, Prompt([], []))
        heard = forces.hear(heard, bodies, embedder.embed([text])[0], speaker if kind == "persona" else None)
    await store.dialogues.end(dialogue.id, moment)


async def sample(folder):
    config, embedder = Config(), RememberingEmbedder(MPNET)
    cast = assemble_cast(config.cast)
    forces = ForceModel(cast, config.forces, build_space(cast, config.forces, embedder.embed, embedder.name))
    morning = datetime.combine(DAY, time(9, 30), UTC)
    async with Store.open(folder) as store:
        await store.rooms.save(ROOM)
        for start, *script in (
            (morning - timedelta(2), "Can a machine suffer?", written("persona-machines", "Inquiry")),
            (morning, "What is school for?", written("persona-school", "Mimicry")),
            (
                morning + timedelta(hours=9),
                "Should anyone be allowed to inherit a fortune?",
                written("persona-money", "Conflict"),
                "Leave the tax rates. What did having no money feel like in your family?",
                written("persona-money", "Resonance"),
            ),
        ):
            await play(store, forces, embedder, start, *script)
        return await Reports(store, cast, embedder).digest(ROOM, DAY, DAY, ZoneInfo("UTC"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        notice = asyncio.run(sample(Path(scratch)))
    Path(sys.argv[1]).write_bytes(notice.attachments[0].content)
    print(notice.text, notice.attachments[1].content.decode(), sep="\n\n")
