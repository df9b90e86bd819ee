"""`circle doctor`, against the scripted model server and the Discord fake."""

import os
import re
import sqlite3
from contextlib import closing

import pytest

from storage import RoomRecord, Store
from storage.database import MIGRATIONS, Database
from tests.fakes.discord import INVITE, Permission
from tests.fakes.model_server import Reply
from tests.rooms.discord import conftest as discord
from tests.support.ollama import SMOLLM2, TEST_MODEL

fake, server = discord.fake, discord.server


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(autouse=True)
def config(tmp_path, model):
    def write(more="", name="scripted"):
        (tmp_path / "config.yaml").write_text(f"model: {{url: '{model.url}', name: {name}}}\n{more}")

    write()
    return write


async def test_a_fresh_start_passes_and_nothing_is_made(circle, tmp_path):
    before = contents(tmp_path)
    result = await circle("doctor")
    assert result.code == 0 and not result.lines("FAIL") and contents(tmp_path) == before
    assert "scripted is at" in result.lines("ok") and "child: Luma" in result.lines("ok")
    assert "circle setup discord" in result.lines("skip") and "circle setup matrix" in result.lines("skip")


async def test_an_older_store_is_read_but_not_upgraded(circle, tmp_path):
    async with Database.open(tmp_path / "data" / "circle.db", MIGRATIONS[:1]):
        pass
    before = contents(tmp_path)
    assert "next start upgrades" in (await circle("doctor")).lines("ok") and contents(tmp_path) == before


async def test_every_fault_is_reported_in_one_run_and_no_model_is_pulled(circle, config, model, tmp_path):
    model.pullable.add("absent")
    config("cast: {members: [Lumma]}\nembedding: {model: ./nowhere/at/all}", name="absent")
    (tmp_path / "data" / "matrix").mkdir(parents=True)
    (tmp_path / "data").chmod(0o755)
    (tmp_path / "data" / "circle.db").write_text("not a database" * 100)
    (tmp_path / "data" / "matrix" / "accounts.json").write_text('{"token": "hunter2-matrix"')
    os.environ["DISCORD_TOKEN"] = "hunter2 with spaces"
    result = await circle("doctor")
    for fix in (
        "'Luma'",
        "from a backup",
        "ollama pull absent",
        "embedding.model",
        "Reset Token",
        "setup matrix",
    ):
        assert fix in result.lines("FAIL")
    assert result.code == 1 and "Failures: 6" in result.out and "chmod" in result.lines("warn")
    assert model.models == ["scripted:latest"] and "hunter2" not in result.out + result.err


async def test_a_bad_config_does_not_end_the_checks(circle, config, store):
    config("rooom: {}")
    result = await circle("doctor")
    assert result.code == 1 and "rooom" in result.lines("FAIL") and "is sound" in result.lines("ok")


async def test_model_servers(circle, config, model, tmp_path):
    model.api_key = "the-right-key"
    (tmp_path / "config.yaml").write_text(f"model: {{url: '{model.url}/v1', name: scripted}}")
    assert "Set OPENAI_API_KEY" in (await circle("doctor")).lines("FAIL")
    os.environ["OPENAI_API_KEY"] = model.api_key
    assert (await circle("doctor")).code == 0
    config("embedding: {model: nobody/not-fetched}")
    await model.stop()
    result = await circle("doctor")
    assert "ollama serve" in result.lines("FAIL") and "not downloaded" in result.lines("warn")


@pytest.mark.parametrize("api", ["", "/v1"])
async def test_each_model_is_tried_once_and_one_that_refuses_fails(circle, model, tmp_path, api):
    model.models += ["other", "mute"]
    own = "{Orin: {model: other}, Luma: {model: mute}}"
    settings = f"model: {{url: '{model.url}{api}', name: scripted}}\ncast: {{personas: {own}}}"
    (tmp_path / "config.yaml").write_text(settings)
    replies = {"scripted": "<think>Hm.</think>Hello,\x1b there.", "other": Reply(status=402), "mute": ""}
    model.responder = lambda chat: replies[chat["model"]]
    result = await circle("doctor")
    first_calls = [chat["model"] for chat in model.chats if "Say hello" in str(chat)]
    assert sorted(first_calls) == ["mute", "mute", "mute", "other", "scripted"] and result.code == 1
    assert '"Hello, there."' in result.lines("ok") and "no words" in result.lines("FAIL")
    assert re.search(r"other \(for Orin\).*no credit", result.lines("FAIL"))


async def test_an_embedded_model_is_tried_only_once_it_is_ready(circle, tmp_path, monkeypatch):
    name = SMOLLM2[TEST_MODEL]
    (tmp_path / "config.yaml").write_text(f"model: {{backend: embedded, name: {name}}}")
    assert "answered in" in (await circle("setup", "model")).out
    assert "answered in" in (await circle("doctor")).lines("ok")
    monkeypatch.setattr("bot.models.embedded.weights._cache", lambda: tmp_path / "cache")
    assert name in (await circle("doctor")).lines("warn") and not (tmp_path / "cache").exists()


async def test_a_cloud_model_behind_an_alias_is_named(circle, model):
    model.details = {"remote_host": "https://cloud.example:443"}
    result = await circle("doctor")
    assert result.code == 0 and "leaves this machine for cloud.example" in result.lines("warn")


async def test_a_newer_or_damaged_store_and_a_lost_token(circle, tmp_path):
    path = tmp_path / "data" / "circle.db"
    async with Store.open(path.parent) as store:
        await store.rooms.save(RoomRecord("discord:1", "#general", enabled=True))
    assert "DISCORD_TOKEN is not set" in (await circle("doctor")).lines("FAIL")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 999")
    assert "newer Circle" in (await circle("doctor")).lines("FAIL")
    path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096)
    assert "from a backup" in (await circle("doctor")).lines("FAIL")


async def test_a_sound_store_is_never_called_damaged(circle, tmp_path, monkeypatch):
    path, connect = tmp_path / "data" / "circle.db", sqlite3.connect
    async with Store.open(path.parent):
        pass
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **more: connect(*given, **more | {"timeout": 0}))
    with closing(connect(path, isolation_level=None)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        locked = (await circle("doctor")).lines("FAIL")
        other.executescript("ALTER TABLE rooms RENAME TO places; PRAGMA user_version = 999")
    newer = (await circle("doctor")).lines("FAIL")
    assert "other program" in locked and "newer Circle" in newer and "backup" not in locked + newer


async def test_a_virtual_environment_named_env_holds_no_secrets(circle, tmp_path):
    (tmp_path / ".env").mkdir()
    (tmp_path / ".env").chmod(0o755)
    assert ".env" not in (await circle("doctor")).out


async def test_discord_beside_a_running_circle(circle, server, fake):
    await server.enabled(room={"follow_up_turns": 0})
    os.environ["DISCORD_TOKEN"] = server.bot.token
    thread = fake.add_thread(server.channel, "old", archived=True)
    await server.harness.store.rooms.save(RoomRecord(f"discord:{thread.id}", "#old", enabled=True))
    asked = len(fake.requests)
    result = await circle("doctor")
    assert result.code == 0 and server.bot.token not in result.out
    assert "#general of Guild grants" in result.out and "#old of Guild grants" in result.out
    assert {request.method for request in fake.requests[asked:]} == {"GET"}
    await server.heard(server.say("@Orin still there?"))
    assert server.speakers() == ["Orin"]


async def test_discord_faults_are_named_by_channel(circle, fake, store):
    guild = fake.add_guild()
    bot = fake.add_bot("Circle", guild, message_content=False, permissions=INVITE & ~Permission.MANAGE_ROLES)
    os.environ.update(DISCORD_TOKEN=bot.token, DISCORD_TOKEN_LUMA="wrong", DISCORD_TOKEN_ORIN=bot.token)
    os.environ["DISCORD_TOKEN_TALA"] = fake.add_bot("Tala").token
    good, closed, full, digests = (
        fake.add_channel(guild, name) for name in ("good", "closed", "full", "digests")
    )
    elsewhere = fake.add_channel(fake.add_guild(), "elsewhere")
    fake.overwrite(closed, bot, deny=Permission.MANAGE_WEBHOOKS)
    fake.overwrite(digests, bot, deny=Permission.ATTACH_FILES)
    for _ in range(15):
        fake.add_webhook(full, "Other")
    for number, name in [*((each.id, each.name) for each in (good, closed, full, elsewhere)), (1, "deleted")]:
        settings = {"digest_room": f"discord:{digests.id}"}
        await store.rooms.save(RoomRecord(f"discord:{number}", f"#{name}", enabled=True, settings=settings))
    result = await circle("doctor")
    for fault in (
        "Message Content Intent",
        "does not accept DISCORD_TOKEN_LUMA",
        "the same bot",
        "Manage Webhooks in #closed",
        "Attach Files in #digests",
        "#full of Guild has no room",
        "cannot see #elsewhere",
    ):
        assert fault in result.lines("FAIL")
    assert "#deleted" in result.lines("warn") and "#deleted" not in result.lines("FAIL")
    assert "#good" in result.lines("ok") and "#good" not in result.lines("FAIL")
    assert "Manage Roles" in result.lines("warn") and "Tala's own bot" in result.lines("warn")


async def test_discord_before_the_circle_is_enabled(circle, fake):
    os.environ["DISCORD_TOKEN"] = (bot := fake.add_bot("Circle")).token
    assert f"client_id={bot.id}" in (await circle("doctor")).lines("FAIL")
    fake.invite(bot, guild := fake.add_guild())
    fake.add_channel(guild)
    fake.overwrite(fake.add_channel(guild, "news"), bot, deny=Permission.SEND_MESSAGES)
    result = await circle("doctor")
    assert result.code == 0 and "works in #general." in result.out
    assert "Send Messages, Embed Links, Attach Files in #news" in result.lines("warn")
    fake.gateway.refuse_handshake()
    assert "gateway" in (await circle("doctor")).lines("FAIL")
