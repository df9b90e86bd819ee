"""Writes a long history straight into a store, since talking it through would take hours."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np

from storage import Store
from storage.records import timestamp
from storage.store import FILE_NAME
from tests.support.stand_ins import Prose

NAMES = ("Elowen", "Orin", "Nyra", "Ilya", "Sefi", "Tala", "Luma")
DIFFERENT = 5003  # Texts and vectors, used in rotation.
BEGINNING = datetime(2024, 3, 3, tzinfo=UTC)


async def fill(data_dir, turns, rooms, embedder, *, each=20, vectors=True, apart=timedelta(seconds=1)):
    """Closed dialogues of `each` turns, in `rooms` by rotation. Every fifth is a person's."""
    async with Store.open(data_dir):
        pass
    prose, rng = Prose(1), np.random.default_rng(0)
    texts = [prose.turn() for _ in range(DIFFERENT)]
    # Scattered round some real embeddings, so that a search has near misses to tell apart.
    centres = embedder.embed(texts[:20])
    table = centres[np.arange(DIFFERENT) % 20] + rng.normal(0, 0.02, (DIFFERENT, centres.shape[1]))
    table = (table / np.linalg.norm(table, axis=1, keepdims=True)).astype("<f4")

    def at(turn):
        return timestamp(BEGINNING + turn * apart)

    def message(turn):
        dialogue, human = turn // each, turn % 5 == 0
        who = ("human", "Ada", "test:ada") if human else ("persona", NAMES[turn % 7], None)
        where = (turn + 1, rooms[dialogue % len(rooms)], dialogue + 1, turn % each + 1)
        return (*where, *who, texts[turn % DIFFERENT], at(turn))

    with closing(sqlite3.connect(data_dir / FILE_NAME)) as database, database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000")
        database.execute(
            "INSERT INTO rooms (id, name) SELECT value, value FROM json_each(?)", [json.dumps(rooms)]
        )
        database.executemany(
            "INSERT INTO dialogues (id, room, seed, started_at, ended_at) VALUES (?, ?, 0, ?, ?)",
            (
                (number + 1, rooms[number % len(rooms)], at(first), at(first + each))
                for number, first in enumerate(range(0, turns, each))
            ),
        )
        database.executemany(
            "INSERT INTO messages (id, room, dialogue, turn, kind, speaker, author, text, time) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            map(message, range(turns)),
        )
        database.execute(
            "INSERT INTO posts (room, post, message) SELECT room, 'old ' || id, id FROM messages"
        )
        if vectors:
            database.executemany(
                "INSERT INTO embeddings VALUES (?, ?, ?)",
                ((turn + 1, embedder.name, table[turn % DIFFERENT].tobytes()) for turn in range(turns)),
            )
