import asyncio
import json
import os
import shutil
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta

import aiohttp
import pytest
from playwright.async_api import async_playwright, expect

from bot.console import ConsolePlatform
from bot.console.guard import _cookie_for, _pass_for
from storage import Message, RoomRecord
from tests.support.harness import until

NOON = datetime(2026, 3, 3, 12, tzinfo=UTC)
PATIENCE_MS = 60_000
QUIET = {"follow_up_turns": 0, "reaction_turns": 0}
USUAL_TOKEN = "the-usual-console-token"
SIGNED_IN = {"Authorization": f"Bearer {USUAL_TOKEN}"}

expect.set_options(timeout=PATIENCE_MS)


class Client:
    """Uses the JSON routes of a console at `url`."""

    url = None

    async def __aenter__(self):
        self._stack = AsyncExitStack()
        self.http = await self._stack.enter_async_context(aiohttp.ClientSession(headers=SIGNED_IN))
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def request(self, method, path, **options):
        async with self.http.request(method, self.url + path, **options) as response:
            content = await response.read()
        return response, json.loads(content) if response.content_type == "application/json" else content

    async def get(self, path, status=200, **query):
        response, content = await self.request("GET", path, params=query)
        assert response.status == status, content
        return content

    async def send(self, text, status=200, **more):
        response, content = await self.request("POST", "/api/say", json={"text": text, **more})
        assert response.status == status, content
        return content

    async def watch(self, room="console"):
        response = await self.http.get(f"{self.url}/api/events", params={"room": room})
        assert response.content_type == "text/event-stream"
        watcher = Watcher(response)
        self._stack.push_async_callback(watcher.close)
        await until(lambda: watcher.state)
        return watcher


class Watcher:
    """What a page would show, from one connection's events."""

    def __init__(self, response):
        self.events, self.entries, self.state, self.draft = [], {}, None, None
        self._response = response
        self._reading = asyncio.create_task(self._read())

    def texts(self, *kinds):
        return [entry["text"] for entry in self.entries.values() if not kinds or entry["kind"] in kinds]

    async def close(self):
        self._reading.cancel()
        await asyncio.gather(self._reading, return_exceptions=True)
        self._response.close()

    async def _read(self):
        unread = b""
        async for chunk in self._response.content.iter_any():
            *events, unread = (unread + chunk).split(b"\n\n")
            for event in events:
                name, data = (line.partition(": ")[2] for line in event.decode().split("\n"))
                self._apply(name, json.loads(data))

    def _apply(self, name, data):
        self.events.append((name, data))
        match name:
            case "snapshot":
                self.state, self.entries = data["state"], {entry["key"]: entry for entry in data["entries"]}
                self.draft = None
            case "entry":
                self.entries[data["key"]] = data
            case "erased":
                del self.entries[data["key"]]
            case "state" | "draft":
                setattr(self, name, data)


class Console(Client):
    """A running circle with its console."""

    def __init__(self, harness):
        self.harness, self._port = harness, 0

    async def start(self, **sections):
        """Start, or start again on the same port."""
        await self.harness.start(**sections)
        return await self.attach()

    async def attach(self):
        os.environ.setdefault("CIRCLE_CONSOLE_TOKEN", USUAL_TOKEN)
        platform = ConsolePlatform(self.harness.config.console, port=self._port)
        running = self.harness.run(platform)
        self.url = await until(lambda: running.result() if running.done() else platform.url)
        self._port = int(self.url.rpartition(":")[2])
        return self

    @property
    def coordinator(self):
        return self.harness.circle.joined("console")

    async def say(self, text, **more):
        await self.send(text, **more)
        await self.coordinator.conductor.rested()


async def store_dialogue(store, *texts, room="test:main", time=NOON):
    """An ended dialogue: Ada's question, and then Luma and Orin in turn."""
    async with store.transaction():
        if not await store.rooms.get(room):
            await store.rooms.save(RoomRecord(room, room.partition(":")[2], enabled=True))
        record = await store.dialogues.start(room, 1, time)
        for turn, text in enumerate(texts, 1):
            who = ("human", "Ada") if turn == 1 else ("persona", ("Luma", "Orin")[turn % 2])
            await store.messages.add(
                Message(room, record.id, *who, text, time + timedelta(seconds=turn), turn)
            )
        await store.dialogues.end(record.id, time)
    return record.id


@pytest.fixture
async def console(harness):
    async with Console(harness) as opened:
        yield opened


@pytest.fixture
async def page(console):
    """Fails its test if a script throws, the policy is broken, or another host is asked for anything."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed: there is no `chromium` on PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        context = await browser.new_context(reduced_motion="reduce", viewport={"width": 1300, "height": 800})
        signed_in = {"name": _cookie_for(USUAL_TOKEN), "value": _pass_for(USUAL_TOKEN)}
        await context.add_cookies([signed_in | {"domain": "127.0.0.1", "path": "/"}])
        page = await context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        faults, urls = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: urls.append(request.url))
        yield page
        await browser.close()
    assert not faults
    assert urls and all(url.startswith(("http://127.0.0.1:", "data:", "blob:")) for url in urls)


def said(page):
    return page.locator(".entries .text")


async def write(page, text):
    await page.get_by_label("Message").fill(text)
    await page.keyboard.press("Enter")
