"""A read-only console beside a Circle that runs on Matrix."""

import asyncio
import os

from bot.console import ConsolePlatform
from bot.console.program import open_archive
from tests.console.conftest import USUAL_TOKEN, Client
from tests.support.harness import until


async def test_a_read_only_console_follows_a_matrix_room_and_its_erasures_and_sends_nothing(quiet):
    os.environ["CIRCLE_CONSOLE_TOKEN"] = USUAL_TOKEN
    harness, room = quiet.harness, f"matrix:{quiet.room}"
    platform = ConsolePlatform(harness.config.console, port=0)
    async with open_archive(harness.config, harness.cast, harness.embedder) as console, Client() as client:
        serving = asyncio.create_task(platform.serve(console))
        client.url = await until(lambda: platform.url)
        page = await client.watch(room)
        asked = await quiet.say("@Luma is a river a person?")
        [answer] = await quiet.turns(1)
        await until(
            lambda: (
                page.texts("human", "persona") == ["@Luma is a river a person?", answer["content"]["body"]]
            )
        )
        orbit = (await client.get("/api/panels", dialogue=page.state["dialogue"]))["orbit"]
        assert {each["name"] for each in orbit["bodies"]} == set(harness.circle.joined(room).cast.names)
        await quiet.command("!decide Rivers are persons.")
        assert [each["room"] for each in (await client.get("/api/decisions", q="rivers"))["items"]] == [room]
        assert "read-only" in (await client.send("Hello?", status=409))["error"]
        await quiet.mod.client.room_redact(quiet.room, asked)
        await until(lambda: not page.texts("human", "persona"))
        assert len(await quiet.turns()) == 1
        serving.cancel()
        await asyncio.gather(serving, return_exceptions=True)
