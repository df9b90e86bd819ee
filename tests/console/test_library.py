"""Browsing, searching and exporting what is stored."""

import json
import re
from datetime import timedelta
from pathlib import Path

import pytest

from bot.console import markup
from bot.console.quotations import with_links
from bot.console.routes import ROUTES
from bot.console.wire import excerpt
from storage import Message, Note, RoomRecord, browsing
from storage.browsing import Browsing, terms_of
from tests.console.conftest import NOON, store_dialogue


async def every_item(console, path, **query):
    items = []
    while True:
        page = await console.get(path, **query)
        items += page["items"]
        if not page["next"]:
            return items
        query["before"] = page["next"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("RIVER", [0]),
        ("sue river", [0]),
        ('"sue river"', []),
        ("“a river”", [0]),
        ("ÉCOLE", [1]),
        ("e\u0301cole", [1]),
        ("РЕКА", [2]),
        ("ΛΌΓΟΣ", [2]),
        ("河流", [3]),
        ("100%", [4]),
        ("%", [4]),
        ("_", [4]),
        ("\\", [4]),
        ("é*", []),
        ("[é]?", [4]),
        ("' OR 1=1 --", []),
        ("l\u2019école", [1]),
        ("ISN'T", [5]),
        ("ecole", [1]),
        ("istanbul", [6]),
        ("İSTANBUL", [6]),
        ("ISPARTA", [6]),
        ("café", [6]),
        ("STRASSE", [6]),
        ("काम", []),
    ],
)
async def test_search_takes_its_words_as_text_in_any_script_and_case(store, query, found):
    texts = ["Can a river sue?", "À l'école", "Река, λόγος", "这条河流很长", "100% of a_b \\ [é]?"]
    texts += ["It isn\u2019t.", "İstanbul, ısparta: cafe\u0301, Straße, कम"]
    ids = [await store_dialogue(store, "Well?", text) for text in texts]
    listed = await Browsing(store.database).dialogues(terms_of(query), None, None, 10)
    assert [(each.id, each.match.text) for each in listed] == [(ids[row], texts[row]) for row in found]


async def test_a_page_of_dialogues_takes_no_more_steps_in_a_larger_store(store):
    async def steps(room):
        counted = []
        await store.database._connection.set_progress_handler(lambda: counted.append(1), 10)
        assert len(await Browsing(store.database).dialogues([], room, None, 10)) == 10
        await store.database._connection.set_progress_handler(None, 0)
        return len(counted)

    for hour in range(10):
        await store_dialogue(store, "Why?", "Because.", time=NOON - timedelta(hours=hour))
    few = await steps(None), await steps("test:main")
    for hour in range(100):
        await store_dialogue(store, "Why?", "Because.", room="test:other", time=NOON + timedelta(hours=hour))
    assert (await steps(None), await steps("test:main")) == pytest.approx(few, rel=0.1)


async def test_pages_hold_every_dialogue_journal_and_day_once(console, harness, monkeypatch):
    monkeypatch.setattr(browsing, "SLICE", 7)
    await console.start()
    store, rooms = harness.store, ["test:east", "test:west"]
    await store.rooms.save(RoomRecord("test:east", "east", settings={"timezone": "Pacific/Kiritimati"}))
    for number in range(1, 47):
        text, time = f"An {'odd' if number % 2 else 'even'} day", NOON + timedelta(days=number // 2)
        await store_dialogue(store, "What day is it?", text, room=rooms[number % 2], time=time)
        await store.notes.add(Note(number, 2 * number, text, time, "Luma" if number % 2 else "Orin"))
        await store.notes.add(Note(number, 2 * number, "An odd summary", time))

    for path, key in (("/api/dialogues", "id"), ("/api/journals", "dialogue")):
        for query, step, first in (({}, 1, 46), ({"q": "odd"}, 2, 45), ({"room": "test:east"}, 2, 46)):
            items = await every_item(console, path, **query)
            assert [item[key] for item in items] == list(range(first, 0, -step))
    assert len(await every_item(console, "/api/journals", persona="Orin", q="day")) == 23
    [newest, *_] = (await console.get("/api/dialogues"))["items"]
    assert (newest["opening"], newest["turns"], newest["speakers"]) == ("What day is it?", 2, ["Luma"])

    days = [(item["date"], item["room"]) for item in await every_item(console, "/api/digests")]
    assert days == sorted(set(days), reverse=True) and len(days) == 46
    assert days[0] == ("2026-03-27", "test:east")  # Noon on the 26th is past midnight there.
    found = await every_item(console, "/api/digests", q="even")
    assert [(item["date"], item["room"]) for item in found] == [day for day in days if day[1] == "test:east"]


async def test_dialogues_are_listed_by_when_they_began_whatever_their_ids(store):
    browse = Browsing(store.database)
    ids = [
        await store_dialogue(store, "Why?", "So.", time=NOON + timedelta(days=day)) for day in (2, 0, 3, 1)
    ]
    await store.people.erase([(await store.messages.opening(ids[0])).id])
    for terms, room in (([], None), (["so"], None), ([], "test:main")):
        first = await browse.dialogues(terms, room, None, 2)
        rest = await browse.dialogues(terms, room, first[-1].id, 10)
        assert [each.id for each in (*first, *rest)] == [ids[2], ids[0], ids[3], ids[1]]


def test_an_excerpt_shows_the_place_of_a_folded_match():
    assert "İstanbul" in excerpt("e\u0301 ß " * 300 + "İstanbul" + " x" * 300, ["istanbul"])


def test_a_report_links_each_quotation_to_its_own_dialogue_and_drops_a_platforms_links():
    said = [
        Message("room", each, "human", "Ada", "Why *so*? Tell me.", NOON, id=10 * each) for each in (1, 2)
    ]
    tree = markup.report_tree("[Asked](<https://example.org>): “Why \\*so\\*?…” “Why \\*so\\*?…” “Else”")
    [[_, _, *parts]] = with_links(tree, said)
    one, two = (["a", {"dialogue": each, "message": 10 * each}, "“Why *so*?…”"] for each in (1, 2))
    assert parts == ["Asked", ": ", one, " ", two, " ", "“Else”"]


async def test_exports_are_downloads_of_one_dialogue_or_a_room(console, harness):
    await console.start()
    await store_dialogue(harness.store, "=1+1", "Two.")
    await store_dialogue(harness.store, "Zoë?", room="test:other")
    response, sheet = await console.request("GET", "/api/export?format=csv&dialogue=1")
    assert response.headers["Content-Disposition"] == 'attachment; filename="dialogue-1-csv.csv"'
    assert b"'=1+1" in sheet and b"Two." in sheet and b"Zo" not in sheet
    assert json.loads(await console.get("/api/export", format="jsonl", room="test:other"))["text"] == "Zoë?"


async def test_bad_arguments_are_refused_with_their_cause(console):
    await console.start()
    for status, cause, path in [
        (400, "whole number", "/api/dialogues?before=-1"),
        (400, "whole number", "/api/turns/99999999999999999999"),
        (400, "200 characters", f"/api/journals?q={'a' * 201}"),
        (400, "like 2026-01-31", "/api/digests/0001-01-01?room=console"),
        (400, "like 2026-01-31", "/api/digests?before=soon"),
        (400, "one of csv", "/api/export?format=pdf"),
        (404, "did not talk", "/api/digests/2026-01-01?room=console"),
        (404, "no room", "/api/events?room=nowhere"),
        (404, "no dialogue 0", "/api/panels?dialogue=0"),
        (404, "no dialogue 7", "/api/dialogues/7/analysis"),
        (404, "no dialogue 7", "/api/export?dialogue=7"),
        (404, "no picture", "/api/turns/1/picture"),
        (404, "no room", "/api/cast?room=nowhere"),
        (404, "no such avatar", "/api/avatars/99"),
        (404, "no experiment", "/api/experiments/none"),
        (404, "no file", "/api/experiments/%2E%2E%2F/circle.db"),
        (404, "Not Found", "/static/..%2Fguard.py"),
    ]:
        assert cause in (await console.get(path, status))["error"]
    as_json = {"Content-Type": "application/json"}
    for status, options in [
        (415, {"data": {"text": "hello"}}),
        (400, {"data": "{", "headers": as_json}),
        (400, {"data": "[" * 100_000, "headers": as_json}),
        (400, {"json": ["hello"]}),
        (400, {"json": {"text": 1}}),
        (400, {"json": {"text": " "}}),
        (400, {"json": {"text": "a" * 20_001}}),
        (400, {"json": {"text": "hello", "key": []}}),
        (400, {"json": {"text": "hello", "name": "a.txt", "file": "not base64!"}}),
        (422, {"json": {"text": "/status", "name": "a.txt", "file": "YQ=="}}),
        (400, {"data": "{}", "headers": as_json | {"Content-Encoding": "gzip"}}),
    ]:
        response, content = await console.request("POST", "/api/say", **options)
        assert response.status == status and content["error"]
    assert await console.harness.stored() == []


def test_markdown_becomes_a_tree_without_html_images_or_links():
    text = " <b>c</b> ![d](https://example.org/d.png) [e](javascript:f()) <https://example.org>"
    assert markup.tree(f"**a**{text}\n\n[g]: h") == [
        ["p", {}, ["strong", {}, "a"], text],
        ["p", {}, "[g]: h"],
    ]


def test_every_route_is_in_the_manual_and_no_other():
    manual = (Path(__file__).parents[2] / "docs" / "console.md").read_text("utf-8")
    described = set(re.findall(r"^\| `(GET|POST) (/api/\S+?)`", manual, re.MULTILINE))
    assert described == {(route.method, route.path) for route in ROUTES} | {("POST", "/api/session")}
