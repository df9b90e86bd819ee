"""Erasure, proved by searching every byte of the data directory."""

import asyncio
import json
import os
import random
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from bot.config.council import CouncilSettings
from bot.council import saved
from bot.jobs.upkeep import Upkeep
from bot.reports.files import write_files
from storage import Generation, Message, Note, RoomRecord, Store
from storage.database import MIGRATIONS, Database
from storage.erasure import sweeps
from storage.erasure.files import delete_older
from storage.erasure.particulars import particulars, repeats
from storage.exports import export
from storage.logs import FILES, LiveLogs
from storage.prompts import Lines, NoteText, Prompt
from tests.privacy.conftest import holders
from tests.support.harness import BEN, Person

ZED = Person("test:4711zed", "Zebedee")
SECRET = "@Orin my neighbour Quillfeather hides a xylophone in the attic. Is that odd?"
WORDS = ("quillfeather", "xylophone")
NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
LOGS = {"full": True, "chat": True, "csv": True}


async def save_digest(harness, room):
    """As `circle digest` does. Drawing is slow, so one test does it in earnest."""
    today, record = harness.clock().date(), room.coordinator.state.record
    notice, digest = await harness.services.reports.digest_with_contents(record, today, today, UTC)
    data = {"room": room.id, "date": str(today)} | digest.to_json()
    write_files(harness.config.data_dir / "digests", f"{room.id}-{today}", notice, data, set())


@pytest.mark.parametrize("how", ["forget", "delete", "edit", "retention"])
async def test_the_words_are_nowhere_afterwards(harness, model, how):
    await harness.start(logs=LOGS, room={"follow_up_turns": 0}, voices={"journals": True})
    room, data = await harness.room(), harness.config.data_dir
    model.say("Zebedee, a Xylophone that far up makes me wonder. What does old Quillfeather fear?")
    post = await room.say(SECRET, ZED)
    model.say("I keep thinking about the xylophones and about drums.")
    exported = (await room.command("/export full")).attachments[0]
    (data / "files").mkdir()
    (data / "files" / exported.name).write_bytes(exported.content)
    if how == "forget":
        await save_digest(harness, room)
    await room.coordinator.end()
    await room.rested()
    harness.clock.advance(days=10)
    model.say("Sweet things travel well, like that xylophone. Which ones do you mean?")
    await room.say("@Orin who sells marzipan?", BEN)
    assert "xylophones" in model.prompts[-1]  # From the journal.
    found = holders(data, *WORDS)
    assert found >= {"logs/full.log", "logs/chat.log", "logs/turns.csv", f"files/{exported.name}"}
    assert any(name.startswith("circle.db") for name in found)
    assert any(name.startswith("digests/") for name in found) == (how == "forget")

    match how:
        case "forget":
            await room.command("/forget", ZED)
        case "delete":
            await room.coordinator.deleted([post])
        case "edit":
            await room.coordinator.edited(post, "@Orin never mind")
        case "retention":
            await harness.start(privacy={"retention_days": 7})
            await Upkeep(harness.circle).do_due()

    assert holders(data, *WORDS, *([] if how == "edit" else [ZED.name, ZED.id])) == set()
    assert not list(data.glob("digests/*"))
    assert holders(data, "marzipan") >= {"logs/full.log", "logs/chat.log", "logs/turns.csv"}
    assert await harness.stored("persona") == []


class Talk:
    """Writes straight to the store."""

    def __init__(self, store):
        self.store, self.dialogue = store, None

    async def begin(self, time=NOW):
        await self.store.rooms.save(RoomRecord("r", "r"))
        if self.dialogue:
            await self.store.dialogues.end(self.dialogue, time)
        self.dialogue, self.time = (await self.store.dialogues.start("r", 0, time)).id, time
        return self

    async def person(self, text, name="Ada"):
        message = Message("r", self.dialogue, "human", name, text, self.time, author=name)
        return await self.store.messages.add(message)

    async def persona(self, text, *prompt, raw=None, answering=None):
        """Unless it is given a prompt, it was shown the dialogue so far."""
        prompt = prompt or [Lines(await self.store.messages.turns(self.dialogue), 400)]
        turn = Message(
            "r", self.dialogue, "persona", "Orin", text, self.time, reply_to=answering and answering.id
        )
        turn = await self.store.messages.add(turn)
        generation = Generation(raw or text, "ollama", "m", {}, 1, 1, 0, 1, {}, {})
        await self.store.generations.add(turn.id, generation, Prompt(["Rules."], prompt))
        return turn

    async def text(self, message):
        found = await self.store.messages.get(message.id)
        return found and found.text


@pytest.fixture
async def talk(store):
    return await Talk(store).begin()


async def test_a_turn_goes_whole_if_it_answered_or_repeats_what_only_they_brought_in(talk, store):
    await talk.person("Tell me about rivers.", "Ben")
    asked = await talk.person("Orin, rivers remind me of Lisbon, and of my harpsichord.")
    answer = await talk.persona("They do that.", answering=asked)
    in_its_raw_reply = await talk.persona("Well.", raw="A harpsichord! Well.")
    on_rivers = await talk.persona("Rivers flow.")
    unshown = await talk.persona("I like a harpsichord.", "Say something.")
    own = await talk.person("I love Lisbon.", "Ben")
    on_lisbon = await talk.persona("Lisbon has trams.")
    await store.people.erase([asked.id])
    kept = [on_rivers, unshown, own, on_lisbon]
    assert [await talk.text(each) for each in (answer, in_its_raw_reply)] == [None, None]
    assert [await talk.text(each) for each in kept] == [each.text for each in kept]


async def test_mending_a_typo_costs_the_answers_nothing(talk, store):
    asked = await talk.person("Do rivres deserve legal standing?")
    answer = await talk.persona("Rivers deserve standing, Ada.", answering=asked)
    await store.people.edit(asked.id, "Do rivers deserve legal standing?")
    assert await talk.text(answer) == answer.text


async def test_recalled_words_are_followed_from_dialogue_to_dialogue(talk, store):
    told = await talk.person("My dog is called Biscuit.")
    await talk.begin()
    recalled = await talk.persona("It was Biscuit.", Lines([told], 400))
    await talk.begin()
    again = await talk.persona("I said Biscuit.", Lines([recalled], 400))
    await talk.begin()
    unrelated = await talk.persona("Have a biscuit.")
    await store.people.erase([told.id])
    texts = [await talk.text(each) for each in (recalled, again, unrelated)]
    assert texts == [None, None, "Have a biscuit."]


@pytest.mark.parametrize("first", ["a typo", "another's message", "the echo", "the next echo"])
async def test_an_earlier_erasure_does_not_hide_where_the_words_went(talk, store, tmp_path, first):
    other = await talk.person("Good mornign.", "Ben")
    told = await talk.person("My dog is called Biscuit.")
    echo = await talk.persona("Biscuit!")
    entry = await store.notes.add(Note(talk.dialogue, echo.id, "I think of Biscuit.", NOW, "Orin"))
    await talk.begin()
    next_echo = await talk.persona(
        "Biscuit again.", Lines([echo], 400) if "echo" in first else NoteText(entry)
    )
    last = await talk.persona("Yes, Biscuit.")
    if first == "a typo":
        await store.people.edit(other.id, "Good morning.")
    else:
        await store.people.erase([{"the echo": echo, "the next echo": next_echo}.get(first, other).id])
    assert await talk.text(last) == last.text
    await store.people.erase([told.id])
    assert holders(tmp_path / "data", "biscuit") == set()


@pytest.mark.parametrize("name", ["Jo", "jo"])
async def test_a_short_name_goes_too(talk, store, name):
    asked = await talk.person("Is it so?", name)
    answer = await talk.persona("It is, Jo. Is it not?")
    await store.people.erase([asked.id])
    assert await talk.text(answer) is None


async def test_a_council_takes_its_own_folder_and_no_other(talk, store, tmp_path):
    def folder(task, time, name=None):
        path = tmp_path / "data" / "councils" / (name or saved.folder_name(time, CouncilSettings(), "m"))
        saved.write(saved.make_folder(path) / saved.REPORT, {"task": task, "final_response": "Why not?"})
        return path

    tasks = ["Why?", "🎂", "Should we move the whole office to a new town?"]
    times = [NOW + timedelta(minutes=number) for number in range(len(tasks))]
    gone = [*map(folder, tasks, times), folder("Why?", NOW, "own-name")]
    kept = [
        folder("Tea or coffee?", NOW - timedelta(days=1)),
        folder(tasks[2], NOW + timedelta(days=1)),
        folder("Should we move the whole office to a boat?", NOW, "other-name"),
    ]
    for task, time in zip(tasks, times, strict=True):
        message = await store.messages.add(Message("r", None, "material", "Ada", task, time, author="Ada"))
        await store.people.erase([message.id])
    assert [path for path in gone + kept if path.exists()] == kept


async def test_rotated_logs_go_unless_they_are_older_than_the_words(talk, store, tmp_path):
    (logs := tmp_path / "data" / "logs").mkdir()
    ages = {"chat.log.1": 0, "full.log-20260310.gz": 0, "turns.1.csv": 0, "chat.log.2": 2, "mine.1.txt": 0}
    for name, days in ages.items():
        (logs / name).touch()
        os.utime(logs / name, ((NOW - timedelta(days)).timestamp(),) * 2)
    await store.people.erase([(await talk.person(SECRET)).id])
    assert {path.name for path in logs.iterdir()} == {"chat.log.2", "mine.1.txt"}
    delete_older(tmp_path / "data", NOW + timedelta(1))
    assert {path.name for path in logs.iterdir()} == {"mine.1.txt"}


@pytest.mark.parametrize(
    ("said", "repeated", "is_repeated"),
    [
        ("call 555-0142 or ada_king@example.org", "Try 555 0142!", True),
        ("I do not want to be here", "You said: I do not want to be here.", True),
        ("Я живу в Твери", "ТВЕРИ? Хорошо.", True),
        ("私は田中です", "ああ、田中さん", True),
        ("김민수", "네, 김민수는 누구죠?", True),
        ("முருகன்", "ஓ முருகன்!", True),
        ("what is it?", "It is what it is.", False),
    ],
)
def test_what_counts_as_repeating(said, repeated, is_repeated):
    assert repeats(repeated, particulars(said)) == is_repeated


async def test_saved_files_go_if_they_were_made_from_the_words_and_stay_if_not(talk, store, tmp_path):
    data = tmp_path / "data"
    said = await talk.person("Où est le trésor caché?")
    task = await store.messages.add(
        Message("r", None, "material", "Ada", "Plan my wedding", NOW, author="Ada")
    )
    gone = {
        "digests/r-2026-03-10.json": '{\n "room": "r",\n "topic": "tr\\u00e9sor"}',
        "digests/r-2026-03-10.png": "",
        "digests/r-week-to-2026-03-15.md": "trésor",
        "digests/r-2026-04-01.json": json.dumps({"room": "r", "recalled": [said.id]}, indent=1),
        "files/dialogue-1.png": "",
        "councils/one/mca_report.json": '{"task": "Plan my wedding"}',
        "councils/one/tree.png": "",
    }
    kept = {
        "digests/other-2026-03-10.json": '{\n "room": "other",\n "topic": "tr\\u00e9sor"}',
        "digests/r-2026-02-01.md": "trésor",
        "digests/r-2026-04-02.json": json.dumps({"room": "r", "recalled": [99]}, indent=1),
        "files/dialogue-12.md": "Something else",
        "councils/two/report.md": "Plan a picnic",
        "mine.txt": "Où est le trésor caché?",
    }
    for name, text in (gone | kept).items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text(text, encoding="utf-8")
    await store.people.erase([said.id, task.id])
    assert {name for name in gone | kept if (data / name).exists()} == set(kept)


async def test_no_copy_stays_in_the_stores_pages(talk, store, tmp_path):
    """SQLite's `secure_delete` alone leaves some, where it has moved rows between pages."""

    def left():
        content = b"".join(path.read_bytes() for path in (tmp_path / "data").glob("circle.db*"))
        return {int(number) for number in re.findall(rb"zq(\d+)zq", content)} - set(live)

    rng, live = random.Random(0), []
    with closing(sqlite3.connect(store.database.path)) as direct, direct:
        direct.execute("PRAGMA secure_delete = ON")
        for number in range(1, 8000):
            row = number, f"zq{number}zq " * rng.randint(1, 50), NOW.isoformat()
            direct.execute(
                "INSERT INTO messages (id, room, kind, speaker, text, time) "
                "VALUES (?, 'r', 'human', 'A', ?, ?)",
                row,
            )
            live.append(number)
            if rng.random() < 0.6:
                changed = (
                    "e" * rng.choice([0, 0, rng.randint(1, 600)]),
                    live.pop(rng.randrange(-min(len(live), 200), 0)),
                )
                direct.execute("UPDATE messages SET text = ? WHERE id = ?", changed)
    await store.people.erase([live.pop()])
    assert left() == set()


async def test_what_a_reader_or_a_crash_held_up_is_finished_later(harness):
    await harness.start(logs=LOGS)
    talk, data = await Talk(harness.store).begin(), harness.config.data_dir
    await harness.services.logs.append(said := await talk.person(SECRET))
    with closing(sqlite3.connect(data / "circle.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM messages").fetchall()
        await harness.store.people.erase([said.id])  # And no rewriting of the logs, as after a crash.
    assert {"circle.db-wal", "logs/chat.log"} <= holders(data, *WORDS)
    await Upkeep(harness.circle).do_due()
    assert holders(data, *WORDS) == set()


async def test_a_large_store_is_compacted_once_a_day(harness, monkeypatch):
    monkeypatch.setattr(sweeps, "SMALL_STORE_BYTES", 0)
    await harness.start()
    people, upkeep = harness.store.people, Upkeep(harness.circle)
    await people.erase([(await (await Talk(harness.store).begin()).person(SECRET)).id])
    await upkeep.do_due()
    assert await people.sweeps.due("pages")
    harness.clock.advance(hours=25)
    await upkeep.do_due()
    assert not await people.sweeps.due("pages")


@pytest.mark.parametrize("format", ["full", "chat", "csv"])
async def test_a_log_equals_the_export_whatever_happens_to_it(talk, store, tmp_path, format):
    logs, rng, said = LiveLogs(store, tmp_path, [format]), random.Random(1), []
    path = tmp_path / FILES[format]

    async def converse():
        said.append(await talk.person(f"wörd{len(said)}"))
        await logs.append(said[-1])
        await logs.append(await talk.persona(f"So, {said[-1].text}?", Lines(said[-3:], 400)))

    for step in range(12):
        await converse()
        await converse()
        if step == 4:
            logs = LiveLogs(store, tmp_path, [format])  # A restart.
        if step == 8:
            path.write_text("")  # Rotated.
        changed = said.pop(rng.randrange(-2, 0) if step % 3 else 0)
        await (store.people.erase([changed.id]) if step % 2 else store.people.edit(changed.id, "other"))
        await asyncio.gather(logs.rewrite(), converse())
        whole = [each async for each in export(store, store.messages.stream(), format)]
        assert path.read_bytes().decode() == "".join(whole)


async def test_a_log_that_cannot_be_rewritten_is_deleted(talk, store, tmp_path):
    logs = LiveLogs(store, tmp_path / "data" / "logs", ["chat"])
    await logs.append(said := await talk.person(SECRET))
    (tmp_path / "data" / "logs" / "chat.new").mkdir()
    await store.people.erase([said.id])
    await LiveLogs(store, tmp_path / "data" / "logs", []).rewrite()
    assert holders(tmp_path, *WORDS) == set()


async def test_nothing_expires_until_a_limit_is_set_and_then_all_kinds_do(harness):
    await harness.start()
    store, old = harness.store, harness.clock() - timedelta(days=3000)
    talk = await Talk(store).begin(old)
    await talk.person(SECRET)
    await store.councils.start(
        Message("r", None, "material", "Ada", "a xylophone", old, author="a"), {}, {}, in_chat=True
    )
    (stale := harness.config.data_dir / "digests" / "old.md").parent.mkdir()
    stale.write_text("quillfeather")
    os.utime(stale, (old.timestamp(),) * 2)
    await (await talk.begin(harness.clock() - timedelta(days=29, hours=23))).person("marzipan")
    await Upkeep(harness.circle).do_due()
    assert len(await harness.stored()) == 3 and stale.exists()

    await harness.start(privacy={"retention_days": 30})
    async with (upkeep := Upkeep(harness.circle)).scheduled():
        assert holders(harness.config.data_dir, *WORDS) == set()
        assert [message.text for message in await harness.stored()] == ["marzipan"]
        harness.clock.advance(hours=2)
        await upkeep.do_due()
        assert await harness.stored() == []


async def test_a_released_store_is_upgraded_whole_and_learns_what_its_prompts_borrowed(tmp_path):
    async with Database.open(tmp_path / "circle.db", MIGRATIONS[:2]) as database:
        await database.insert("rooms", id="r", name="r")
        texts = ["My dog is Biscuit.", "It was Biscuit.", "Biscuit again."]
        for number, text in enumerate(texts, 1):
            time, kind = NOW.isoformat(), "human" if number == 1 else "persona"
            await database.insert("dialogues", room="r", seed=0, started_at=time, ended_at=time)
            await database.insert(
                "messages", room="r", dialogue=number, kind=kind, speaker="A", text=text, time=time
            )
        await database.insert("notes", dialogue=1, through=1, persona="A", text="Biscuit!", time=time)
        for turn, prompt in ((2, '[[1],[2,["lines",[1],400],["name",2]]]'), (3, '[[1],[["note",1],3]]')):
            await database.write(
                "INSERT INTO generations "
                "VALUES (?, 'Biscuit', '', '', '{}', 1, 1, 0, 0, 1, ?, '', '{}', '{}')",
                *(turn, prompt),
            )
    async with Store.open(tmp_path) as store:
        assert [message.text async for message in store.messages.stream()] == texts
        await store.people.erase([1])
        assert holders(tmp_path, "biscuit") == set()


async def test_a_format_8_store_loses_its_dead_briefs_and_titles_and_links_the_rest(tmp_path):
    thread = "discord:77"
    async with Database.open(tmp_path / "circle.db", MIGRATIONS[:8]) as database:
        await database.insert("rooms", id="discord:1", name="#hall", setup='{"brief": 2}')
        await database.insert("rooms", id=thread, name="#My zorbat", parent="discord:1")
        await database.insert("dialogues", room=thread, seed=0, started_at=NOW.isoformat())
        for source, text, post in (
            ("brief", "An old wumpus", None),
            ("brief", "The standing brief", None),
            (None, "Shall I sell the zorbat?", "77"),
            ("chat", "The title here: My zorbat", "title My zorbat"),
            ("ours", "Asked: Shall I sell the zorbat?", "78"),
        ):
            said = {"kind": "notice" if source else "human", "speaker": "A", "text": text, "source": source}
            message = await database.insert("messages", room=thread, dialogue=1, time=NOW.isoformat(), **said)
            await database.insert("posts", room=thread, post=post or text[:2], message=message)
        await database.insert(
            "notes", dialogue=1, through=3, side=0, text="Sell the zorbat.", time=NOW.isoformat()
        )
    async with Store.open(tmp_path) as store:
        await store.people.erase([3])
        assert [message.text async for message in store.messages.stream()] == ["The standing brief"]
        assert holders(tmp_path, "zorbat", "wumpus") == set()


async def test_peoples_words_that_format_8_kept_as_notices_become_material(tmp_path):
    async with Database.open(tmp_path / "circle.db", MIGRATIONS[:8]) as database:
        await database.insert("rooms", id="r", name="#hall", setup='{"brief": 1}')
        for source, author in (("brief", "a"), ("queued", "a"), ("file", "a"), (None, "a"), (None, None)):
            said = {
                "kind": "notice",
                "speaker": "Circle",
                "text": "Words",
                "source": source,
                "author": author,
            }
            await database.insert("messages", room="r", time=NOW.isoformat(), **said)
    async with Store.open(tmp_path) as store:
        assert [each.kind async for each in store.messages.stream()] == [*["material"] * 4, "notice"]
        assert (await store.rooms.get("r")).setup.brief == 1
