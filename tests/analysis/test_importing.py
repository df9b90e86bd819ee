import json
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from storage import Generation, Message, Post, RoomRecord, Store, StoreError, exports
from storage.importing import Line, TranscriptError, read_transcript, save_transcript
from storage.importing.times import read_times
from storage.prompts import Prompt

DATA = Path(__file__).parent / "data"
NINE = datetime(2026, 3, 13, 9, tzinfo=UTC)
CSV = (DATA / "turns.csv").read_bytes().decode()
HEADER = CSV.splitlines()[0]
BEES, FIRST = ("Zoë", "Should we keep bees?"), "Yes, they were here first."
SAMPLES = ["turns.csv", "turns.jsonl", "mase.json", "discord.json", "element.json"]


def file(content, name="talk"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


async def bring(store, path, now=NINE, **options):
    lines, silence = read_transcript(path), timedelta(minutes=30)
    personas = {"Elowen", "elowen", "Luma", "Tala"}.__contains__
    return await save_transcript(
        store, path, lines, is_persona=personas, zone=UTC, now=now, silence=silence, **options
    )


async def contents(store):
    return [(m.speaker, m.text, m.kind, m.dialogue) async for m in store.messages.stream()]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mase.json", [("Elowen", FIRST, "persona", 1), ("Zoë", "No, I am allergic.", "human", 1)]),
        ("element.json", [(*BEES, "human", 1), ("elowen", FIRST, "persona", 1)]),
        (
            "discord.json",
            [
                (*BEES, "human", 1),
                ("Elowen", FIRST, "persona", 1),
                ("Luma", "No, I am allergic.", "human", 2),
            ],
        ),
    ],
)
async def test_other_programs_exports(store, name, expected):
    await bring(store, DATA / name)
    assert await contents(store) == expected
    assert (await store.messages.get(1)).time.replace(microsecond=0) == NINE
    [room] = await store.rooms.all()
    assert not room.enabled and (await store.dialogues.latest(room.id)).ended_at


def test_elements_zip():
    with zipfile.ZipFile("room.zip", "w") as archive:
        archive.write(DATA / "element.json", "matrix - Plots/export.json")
    assert read_transcript(Path("room.zip")) == read_transcript(DATA / "element.json")


@pytest.mark.parametrize("format", ["csv", "chat", "full", "jsonl"])
async def test_our_exports_come_back_and_add_nothing_to_the_store_they_left(store, tmp_path, format):
    texts = ['=1+1, "he" said;\n\n  --- text\n[2026-01-01 00:00:00 UTC, x] Y: z', "'tis 🙂", "ok", "ok"]
    await store.rooms.save(RoomRecord("matrix:!a:b.org", "a"))
    dialogue = await store.dialogues.start("matrix:!a:b.org", 0, NINE)
    for turn, text in enumerate(texts, 1):
        said = Message(
            dialogue.room, dialogue.id, "persona", "Tala", text, NINE, turn, topic_interest=0.5, tone=0
        )
        made = Generation("raw", "b", "m", {}, 1, 1, 1, 1, {}, {})
        await store.generations.add((await store.messages.add(said)).id, made, Prompt(["system"], ["user"]))
    path = file("".join([entry async for entry in exports.export(store, store.messages.stream(), format)]))
    assert (await bring(store, path)).turns == 0
    async with Store.open(tmp_path / "other") as other:
        await bring(other, path)
        assert await contents(other) == await contents(store)


@pytest.mark.parametrize(
    "saved",
    [
        CSV.encode("utf-8-sig"),
        CSV.encode("utf-16"),
        CSV.encode("cp1252"),
        CSV.replace("\r\n", "\r").replace("?,,", "?,NA,NA"),
        f"Our talk,,,,,\r\n\r\n{CSV},,,,,\r\n{HEADER}\r\n",
        "sep=;\nutterance;AGENT;Topic Interest\nShould we keep bees?;Zoë;\n"
        '"Yes, they were ""here"" first.";Elowen;0,25\n"=honey; who buys it?";Tala;-0,5',
    ],
    ids=["BOM", "UTF-16", "Windows-1252", "CR and NA", "title and repeated header", "semicolons"],
)
def test_the_csv_as_spreadsheets_save_it(saved):
    assert [(line.speaker, line.text, line.topic_interest) for line in read_transcript(file(saved))] == [
        (*BEES, None),
        ("Elowen", 'Yes, they were "here" first.', 0.25),
        ("Tala", "=honey; who buys it?", -0.5),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "speaker,text\nSpeaker 1,Message 1\nBo,Yes",
        "Message #,Speaker,Message\n1,Speaker 1,Message 1\n2,Bo,Yes",
        "speaker,text\nSpeaker 1,Message 1\n\ufeffUtterance,Agent\nYes,Bo",
        "speaker,text,kind\nSpeaker 1,Message 1,human\nCircle,Noted.,Notice\nBo,Yes,a reply",
        "Speaker,Text,Tone\nSpeaker 1,Message 1,angry\nBo,Yes,calm",
        "|Speaker|Text|\n|:--|---|\n|Speaker 1|Message 1|\n|Bo|Yes|",
        '{"channel": "a", "messages": [{"speaker": "Speaker 1", "text": "Message 1"}, '
        '{"speaker": "Bo", "text": "Yes"}]}',
    ],
    ids=["like a header", "numbered", "joined", "kinds", "own labels", "Markdown", "not Discord's"],
)
def test_other_peoples_columns_lose_no_turn_and_add_none(content):
    turns = [(line.speaker, line.text) for line in read_transcript(file(content)) if line.is_turn]
    assert turns == [("Speaker 1", "Message 1"), ("Bo", "Yes")]


@pytest.mark.parametrize(("column", "cells"), [("Turn", "0101"), ("Turn", "1212"), ("Dialogue", "7788")])
async def test_a_sheets_dialogues_are_kept_apart_and_whole(store, column, cells):
    await bring(store, file(f"Agent,Utterance,{column}\n" + "".join(f"A,Hi,{cell}\n" for cell in cells)))
    assert [dialogue for *_, dialogue in await contents(store)] == [1, 1, 2, 2]


def test_a_sheets_day_and_time_may_stand_apart():
    path = file("Date,Time (UTC),Agent,Utterance\n2026-03-13,9:00,A,Hi\nNA,NA,B,Ho")
    assert read_times(read_transcript(path), UTC, None) == [NINE, None]


def test_names_that_look_alike_are_one_speaker_and_other_case_is_reported(caplog):
    path = file("Agent,Utterance\nZoë B,a\nZoe\u0308\xa0B,b\nZOË B,c")
    assert [line.speaker for line in read_transcript(path)] == ["Zoë B", "Zoë B", "ZOË B"]
    assert "'Zoë B' and 'ZOË B' count as two speakers" in caplog.text


def test_what_element_could_not_decrypt_is_counted(caplog):
    export = json.loads((DATA / "element.json").read_bytes())
    export["messages"] += [
        {"sender": "@a:b", "type": "m.room.message", "content": {"msgtype": "m.bad.encrypted", "body": "?"}},
        {"sender": "@a:b", "type": "m.room.encrypted", "content": {"ciphertext": "AAAA"}},
        {"sender": "@a:b", "type": "m.room.encrypted", "content": {}},
    ]
    assert len(read_transcript(file(json.dumps(export)))) == len(read_transcript(DATA / "element.json"))
    assert "could not decrypt 2 of" in caplog.text


def test_another_code_page_is_read_and_named(caplog):
    path = file("Agent,Utterance\nИван,Привет всем".encode("cp1251"))
    assert read_transcript(path)[0].text == "Привет всем"
    assert "read as cp1251" in caplog.text and "--encoding" in caplog.text
    with pytest.raises(TranscriptError, match=r"line 2: this is not utf-8.*--encoding"):
        read_transcript(path, "utf-8")
    assert read_transcript(path, "cp1251")[0].text == "Привет всем"


def test_what_no_store_can_hold_is_mended():
    assert read_transcript(file(r'{"speaker": "A", "text": "a\u0000b \ud83d"}'))[0].text == "ab \ufffd"


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-13 10:00",
        "13/03/2026 10:00",
        "3/13/26 10:00 AM",
        "13.03.2026 10:00:00",
        "46094.4166667",
        "1773392400000",
        "20260313100000",
        "202603131000",
        "2026-03-13 11:00 UTC+2",
        "2026-03-13 04:00:00 GMT-05:00",
        "Fri Mar 13 2026 10:00:00 GMT+0100 (Central European Standard Time)",
    ],
)
def test_times_as_they_are_written(written):
    assert read_times([Line(1, "A", "", time=written)], ZoneInfo("Europe/Paris"), None) == [NINE]


async def test_a_date_that_reads_two_ways_is_not_guessed(store):
    path = file("Agent,Timestamp,Utterance\nA,03/04/2026 10:00,Hello")
    with pytest.raises(TranscriptError, match=r"line 2.*03/04/2026.*--dates"):
        await bring(store, path)
    assert (await bring(store, path, dates="day-first")).first.month == 4


GOOD = '{"speaker": "A", "text": "Hello", "time": "2026-03-13T09:00:00Z"}\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD + '{"speaker": "B", "text": "cut' + "\n" + GOOD, "line 2: this is not valid JSON"),
        (GOOD + '{"speaker": "B"\n' + GOOD, "line 2: this is not valid JSON"),
        (GOOD + '\n{"speaker": "B"}', 'line 3: "text" is missing'),
        (GOOD + '{"speaker": null, "text": "x"}', 'line 2: "speaker" is missing'),
        (GOOD + "7", "line 2: expected an object"),
        (GOOD + GOOD.replace('"time"', '"kind"'), 'line 2: "kind" should be'),
        (GOOD + GOOD.replace("2026-03-13T09:00:00Z", "10:30"), "line 2: '10:30' is not a date"),
        ('{"turns": [\n{"agent_name": "A", "content": "x"},\n{"agent_name": "B"}]}', 'line 3: "content"'),
        ('{"guild": {},\n"messages": [\n{"content": "x"}]}', "line 3: this message lacks"),
        ('{"room_name": "x",\n"messages": [\n7]}', "line 3: this event lacks"),
        (CSV + 'B,4,,"never closed\r\n', "line 5: a quotation mark"),
        (CSV + "B,4,,one, two, three, four,,\r\n", "line 5: this row has more cells"),
        (CSV + "Total,,,,-0.25,0.6\r\n", "line 5: this row lacks"),
        (CSV + "B,4\r\n", "line 5: this row lacks its Agent or Utterance"),
        (CSV + "B,4,,one, two,\r\n", "line 5: TopicInterest should be a number"),
        (GOOD.replace("A", "Zoë").encode() + b"\xff", "line 2: this is not utf-8 text"),
        ("Dear diary", "line 1: this is no transcript"),
        ("[" * 100_000, "nested too deeply"),
        (b"PK\x03\x04", "is a zip that cannot be opened"),
        (HEADER, "holds no turns"),
        ("", "holds no turns"),
    ],
    ids=lambda value: str(value)[-30:],
)
async def test_a_broken_file_is_named_with_its_line_and_nothing_is_imported(store, content, message):
    with pytest.raises(TranscriptError, match=f"^broken.txt.*{message}"):
        await bring(store, file(content, "broken.txt"))
    assert not await contents(store) and not await store.rooms.all()


async def test_a_store_that_fills_up_keeps_nothing_of_the_file(store):
    await store.database.rows(
        f"PRAGMA max_page_count = {await store.database.value('PRAGMA page_count') + 2}"
    )
    with pytest.raises(StoreError, match="disk space"):
        await bring(store, file(GOOD.replace("Hello", "Hello " * 500) * 50))
    assert not await store.rooms.all()


@pytest.mark.parametrize("name", SAMPLES)
async def test_importing_again_adds_nothing_even_renamed_or_after_erasure(store, name):
    first = await bring(store, DATA / name)
    await store.people.erase([1])
    before = await contents(store)
    again = await bring(store, file((DATA / name).read_bytes()), now=NINE + timedelta(1))
    assert (again.turns, again.known) == (0, first.turns + first.injections)
    assert await contents(store) == before and len(await store.rooms.all()) == 1


async def test_a_grown_file_adds_its_new_turns_and_two_files_may_open_alike(store):
    await bring(store, DATA / "turns.csv")
    assert (await bring(store, file(CSV + "Zoë,4,2026-03-13T09:03:00Z,Me.,,"))).turns == 1
    for reply in ("Yes", "No"):
        lines = [json.dumps({"speaker": "A", "text": text}) for text in ("Well?", reply)]
        assert (await bring(store, file("\n".join(lines)))).turns == 2


async def test_platform_exports_respect_opt_outs_forgetting_and_what_was_heard_live(store):
    await store.people.set_opted_out("discord:9", True)
    await store.rooms.save(RoomRecord("discord:2", "plots"))
    live = await store.messages.add(Message("discord:2", None, "persona", "Elowen", FIRST, NINE))
    await store.messages.mark_posted(live, [Post("12")])
    result = await bring(store, DATA / "discord.json")
    assert (result.turns, result.known, result.opted_out) == (1, 1, 1)
    assert await store.people.messages_by("discord:7") == {"import:discord:2": [2]}
    assert await store.messages.links([2]) == {2: "https://discord.com/channels/1/2/11"}
