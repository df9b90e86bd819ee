"""Threads on the fake Discord and on a real Synapse, and the terminal, which has none."""

import asyncio

import pytest

from bot.upkeep import Upkeep
from tests.contract.conftest import discord, matrix, terminal
from tests.council.conftest import TASK
from tests.fakes.discord import Permission
from tests.fakes.model_server import Reply
from tests.matrix.conftest import answered
from tests.support.harness import until

__all__ = ["discord", "matrix", "terminal"]

SMALL = {"children": 2, "max_rounds": 1}


async def announced(harness, number=1):
    async def is_announced():
        record = await harness.store.councils.get(number)
        return record and record.announced

    await until(is_announced, 120)


async def test_on_discord_it_sits_in_one_thread_also_across_a_restart(discord, harness, voices):
    server, gate = await discord.server.enabled(council=SMALL), asyncio.Event()
    fake = server.fake
    voices.say["integrate"] = Reply("Build it, @everyone.\nDissent: the cost.", gate=gate)
    await server.command("council", by=server.ada, task=f"{TASK} " * 9)
    [thread] = await fake.until(lambda: [each for each in fake.channels.values() if each.parent], 60)
    await fake.until(lambda: len(server.turns(thread)) == 4, 60)
    # As after a kill between a send and its record.
    await harness.store.database.write("UPDATE councils SET thread = NULL")
    await harness.store.database.write("UPDATE council_replies SET posted = 0 WHERE id = 4")
    await server.connect()
    gate.set()
    await announced(harness)

    assert [each for each in fake.channels.values() if each.parent] == [thread]
    assert thread.name.startswith(f"Council: {TASK}")
    assert len(server.turns(thread)) == 5 and not server.turns()
    assert ["Round 1 of 1" in each.content for each in server.notices(thread)] == [True] * 3
    opening, answer = server.notices()
    assert opening.id == thread.id and "Build it" in answer.content and not answer.pings.everyone
    assert [file.filename for file in answer.files] == ["council-1.png"]

    # Deleting the task where it is shown erases the council.
    fake.delete(answer.reference)

    async def erased():
        return not await harness.store.councils.get(1)

    await until(erased)


async def test_on_discord_it_is_cancelled_from_its_thread_and_does_without_one(discord, harness, voices):
    server = await discord.server.enabled(council=SMALL)
    fake = server.fake
    voices.say["answer"] = Reply("Well", ends="never")
    await server.command("council", by=server.ada, task=TASK)
    await until(voices.asked, 60)
    [thread] = [each for each in fake.channels.values() if each.parent]
    fake.revoke(server.bot, server.guild, Permission.CREATE_PUBLIC_THREADS)
    assert "cancelled" in (await server.command("cancel", by=server.ada, channel=thread)).content

    voices.say = {}
    await server.command("council", task=TASK)
    await announced(harness, 2)
    assert len(server.turns()) == 5 and "lacks Create Public Threads" in server.notices()[1].content


async def test_on_matrix_it_sits_in_a_thread_of_an_encrypted_room(matrix, harness, voices):
    home = await (await matrix.home.set_up(encrypted=True)).connect(council=SMALL)
    asked = await home.write(f"!council {TASK}")
    await announced(harness)

    def thread_of(message):
        return message["content"].get("m.relates_to", {}).get("event_id")

    opening, *progress, answer, picture = (await home.notices())[1:]
    turns = await home.turns(5)
    assert "Council 1 sits" in opening["content"]["body"] and len(progress) == 3
    assert {thread_of(each) for each in (*turns, *progress)} == {opening["event_id"]}
    assert set(await home.speakers()) == {"Luma", "Orin", "Tala"}
    assert (thread_of(answer), answered(answer)) == (None, asked)
    assert (await home.mod.open(picture["content"]["file"])).startswith(b"\x89PNG")


async def test_a_piped_terminal_waits_for_the_answer(terminal, harness, voices, monkeypatch):
    await harness.start(council=SMALL)
    await terminal.open()
    lines = iter([f"/council {TASK}\n", "/cancel\n", ""])

    async def next_line():
        return next(lines)

    monkeypatch.setattr("bot.rooms.terminal._next_line", next_line)
    await terminal._chat.read_pipe()
    *_, answer, too_late = await terminal.notices()
    assert len(await terminal.turns()) == 5 and "The council's answer" in answer and "No council" in too_late
    assert list(await terminal.files()) == ["council-1.png"]


@pytest.mark.parametrize("how", ["post", "post, while down", "thread"])
async def test_on_discord_a_members_post_that_is_deleted_is_erased(discord, harness, voices, how):
    server = await discord.server.enabled(council=SMALL, privacy={"removal_days": 0})
    await server.command("council", by=server.ada, task=TASK)
    await announced(harness)
    [thread] = [each for each in server.fake.channels.values() if each.parent]
    if "down" in how:
        await harness.stop()
    server.fake.delete_channel(thread) if how == "thread" else server.fake.delete(server.turns(thread)[0])
    if "down" in how:
        await server.connect()

    async def erased():
        await Upkeep(harness.circle).do_due()
        texts = [reply.text for reply in await harness.store.councils.replies(1)]
        return texts.count("[erased]") == (len(texts) if how == "thread" else 1)

    await until(erased)
