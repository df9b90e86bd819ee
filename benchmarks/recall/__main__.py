"""python -m benchmarks.recall [--set tuning] [--misses]

The chats and the questions are model-written and model-labelled. Every line is stored, as it is in a room
whose dialogue stays open.
"""

import argparse
import asyncio
import json
import tempfile
from datetime import datetime
from pathlib import Path

from benchmarks.analysis_cache import MPNET, RememberingEmbedder
from bot.conversation.write.recall import recall
from bot.text.addressing import without_call
from storage import Message, RoomRecord, Store

PERSONAS = ("Elowen", "Orin", "Nyra", "Ilya", "Sefi", "Tala", "Luma")


def said(speaker, text, time, **details):
    kind, author = ("persona", None) if speaker in PERSONAS else ("human", speaker)
    return Message("room", None, kind, speaker, text, datetime.fromisoformat(time), author=author, **details)


async def measure(chat, folder, show_misses):
    embedder, lines, questions = RememberingEmbedder(MPNET), chat["lines"], chat["questions"]
    vectors = embedder.embed([without_call(each["text"]) for each in (*lines, *questions)])
    async with Store.open(folder) as store:
        await store.rooms.save(RoomRecord("room", "room"))
        ids = {}
        async with store.transaction():
            for line, vector in zip(lines, vectors, strict=False):
                ids[line["id"]] = (
                    await store.messages.add(said(line["speaker"], line["text"], line["time"]))
                ).id
                await store.messages.set_embedding(ids[line["id"]], MPNET, vector)
        right = recalled = 0
        for each, vector in zip(questions, vectors[len(lines) :], strict=True):
            question = said(each["speaker"], each["text"], chat["now"], id=len(lines) + 1)
            found = await recall(store, MPNET, question, vector, ())
            recalled += len(found)
            if any(turn.id == ids[answer] for turn in found for answer in each["answers"]):
                right += 1
            elif show_misses:
                print(each["text"], *(f"\n    {turn.speaker}: {turn.text[:90]}" for turn in found))
    count = len(questions)
    print(
        f"The right line is recalled for {right} of {count} ({right / count:.0%}), among "
        f"{recalled / count:.1f} lines."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", default="held_out", choices=("tuning", "held_out"))
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    chat = json.loads((Path(__file__).parent / f"{options.set}.json").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(chat, Path(folder), options.misses))
