"""The exports of DiscordChatExporter, Element, MASE and SillyTavern, with what real ones hold."""

import json
from datetime import UTC, datetime

import pytest

from storage.importing import TranscriptError, read_transcript
from storage.importing.times import read_times
from tests.analysis.test_importing import NINE, bring, file
from tests.cast.samples import zipped

OURS = {"org.matrix.msc1767.automated": True}


def read(content):
    lines = read_transcript(file(content if isinstance(content, str | bytes) else json.dumps(content)))
    return [(line.speaker, line.text, line.kind) for line in lines]


def speakers(content):
    return [speaker for speaker, _, _ in read(content)]


def sheet(*rows):
    header = "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    row = '"{}","{}","2026-03-13T10:00:00.0000000+01:00","{}","{}",""\n'
    return header + "".join(row.format(*each, "") for each in rows)


def channel(*messages):
    return {"guild": {"id": "1"}, "channel": {"id": "2"}, "messages": list(messages)}


def message(id, name, nickname=None, *, bot=False, content="Hi", **more):
    return {"content": content, "author": {"id": id, "name": name, "nickname": nickname, "isBot": bot}} | more


def room(*events):
    return {"room_name": "r", "messages": [each | {"event_id": f"${n}"} for n, each in enumerate(events)]}


def event(sender, body="Hi", content=None, **more):
    content = {"msgtype": "m.text", "body": body} | (content or {})
    return {"type": "m.room.message", "sender": sender, "content": content} | more


def joined(user, name):
    return {"type": "m.room.member", "sender": user, "state_key": user, "content": {"displayname": name}}


async def test_pictures_embeds_and_joins_in_a_discord_csv_are_no_turns(store, caplog):
    content = sheet(
        (1, "petra", "Joined the server."),
        (1, "petra", "'- a ferry"),
        (2, "osk", "", "https://example.org/a.png"),
        (3, "Quill#4410", ""),
        (4, "Circle#0042", "Paused."),
        (5, "Luma#0000", "Why?"),
    )
    result = await bring(store, file(content))
    stored = [(m.speaker, m.text, m.kind, m.time) async for m in store.messages.stream()]
    assert stored == [("petra", "'- a ferry", "human", NINE), ("Luma", "Why?", "persona", NINE)]
    assert "no text were left out: 1." in caplog.text
    assert await store.people.messages_by("discord:1") == {result.rooms[0]: [1]}


def test_a_discord_csv_tells_people_apart_by_their_ids_unless_a_spreadsheet_rounded_those(caplog):
    rows = [(1, "sam", "a"), (2, "sam", "b"), (9, "Cog", "c"), (9, "Bramble", "d"), ("1.0", "sam", "e")]
    assert speakers(sheet(*rows)) == ["sam", "sam 2", "Cog", "Bramble", "sam"]
    lines = read_transcript(file(sheet(("1,2E+17", "ada", "a"), ("1,2E+17", "bo", "b"))))
    assert [(line.speaker, line.author) for line in lines] == [("ada", None), ("bo", None)]
    assert "rounded the AuthorID of 2 rows" in caplog.text


def test_an_old_discord_csv_is_read():
    old = 'Author;Date;Content;Attachments;\n"a#1234";"13-Mar-26 09:00 AM";"Hi";"";\n"b#1";"";"";"a.png";\n'
    [line] = read_transcript(file(old))
    assert (line.speaker, read_times([line], UTC, None)) == ("a#1234", [NINE])


def test_a_bot_may_speak_in_embeds_and_a_link_preview_is_nobodys_words(caplog):
    answer = {"title": "Bridges", "description": "They hum.", "fields": [{"name": "Cause", "value": "Wind"}]}
    preview = {"url": "https://example.org", "description": "Buy now"}
    export = channel(
        message("1", "petra", content="See this", embeds=[preview]),
        message("1", "petra", content="", embeds=[preview]),
        message("9", "Quill", bot=True, content="", embeds=[answer]),
        message("9", "Quill", bot=True, content="@petra", embeds=[{"description": "Yes."}]),
        message("9", "Quill", bot=True, content="At https://example.org", embeds=[preview]),
        message("9", "Quill", bot=True, content="Pong", type="20", interaction={"name": "ping"}),
    )
    assert read(export) == [
        ("petra", "See this", "human"),
        ("Quill", "Bridges\nThey hum.\nCause: Wind", "persona"),
        ("Quill", "@petra\nYes.", "persona"),
        ("Quill", "At https://example.org", "persona"),
        ("Quill", "Pong", "notice"),
    ]
    assert "slash command are not known to be turns, so 1 were left out" in caplog.text


@pytest.mark.parametrize(
    ("authors", "expected"),
    [
        ("1 north Sam, 2 samira Sam, 1 north Sam", "Sam, Sam (samira), Sam"),
        ("1 north Sam, 2 samira sam, 1 north Samuel", "Sam, sam (samira), Sam"),
        ("1 Sam Sam, 2 Sam Sam, 3 Sam Sam", "Sam, Sam 2, Sam 3"),
        ("b5 Bramble Bramble, b5 Cog Bramble, b5 Bramble Bramble", "Bramble, Cog, Bramble"),
        ("b5 Luma Luma, b6 Luma Luma", "Luma, Luma"),
        ("b5 one Quill, b6 other Quill", "Quill, Quill (other)"),
        ("1 lu Luma, b5 Luma Luma", "Luma (lu), Luma"),
    ],
    ids=["nickname", "case", "username", "shared webhook", "new webhook", "two bots", "a persona's name"],
)
def test_each_speaker_on_discord_has_one_name_of_their_own(authors, expected):
    messages = [message(*each.split(), bot=each[0] == "b") for each in authors.split(", ")]
    assert speakers(channel(*messages)) == expected.split(", ")


def test_each_speaker_on_matrix_has_one_name_of_their_own():
    export = room(
        *(joined(user, "Jo") for user in ("@jo:a", "@joan:a")),
        *map(event, ("@sam:a", "@sam:b", "@jo:a", "@joan:a", "@luma:a")),
        event("@luma.circle:a", content=OURS),
        event("@mara-voss.circle2:a", content=OURS),
        event("@circle:a", "**Wren\\_2:** Hi", OURS),
    )
    people = ["sam", "sam (@sam:b)", "Jo", "Jo (@joan:a)", "luma (@luma:a)"]
    assert read(export) == [
        *((name, "Hi", None) for name in people),
        *((name, "Hi", "persona") for name in ("Luma", "Mara Voss", "Wren_2")),
    ]


def test_captions_and_attached_edits_are_read_from_element(caplog):
    def edit(sender):
        return {
            "m.relations": {"m.replace": {"sender": sender, "content": {"m.new_content": {"body": "New"}}}}
        }

    export = room(
        event("@a:a", "The queue", {"msgtype": "m.image", "filename": "q.png"}),
        event("@a:a", "q.png", {"msgtype": "m.image", "filename": "q.png"}),
        event("@a:a", "Old", unsigned=edit("@a:a")),
        event("@a:a", "Old", unsigned=edit("@b:a")),
        event("@bot:a", "Built", {"msgtype": "m.notice"}),
    )
    assert [text for _, text, kind in read(export) if not kind] == ["The queue", "New", "Old"]
    assert "Notices of other bots are not known to be turns, so 1" in caplog.text


async def test_a_mase_log_opens_with_its_question_and_has_names_for_slugs(store):
    agents = [("orin", "pipes-and-loops-orin"), (None, "luma-small-voice"), ("human", "human-participant")]
    turns = [{"agent_id": id, "agent_name": name, "content": "So."} for id, name in agents]
    log = {"provocation_text": "Whose well?", "start_time": "2026-03-13T09:00:00", "turns": turns}
    await bring(store, file(json.dumps(log)), now=datetime(2027, 1, 1, tzinfo=UTC))
    assert [(m.speaker, m.text, m.kind, m.dialogue, m.time) async for m in store.messages.stream()] == [
        ("Human", "Whose well?", "human", 1, NINE),
        ("Orin", "So.", "persona", 1, NINE),
        ("Luma", "So.", "persona", 1, NINE),
        ("Human", "So.", "human", 1, NINE),
    ]
    assert speakers(log | {"provocation_text": "So.", "turns": turns[::-1]}) == ["Human", "Luma", "Orin"]


@pytest.mark.parametrize(
    "header", [[], [{"user_name": "You", "character_name": "Odile"}], [{"chat_metadata": {}}]]
)
def test_a_sillytavern_chat_gives_the_chosen_swipes_and_none_of_the_programs_own_messages(header):
    records = [
        *header,
        {"name": "Odile", "is_user": False, "mes": "Mind the gate.", "swipes": ["No.", "Mind the gate."]},
        {"name": "Ada", "is_user": True, "mes": "Why?"},
        {"name": "Odile", "is_system": True, "mes": "Hidden from the model."},
        {"name": "Odile", "mes": ""},
        {"name": "Odile", "is_user": True, "mes": "I am called so too."},
        {"name": "System", "mes": "It rains.", "extra": {"type": "narrator"}},
        {"name": "SillyTavern System", "is_system": True, "mes": "Welcome!"},
        {"name": "Odile", "is_system": True, "mes": "a canal, 4k", "extra": {"image": "a.png"}},
    ]
    assert read("\n".join(map(json.dumps, records))) == read(records)
    assert read(records) == [
        ("Odile", "Mind the gate.", "persona"),
        ("Ada", "Why?", "human"),
        ("Odile", "Hidden from the model.", "persona"),
        ("Odile (human)", "I am called so too.", "human"),
        ("System", "It rains.", "injection"),
        ("SillyTavern System", "Welcome!", "notice"),
        ("Odile", "a canal, 4k", "notice"),
    ]


@pytest.mark.parametrize(
    "written",
    [
        1773392400000,
        "March 13, 2026 9:00am",
        "2026-3-13 @09h 00m 00s 682ms",
        "2026-03-13@09h00m00s",
        "2026-03-13T09:00:00.000Z",
    ],
)
def test_sillytaverns_times(written):
    lines = read_transcript(file(json.dumps({"name": "A", "mes": "Hi", "send_date": written})))
    assert read_times(lines, UTC, None) == [NINE]


@pytest.mark.parametrize(
    "content",
    [
        {"name": "Club", "messages": [{"type": "message", "from": "Petra", "text": "Hi"}]},
        [{"type": "message", "user": "U1", "text": "Hi", "ts": "1.2"}],
        {"channel": "a", "messages": [{"from": "Petra", "text": "Hi"}]},
        {"messages": [{"role": "user", "content": "Hi"}]},
        {"messages": []},
        "[13/03/2026, 09:30:00] Petra: Hi",
        "13/03/2026, 09:30 - Petra: Hi",
        "<!DOCTYPE html><html></html>",
        b"%PDF-1.7\n\xe2\xe3",
        zipped({"xl/workbook.xml": "<workbook/>"}),
    ],
    ids=lambda content: ascii(content)[:12],
)
def test_any_other_format_gets_the_list_of_those_that_are_read(content):
    with pytest.raises(TranscriptError, match=r"Circle reads these formats: JSON Lines.*SillyTavern"):
        read(content)


def test_a_fault_further_down_is_named_without_that_list():
    with pytest.raises(TranscriptError, match=r'line 2: this message lacks its "name" or its "mes"\.$'):
        read('{"name": "A", "mes": "Hi"}\n{"name": "B"}')
