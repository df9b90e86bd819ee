"""A data folder and a config that a release wrote open whole, and its open dialogue goes on."""

import asyncio
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from bot.config import Config
from bot.services import force_model
from tests.support.launcher import circle
from tests.support.releases import python

A_DAY_OF_TALK = """\
@Luma what is a fee?
/inject think of cake
/mute Ilya
/settings pace_seconds 3
/end
/council What should the club read next?
/provoke Should the club meet weekly?
"""
CARD = {
    "name": "Wren",
    "description": "A lighthouse keeper who counts ships.",
    "personality": "Dry and exact.",
}
FORMATS = ["jsonl", "csv", "chat", "full"]


def rows(columns=None):
    """Every table's rows and columns. With `columns`, only those."""
    with closing(sqlite3.connect("data/circle.db")) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        columns = columns or {
            table: [row[1] for row in database.execute(f"PRAGMA table_info({table})")] for table in tables
        }
        listed = {table: ", ".join(f'"{name}"' for name in names) for table, names in columns.items()}
        return {
            table: set(database.execute(f"SELECT {listed[table]} FROM {table}")) for table in listed
        }, columns


def as_material(row, columns):
    """People's words that a release stored as a notice have a kind of their own."""
    named = dict(zip(columns, row, strict=True))
    is_material = named["kind"] == "notice" and named["author"]
    return tuple((named | {"kind": "material"}).values()) if is_material else row


async def test_a_releases_data_folder_and_config_open_whole(release, model, cast, embedder, pytestconfig):
    async def released(*arguments, input=""):
        return await asyncio.to_thread(python, release, "-m", "bot", *arguments, input=input)

    force_model(Config(), cast, embedder)
    shutil.copytree(pytestconfig.cache.mkdir("embeddings"), "data/cache")
    model.models.append("qwen3:4b-instruct")
    os.environ["OLLAMA_HOST"] = model.url
    # As 3ba53fa asks for a question's kind and its two answers.
    framing = {"the last message below": "yesno", "two opposite answers": "A: Meet weekly.\nB: Meet less."}
    model.responder = lambda chat: next((said for asked, said in framing.items() if asked in str(chat)), None)
    Path("wren.json").write_text(json.dumps(CARD))
    await released("init")
    await released("personas", "import", "wren.json")
    await released("chat", "What is fair?", "--turns", 3, input=A_DAY_OF_TALK)
    exported = [await released("export", "--format", each) for each in FORMATS]
    before, columns = rows()
    filled = {table for table in before if before[table]}
    assert filled >= {"rooms", "dialogues", "messages", "generations", "notes", "councils", "embeddings"}

    now = [(await circle("export", "--format", each)).out.splitlines() for each in FORMATS]
    [steering] = [
        row for row in now[1] if row.startswith("You (injection),,")
    ]  # A release's CSV left it out.
    now[1].remove(steering)
    assert now == [each.splitlines() for each in exported]
    before.pop("borrowings", None), columns.pop("borrowings", None)  # Its rows are now among the links.
    after, _ = rows(columns)
    changed = ("messages", "dialogues")
    assert [table for table in before if table not in changed and not before[table] <= after[table]] == []
    assert {as_material(row, columns["messages"]) for row in before["messages"]} <= after["messages"]
    for old, new in zip(sorted(before["dialogues"]), sorted(after["dialogues"]), strict=True):
        assert old[:-1] == new[:-1] and json.loads(old[-1]).items() <= json.loads(new[-1]).items()

    had_sides = any("Meet weekly." in row for row in before["notes"])
    assert had_sides == ("side" in columns["notes"])
    assert ("**Meet weekly.**" in (await circle("chat", "--json", input="/status\n")).out) == had_sides

    author = next(filter(None, (row[columns["notes"].index("persona")] for row in before["notes"])))
    typed = f"@Wren and you?\n/continue 4\n/why\n/status\n/journal {author}\n"
    went_on = await circle("chat", "--turns", 1, "--json", input=typed)
    turns = [line for line in went_on.lines if line["kind"] == "persona"]
    assert went_on.code == 0 and len(turns) == 5 and turns[0]["speaker"] == "Wren"
    assert {turn["dialogue"] for turn in turns} == {json.loads(exported[0].splitlines()[-1])["dialogue"]}
    assert "Muted: Ilya" in went_on.out and f"From {author}'s journal" in went_on.out
