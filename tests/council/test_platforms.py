"""Threads on the fake Discord and on a real Synapse, and the terminal, which has none."""

import asyncio

import pytest

from bot.jobs.upkeep import Upkeep
from tests.council.conftest import TASK
from tests.fakes.discord import Permission
from tests.fakes.model_server import Reply
from tests.privacy.conftest import holders
from tests.rooms.contract.conftest import discord, matrix, terminal
from tests.rooms.matrix.conftest import answered
from tests.support.harness import until

__all__ = ["discord", "matrix", "terminal"]

SMALL = {"children": 2, "max_rounds": 1}
QUIET = {"follow_up_turns": 0, "reaction_turns": 0}
BOOKS, WHICH = "My three are Dune, Emma and The Xylophone Years.", "Which of the three books above?"


async def announced(harness, number=1):
    async def is_announced():
        record = await harness.store.councils.get(number)
        return record and record.announced

    await until(is_announced, 120)


async def sitting(server, voices, task=TASK):
    """The thread of a council whose specialists have answered, and the event that lets them go on."""
    gate = asyncio.Event()
    voices.say["exchange"] = lambda asked: Reply(f"Still so, says {asked.who}.", gate=gate)
    await server.command("council", by=server.ada, task=task)
    fake = server.fake
    [thread] = await fake.until(lambda: [each for each in fake.channels.values() if each.parent], 60)
    await until(lambda: len(server.turns(thread)) == 2 and voices.asked("exchange"), 60)
    return thread, gate


async def test_on_discord_it_sits_in_one_thread_also_across_a_restart(discord, harness, voices):
    server, gate = await discord.server.enabled(council=SMALL), asyncio.Event()
    fake = server.fake
    voices.say["integrate"] = Reply("Build it, @everyone.\nDissent: the cost.", gate=gate)
    await server.command("council", by=server.ada, task=f"{TASK} " * 9)
    [thread] = await fake.until(lambda: [each for each in fake.channels.values() if each.parent], 60)
    await fake.until(lambda: len(server.turns(thread)) == 4, 60)
    await fake.until(lambda: "they revise" in server.notices(thread)[0].content)
    # As after a kill between a send and its record.
    await harness.store.database.write("UPDATE councils SET thread = NULL")
    await harness.store.database.write("UPDATE council_replies SET posted = 0 WHERE id = 4")
    await server.connect()
    gate.set()
    await announced(harness)

    assert [each for each in fake.channels.values() if each.parent] == [thread]
    assert thread.name.startswith(f"Council: {TASK}")
    assert len(server.turns(thread)) == 5 and not server.turns()
    [progress] = server.notices(thread)
    assert progress.content.startswith("Council 1 · `██████████` It stopped at the limit of 1 round")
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
    [progress] = await fake.until(lambda: server.notices(thread))
    assert "is sitting" in (await server.command("council", channel=thread, task="And buses?")).content
    fake.revoke(server.bot, server.guild, Permission.CREATE_PUBLIC_THREADS)
    assert "cancelled" in (await server.command("cancel", by=server.ada, channel=thread)).content
    assert progress.content == "Council 1 · It was stopped."

    voices.say = {}
    await server.command("council", task=TASK)
    await announced(harness, 2)
    assert len(server.turns()) == 5 and "lacks Create Public Threads" in server.notices()[1].content


async def test_on_matrix_it_sits_in_a_thread_of_an_encrypted_room(matrix, harness, voices):
    home = await (await matrix.home.set_up(encrypted=True)).connect(council=SMALL)
    voices.say["integrate"] = Reply("Dune.", gate=(gate := asyncio.Event()))
    await home.say(BOOKS)
    asked = await home.write(f"!council {WHICH}")
    await home.turns(4)
    await home.connect()
    gate.set()
    await announced(harness)
    assert all(BOOKS in each.user for each in voices.asked())

    def thread_of(message):
        return message["content"].get("m.relates_to", {}).get("event_id")

    opening, progress, *edits, answer, picture = (await home.notices())[1:]
    turns = await home.turns(5)
    assert "Council 1 sits" in opening["content"]["body"]
    assert {thread_of(each) for each in edits} == {progress["event_id"]}
    assert "It stopped at the limit" in edits[-1]["content"]["m.new_content"]["body"]
    # The homeserver must see what an edit is for, and nothing of its words.
    sealed = {each["event_id"]: each for each in home.mod.wire(home.room)}[edits[-1]["event_id"]]
    assert sealed["type"] == "m.room.encrypted" and "m.new_content" not in sealed["content"]
    assert sealed["content"]["m.relates_to"] == {"rel_type": "m.replace", "event_id": progress["event_id"]}
    assert {thread_of(each) for each in (*turns, progress)} == {opening["event_id"]}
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


async def test_on_discord_a_progress_post_whose_id_a_kill_lost_is_found_again(discord, harness, voices):
    server, gate = await discord.server.enabled(council=SMALL), asyncio.Event()
    voices.say["answer"] = Reply("Yes.", gate=gate)
    await server.command("council", by=server.ada, task=TASK)
    [sent] = await until(lambda: harness.store.sent.under(f"discord:{server.channel.id}", "* progress"), 60)
    await harness.store.sent.remove([sent])
    await server.connect()
    gate.set()
    await announced(harness)
    [thread] = [each for each in server.fake.channels.values() if each.parent]
    [progress] = server.notices(thread)
    assert str(progress.id) == sent.post.id and "It stopped at the limit" in progress.content
    assert "2 yes" in server.notices()[-1].content


async def test_on_discord_a_progress_post_that_is_deleted_stays_away(discord, harness, voices):
    server = await discord.server.enabled(council=SMALL)
    thread, gate = await sitting(server, voices)
    await harness.stop()
    server.fake.delete(*server.notices(thread))
    await server.connect()
    gate.set()
    await announced(harness)
    assert len(server.turns(thread)) == 5 and not server.notices(thread)


async def test_on_discord_what_moderators_do_in_its_thread_holds_for_it(discord, harness, voices):
    harness.timings.look_at_a_pause = 0.01
    server = await discord.server.enabled(council=SMALL)
    thread, gate = await sitting(server, voices)
    muted = server.speakers(thread)[0]
    await server.command("pause", channel=thread)
    gate.set()

    async def stored():
        return len(await harness.store.councils.replies(1)) == 3

    await until(stored)
    await server.command("mute", channel=thread, persona=muted)
    assert len(server.turns(thread)) == 2 and len(voices.asked()) == 3
    await server.command("resume", channel=thread)
    await announced(harness)
    assert len(server.turns(thread)) == 4 and server.speakers(thread).count(muted) == 1


async def test_on_discord_a_question_in_its_thread_is_answered_there_and_forget_leaves_no_task(
    discord, harness, voices, model
):
    server = await discord.server.enabled(council=SMALL, room=QUIET)
    thread, gate = await sitting(server, voices, "Should the club buy a xylophone?")
    gate.set()
    await announced(harness)
    assert not await harness.stored("persona", "human") and len(model.chats) == 5
    await server.heard(server.say(f"{server.role('Luma')} do you agree?", by=server.ben, channel=thread))
    assert server.speakers(thread)[5:] == ["Luma"] and not server.turns()
    assert "buy a xylophone" in model.prompts[-1]
    await server.command("forget", by=server.ada)
    assert not holders(harness.config.data_dir, "xylophone")


@pytest.mark.parametrize("how", ["deleted while it sits", "edited", "forgotten"])
async def test_on_discord_it_reads_what_came_before_its_task_and_is_erased_with_that(
    discord, harness, voices, how
):
    server = await discord.server.enabled(council=SMALL, room=QUIET)
    books = await server.heard(server.say(BOOKS, by=server.ben))
    voices.say["answer"] = "The Xylophone Years."
    thread, gate = await sitting(server, voices, WHICH)
    if "sits" not in how:
        gate.set()
        await announced(harness)
        assert "2 for “The Xylophone Years”" in server.notices()[-1].content
    assert all(f"(ben) {BOOKS}" in each.user for each in voices.asked())
    if how == "forgotten":
        await server.command("forget", by=server.ben)
    else:
        server.fake.edit(books, "Never mind.") if how == "edited" else server.fake.delete(books)
    await until(lambda: not holders(harness.config.data_dir, "Xylophone"))
    assert not await harness.store.councils.get(1)
    if "sits" in how:
        gate.set()
        await until(lambda: "It was stopped" in server.notices(thread)[0].content)
        assert len(server.turns(thread)) == 2 and len(voices.asked()) == 3
