"""Secrets in logs, errors and exports; formulas in the CSV; backups."""

import asyncio
import csv
import io
import json
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from analysis.digest.markup import plain
from storage import Store, redaction
from storage.importing.sheets import read_sheet
from storage.redaction import redact
from tests.privacy.conftest import holders
from tests.privacy.test_erasure import Talk

# In pieces, so that no scanner takes it for a real one.
DISCORD_SHAPED = ".".join(["M" + "x1" * 12, "Gabcde", "y2" * 19])


@pytest.mark.parametrize(
    "text",
    [
        f"token {DISCORD_SHAPED}!",
        f"POST /api/v10/webhooks/123/{'y2' * 30}?wait=1",
        f"/interactions/123/{'y2' * 30}/callback",
        f"/media?access_token={'y2' * 12}&x=1",
        f"Authorization: Bearer {'y2' * 12}",
        f"syt_YWRh_{'y2' * 10}_0abc",
        "http://ada:y2y2@y2@models.example/v1",
        "http://ada:y2/y2'y2@models.example/v1",
        f"https://models.example/v1?api_key={'y2' * 12}",
        DISCORD_SHAPED.replace("x1", "y2").replace("y2y2y2y2y2", "y2y2y_y2y2"),
        f"hf_{'y2' * 12}",
    ],
)
def test_secrets_are_known_by_their_shape(text):
    assert "y2" not in redact(text) and "[secret]" in redact(text)
    assert "y2" not in redact(plain(text)), "as a digest quotes it"
    assert json.loads(redact(json.dumps(f"see\n{text} “{text}"))) == f"see\n{redact(text)} “{redact(text)}"


def test_a_known_secret_is_hidden_as_a_digest_quotes_it(monkeypatch):
    monkeypatch.setattr(redaction, "_known", ())
    redaction.conceal("hunter_2*shared")
    assert redact(plain("Is it hunter_2*shared?")) == "Is it [secret]?"


def test_ordinary_text_is_left_alone():
    text = "Bearer of https://example.org:8080/@ada, mail a:b@c.org, or sk-learn-is-a-library-for-this."
    assert redact(text) == text


def test_logs_warnings_and_tracebacks_show_no_secret(tmp_path):
    (tmp_path / "data" / "matrix").mkdir(parents=True)
    (tmp_path / "data" / "secrets.env").write_text("DISCORD_TOKEN_LUMA=hunter2-saved\n")
    (tmp_path / "data" / "matrix" / "accounts.json").write_text(
        json.dumps({"logins": {"": {"token": "hunter2-matrix"}}})
    )
    (tmp_path / ".env").write_text("MY_LLM='hunter2/\"key'\n")
    (tmp_path / "config.yaml").write_text("model: {api_key_env: MY_LLM}")
    script = """
import logging, os, threading, typer, warnings
from bot.cli import app, main
from bot.cli.options import configure

@app.command()
def crash(context: typer.Context):
    configure(context)
    names = ("DISCORD_TOKEN_LUMA", "MY_LLM", "CIRCLE_CONSOLE_TOKEN")
    text = " ".join([*map(os.environ.get, names), "hunter2-" + "matrix"])
    logging.getLogger("bot").debug("logged %s", text, exc_info=ValueError(text))
    warnings.warn("warned " + text)
    thread = threading.Thread(target=lambda: int("in a thread " + text))
    thread.start(), thread.join()
    raise RuntimeError("crashed " + text)

main()
"""
    extra = {"CIRCLE_CONSOLE_TOKEN": "hunter2-console", "PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", script, "--verbose", "crash"]
    done = subprocess.run(command, env=os.environ | extra, capture_output=True, text=True)
    assert done.returncode == 1 and "hunter2-s" not in done.stderr and "hunter2/" not in done.stderr
    for start in ("logged", "warned", "in a thread", "crashed"):
        assert f"{start} [secret] [secret] [secret] [secret]" in done.stderr


@pytest.mark.parametrize("format", ["csv", "chat", "full", "jsonl"])
async def test_a_token_pasted_into_the_chat_is_not_exported(store, circle, format):
    os.environ["MATRIX_SHARED_SECRET"] = 'hunter2"shared'
    talk = await Talk(store).begin()
    await talk.person(f'Is it hunter2"shared or {DISCORD_SHAPED}?')
    await talk.persona("Neither.", 'hunter2"shared', raw=DISCORD_SHAPED)
    exported = (await circle("export", "--format", format)).out
    assert "Is it [secret] or [secret]?" in exported and "hunter2" not in exported and "y2y2" not in exported


async def test_no_cell_starts_a_formula(store, circle):
    talk = await Talk(store).begin()
    starts = ["=", "+", "-", "@", "\t=", "\r=", "\n=", "  =", "\u200b=", "\ufeff+", "＝"]
    for start in starts:
        await talk.person(f"{start}1+1", f"{start}A1")
    rows = list(csv.reader(io.StringIO((await circle("export", "--format", "csv")).out, newline="")))[1:]
    guarded = [f"'{start[0]}'=" if start[0] in "\t\r\n" else f"'{start}" for start in starts]
    assert [(row[0], row[3]) for row in rows] == [(f"{start}A1", f"{start}1+1") for start in guarded]


async def test_no_separator_makes_a_formula_and_the_text_is_read_back(store, circle):
    talk, rng = await Talk(store).begin(), random.Random(0)
    pieces = [";", ";", "\t", "\n", ",", "=", "-", "@", "'", '"', " ", "\u200b", "a"]
    texts = ["".join(rng.choices(pieces, k=6)) + "a" for _ in range(300)]
    async with store.transaction():
        for text in texts:
            await talk.person(text, "Ada;=1")
    exported = (await circle("export", "--format", "csv")).out
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(exported), delimiter=separator) for cell in row]
        assert [cell for cell in cells if cell.lstrip().lstrip("\u200b").startswith(tuple("=-@"))] == []
    assert [(line.speaker, line.text) for line in read_sheet(exported)] == [
        ("Ada;=1", each) for each in texts
    ]


async def test_a_backup_beside_a_writer_is_whole_and_is_a_data_directory(store, circle, tmp_path):
    talk, data = await Talk(store).begin(), tmp_path / "data"
    await store.people.erase([(await talk.person("xylophone")).id])
    for name in ("personas/pip.md", "secrets.env", "logs/chat.log"):
        (data / name).parent.mkdir(exist_ok=True)
        (data / name).write_text("A=1")

    async def write_pairs():
        while True:
            async with store.transaction():
                await talk.person("question")
                await talk.persona("answer")
            await asyncio.sleep(0.001)

    await talk.person("first")
    writing = asyncio.create_task(write_pairs())
    results = [await circle("backup", tmp_path / "copies" / str(number)) for number in range(3)]
    assert not writing.done()
    writing.cancel()
    await asyncio.gather(writing, return_exceptions=True)
    for result in results:
        copy = Path(result.out.strip())
        assert {path.name for path in copy.rglob("*")} == {"circle.db", "personas", "pip.md"}
        assert copy.stat().st_mode & 0o077 == 0 and not holders(copy, "xylophone")
        async with Store.open(copy) as restored:
            texts = [message.text async for message in restored.messages.stream()]
        assert texts == ["first", *["question", "answer"] * (len(texts) // 2)]
    assert len(texts) > 1 and len(list((tmp_path / "copies").iterdir())) == 3


async def test_where_a_backup_goes(store, circle, tmp_path):
    (tmp_path / "data" / "matrix").mkdir()
    with closing(sqlite3.connect(tmp_path / "data" / "matrix" / "keys.db")) as keys:
        keys.executescript("PRAGMA journal_mode = WAL; CREATE TABLE keys AS SELECT 'olm-key'")
        dated = Path((await circle("backup", "--secrets")).out.strip())
    assert dated.name.startswith("circle-backup-") and holders(dated, "olm-key") == {"matrix/keys.db"}
    assert (await circle("backup", "alone.db")).code == 0
    assert (tmp_path / "alone.db").read_bytes().startswith(b"SQLite")
    for place, cause in [
        ("alone.db", "exists already"),
        ("data/copy", "inside"),
        ("alone.db/x", "Cannot write"),
    ]:
        refused = await circle("backup", place)
        assert refused.code == 1 and cause in refused.err


async def test_a_file_that_only_sounds_like_a_store_does_not_stop_a_backup(store, circle, tmp_path):
    (tmp_path / "data" / "personas").mkdir()
    (tmp_path / "data" / "personas" / "Thumbs.db").write_text("thumbnails" * 100)
    assert (await circle("backup", "copy")).code == 0
    assert holders(tmp_path / "copy", "thumbnails") == {"personas/Thumbs.db"}


async def test_a_missing_or_damaged_store_leaves_no_backup(circle, tmp_path):
    assert "no store" in (await circle("backup", "copy")).err and not (tmp_path / "data").exists()
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "circle.db").write_text("not a database" * 100)
    assert "not a database" in (await circle("backup", "copy")).err
    assert not list(tmp_path.glob("copy*"))
