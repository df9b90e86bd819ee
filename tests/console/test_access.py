"""Who is let in, and the ways of starting. Every server here listens on loopback."""

import asyncio
import os
import re
import signal
import socket

import pytest
from filelock import FileLock
from playwright.async_api import expect
from typer.testing import CliRunner

from bot.cli import app
from bot.config.console import ConsoleSettings
from bot.console import ConsolePlatform
from bot.console.routes import ROUTES
from bot.errors import SetupError
from bot.services import force_model
from tests.console.conftest import Client, said, store_dialogue, write
from tests.fakes.discord import FakeDiscord
from tests.rooms.discord.conftest import Server
from tests.support.harness import until
from tests.support.launcher import launch

TOKEN = "sixteen-letters-or-more"


async def status(console, path="/api/circle", method="GET", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    options = {"json": {"text": "hello"}} if method == "POST" else {}
    return (await console.request(method, path, headers=named, **options))[0].status


async def test_a_foreign_host_or_origin_is_refused(console, harness):
    await console.start()
    assert console.url.startswith("http://127.0.0.1:")
    for host in ("localhost:1234", "LOCALHOST", "[::1]:80", "127.0.0.1"):
        assert await status(console, Host=host, Origin=f"http://{host}") == 200
    for host in (
        "a.example",
        "localhost.a.example",
        "127.0.0.1.a.example",
        "localhost@a.example",
        "192.0.2.1",
    ):
        for path in ("/", "/api/circle"):
            assert await status(console, path, Host=host, Origin=f"http://{host}") == 403
    for origin in ("http://a.example", "null", "", "http://127.0.0.1:1", f"{console.url}.a.example"):
        assert await status(console, Origin=origin) == 403
        assert await status(console, "/api/say", "POST", Origin=origin) == 403
    assert await status(console, Sec_Fetch_Site="cross-site") == 403
    assert await status(console, "/", Sec_Fetch_Site="cross-site") == 200
    assert await harness.stored() == []


def test_a_short_token_is_refused():
    os.environ["CIRCLE_CONSOLE_TOKEN"] = "short"
    with pytest.raises(SetupError, match="Change CIRCLE_CONSOLE_TOKEN"):
        ConsolePlatform(ConsoleSettings())


async def test_with_no_token_set_it_makes_one_and_its_link_signs_in(console, page, capsys):
    os.environ["CIRCLE_CONSOLE_TOKEN"] = ""
    await console.start()
    assert await status(console) == 401
    await page.goto(re.search(r"signs you in: (\S+)", capsys.readouterr().err)[1])
    await write(page, "@Orin my zorbat")
    await expect(said(page).first).to_have_text("@Orin my zorbat")
    assert "token" not in page.url
    await page.goto(f"{console.url}/#/dialogues")
    await expect(page.locator(".row")).to_contain_text("my zorbat")
    await console.start()  # With another token, so that the page would miss an erasure.
    await expect(page.get_by_text("my zorbat")).to_have_count(0)


async def test_with_a_token_every_route_needs_it(console, caplog):
    os.environ["CIRCLE_CONSOLE_TOKEN"] = TOKEN
    await console.start(console={"hosts": ["https://Circle.example:8443/"]})
    for route in ROUTES:
        assert await status(console, re.sub(r"{\w+}", "1", route.path), route.method) == 401
    assert await status(console, "/") == await status(console, "/static/js/main.js") == 200
    for wrong in ("Bearer", f"Bearer {TOKEN}x", "Bearer é", f"Basic {TOKEN}"):
        assert await status(console, Authorization=wrong) == 401
    right = {"Authorization": f"Bearer {TOKEN}"}
    assert await status(console, Host="circle.example", Origin="https://circle.example", **right) == 200
    assert await status(console, Host="other.example", **right) == 403

    response, _ = await console.request("POST", "/api/session", json={"token": TOKEN})
    [cookie] = response.cookies.values()
    assert cookie["httponly"] and cookie["samesite"] == "Strict" and TOKEN not in cookie.value + caplog.text
    assert await status(console, Cookie=f"{cookie.key}={cookie.value}") == 200


def test_a_port_in_use_is_reported_before_any_model_is_asked_for():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        for command in (["console"], ["run", "--console"]):
            error = CliRunner().invoke(app, [*command, "--port", port]).exception
            assert str(error) == f"Port {port} is in use. Choose another with --port."
    assert "Add --console" in str(CliRunner().invoke(app, ["run", "--port", "1"]).exception)


async def test_the_console_talks_beside_discord_and_watches_it(console, harness):
    async with FakeDiscord() as fake:
        server = await Server(fake, harness).enabled(room={"follow_up_turns": 0})
        page = await (await console.attach()).watch(f"discord:{server.channel.id}")
        await console.say("@Orin a word from the console")
        await server.heard(server.say("@Luma a word from Discord"))
        [turn] = server.turns()
        await until(lambda: page.texts() == ["@Luma a word from Discord", turn.content])
        await harness.stop()


async def test_beside_a_running_circle_it_only_watches_and_stops_on_sigterm(harness, tmp_path):
    await harness.start()
    force_model(harness.config, harness.cast, harness.embedder)  # So that the process finds them embedded.
    await store_dialogue(harness.store, "First?")
    with FileLock(tmp_path / "data" / "circle.lock"):
        process = await launch("console", "--port", 0)
        try:
            log = (await process.stderr.readuntil(b"The console is at ")).decode()
            async with Client() as client:
                client.url = (await process.stderr.readline()).decode().strip("/\n")
                token = (await process.stderr.readline()).decode().strip().rpartition("=")[2]
                client.http.headers["Authorization"] = f"Bearer {token}"
                assert "only watches" in log and (await client.get("/api/circle"))["room"] is None
                assert "read-only" in (await client.send("Hello?", status=409))["error"]
                page = await client.watch("test:main")
                await store_dialogue(harness.store, "Second?", "Yes.")
                await until(lambda: page.texts() == ["Second?", "Yes."])
                assert (await client.get("/api/panels", dialogue=2))["turns"] == 2
                process.send_signal(signal.SIGTERM)
                assert await asyncio.wait_for(process.wait(), 60) == 0
                assert await process.stderr.read() == b""
        finally:
            if process.returncode is None:
                process.kill()
