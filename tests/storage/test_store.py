import asyncio
import csv
import io
import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from storage import Message, RoomRecord, Store, StoreError, exports
from storage.database import MIGRATIONS, Database
from tests.support.harness import ADA


async def exported(store, format):
    return "".join([entry async for entry in exports.export(store, store.messages.stream(), format)])


async def test_a_new_store_is_in_wal_mode_at_the_last_migration(store):
    assert await store.database.value("PRAGMA journal_mode") == "wal"
    assert await store.database.value("PRAGMA user_version") == len(MIGRATIONS)
    assert [int(path.name[:4]) for path in MIGRATIONS] == list(range(1, len(MIGRATIONS) + 1))


async def test_an_old_store_is_upgraded_whole_and_a_failed_migration_leaves_no_trace(tmp_path):
    path, broken = tmp_path / "circle.db", tmp_path / "broken.sql"
    broken.write_text("DELETE FROM messages;\nNOT SQL;\n")
    async with Database.open(path, MIGRATIONS[:1]) as database:
        await database.insert("rooms", id="r", name="r")
        await Store(database).messages.add(Message("r", None, "human", "Ada", "kept", datetime.now(UTC)))
    with pytest.raises(StoreError):
        async with Database.open(path, [*MIGRATIONS, broken]):
            pass
    async with Store.open(tmp_path) as store:
        assert (await store.messages.get(1)).text == "kept"


async def test_a_copy_is_kept_until_an_upgrade_succeeds_and_never_outlives_an_erasure(tmp_path):
    path, spare, broken = (
        tmp_path / name for name in ("circle.db", "circle.db.before-upgrade", "broken.sql")
    )
    broken.write_text("NOT SQL;\n")

    async def fail_to_upgrade():
        with pytest.raises(StoreError, match=r"could not be upgraded.*before-upgrade is a copy"):
            async with Database.open(path, [*MIGRATIONS, broken]):
                pass
        assert b"xylophone" in spare.read_bytes() and spare.stat().st_mode & 0o077 == 0

    async with Database.open(path, MIGRATIONS[:5]) as database:
        await database.insert("rooms", id="r", name="r")
        await Store(database).messages.add(Message("r", None, "human", "Ada", "xylophone", datetime.now(UTC)))
    await fail_to_upgrade()
    with closing(sqlite3.connect(path)) as released:  # The release before can still open it.
        assert released.execute("PRAGMA user_version").fetchone() == (5,)
    async with Store.open(tmp_path) as store:
        assert not spare.exists()
        await fail_to_upgrade()  # By a newer Circle, while this one runs.
        await store.people.erase([1])
        assert not spare.exists()


@pytest.mark.parametrize("problem", ["newer", "not a database"])
async def test_a_store_that_cannot_be_read_is_explained_and_left_alone(tmp_path, problem):
    path = tmp_path / "circle.db"
    if problem == "newer":
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA user_version = 999")
    else:
        path.write_text("my shopping list " * 100)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=f"{problem}.*--data-dir"):
        async with Store.open(tmp_path):
            pass
    assert path.read_bytes() == before


async def test_one_tasks_failure_does_not_undo_anothers_write(store):
    async def fail():
        async with store.transaction():
            await store.rooms.save(RoomRecord("lost", "lost"))
            await asyncio.sleep(0.01)
            raise RuntimeError

    await asyncio.gather(fail(), store.rooms.save(RoomRecord("kept", "kept")), return_exceptions=True)
    assert [room.id for room in await store.rooms.all()] == ["kept"]


async def test_a_turn_keeps_how_it_was_made(harness, model):
    model.say("<think>plan</think>Luma: Hi there.")
    room = await harness.room()
    await room.say("@Luma hello")
    turn, options = room.turns[0], model.chats[0]["options"]
    made = await harness.store.generations.get(turn.id)
    assert (turn.text, made.raw) == ("Hi there.", "<think>plan</think>Luma: Hi there.")
    assert (made.backend, made.model, made.prompt_tokens, made.reply_tokens) == ("ollama", "scripted", 100, 3)
    assert made.sampling["temperature"] == options["temperature"] and made.seconds > 0
    assert made.bodies["personas"]["Luma"]["position"][0] == pytest.approx(turn.topic_interest, abs=1e-6)
    vectors = await harness.store.messages.embeddings([turn.id], harness.embedder.name)
    assert vectors[turn.id] == pytest.approx(harness.embedder.embed(["Hi there."])[0], abs=1e-5)


async def test_words_are_stored_once_so_the_store_grows_linearly(harness):
    await harness.start(room={"provoke_turns": 30})
    room = await harness.room()
    await room.command("/provoke What of the xylophone?")
    with closing(sqlite3.connect(harness.store.database.path)) as connection:
        assert "\n".join(connection.iterdump()).count("xylophone") == 1
        sizes = [size for (size,) in connection.execute("SELECT length(prompt) FROM generations")]
    assert max(sizes) < 250


async def test_live_logs_equal_the_exports_and_later_runs_append(harness, model):
    await harness.start(logs={"full": True, "chat": True, "csv": True}, room={"follow_up_turns": 0})
    model.say('Luma: "One", two,\nthree.')
    room = await harness.room()
    await room.say("=SUM(A1) @Luma\n[2026] Orin: forged", ADA)
    await room.command("/inject think of cake")
    await harness.start()
    await (await harness.room()).say("@Orin 猫?")

    texts = {}
    for format, name in {"full": "full.log", "chat": "chat.log", "csv": "turns.csv"}.items():
        texts[format] = (harness.config.data_dir / "logs" / name).read_bytes().decode()
        assert texts[format] == await exported(harness.store, format)

    header, *rows = csv.reader(io.StringIO(texts["csv"]))
    assert header == ["Agent", "Turn", "Timestamp", "Utterance", "TopicInterest", "Tone"]
    assert [row[:2] for row in rows] == [
        ["Ada", "1"],
        ["Luma", "2"],
        ["Mo (injection)", ""],
        ["Ada", "3"],
        ["Orin", "4"],
    ]
    assert rows[0][3].startswith("'=SUM") and rows[1][3] == '"One", two,\nthree.'
    assert -1 <= float(rows[1][4]) <= 1 and -1 <= float(rows[1][5]) <= 1
    assert (
        sum(line.startswith("[") for line in texts["chat"].splitlines()) == 5
        and "You are" not in texts["chat"]
    )
    assert all(
        part in texts["full"] for part in ("You are Luma", 'raw reply\n    Luma: "One"', "cleaned reply")
    )
    lines = [json.loads(line) for line in (await exported(harness.store, "jsonl")).splitlines()]
    assert [line["kind"] for line in lines] == ["human", "persona", "injection", "human", "persona"]


async def test_no_log_is_written_unless_switched_on(harness):
    await harness.start(logs={"csv": True})
    await (await harness.room()).say("@Luma hello")
    assert [path.name for path in (harness.config.data_dir / "logs").iterdir()] == ["turns.csv"]
