"""What holds in every room, whatever its platform."""

from dataclasses import replace

import pytest

from bot.commands import COMMANDS
from bot.errors import Refusal
from bot.jobs.nightly import Nightly
from bot.rooms.base import AVATAR, Attachment, Notice
from tests.rooms.contract.conftest import Shown
from tests.support.harness import until


async def speakers(place):
    await place.coordinator.conductor.rested()
    return [turn.speaker for turn in await place.turns()]


async def test_those_addressed_answer_once_each_in_order_also_after_a_restart(place, model, harness):
    model.say("Someone always pays.", "Is that fair?", "It is a loop.")
    await place.say("@Tala @Luma who pays?")
    await place.restart()
    await place.act("ask", persona="Orin", text="and you?")
    await until(lambda: len(model.chats) == 3)  # A command is stored before it wakes the room.
    await place.coordinator.conductor.rested()

    said = [
        Shown("Tala", "Someone always pays."),
        Shown("Luma", "Is that fair?"),
        Shown("Orin", "It is a loop."),
    ]
    assert await place.turns() == said
    assert [Shown(turn.speaker, turn.text) for turn in await harness.stored("persona")] == said
    assert [turn.text for turn in await harness.stored("human")] == [
        "@Tala @Luma who pays?",
        "@Orin and you?",
    ]
    assert "Someone always pays." in model.prompts[-1]


async def test_the_commands_run_a_dialogue_from_provocation_to_erasure(place, model, harness):
    prefix, listed = place.coordinator.room.command_prefix, await place.command("help")
    assert [name for name in COMMANDS if f"`{prefix}{name.split()[0]}" not in listed] == []
    assert "Nobody here is called Zed" in await place.command("mute", persona="Zed")
    await place.command("settings", setting="provoke_turns", value="3")
    await place.command("mute", persona="Tala")

    gate = model.hold()
    await place.act("provoke", question="Should rivers have rights?")
    await until(lambda: model.chats)
    await place.command("pause")
    gate.set()
    assert await speakers(place) == []
    await place.act("inject", text="Think of the salmon.")
    await place.command("resume")
    assert len(await speakers(place)) == 3
    assert "Think of the salmon." in model.prompts[-1]
    await place.command("continue", turns=1)
    assert sorted(await speakers(place)) == ["Luma", "Luma", "Orin", "Orin"]
    assert "spoke because" in await place.command("why")

    assert "The dialogue has ended" in await place.command("end")
    assert "Erased 2" in await place.command("forget")
    assert await harness.stored("human", "injection") == []


async def test_long_texts_and_files_arrive_whole_and_the_rest_of_the_room_contract_holds(place, harness):
    room, words = place.coordinator.room, [f"word{number}" for number in range(1200)]
    await place.say("@Luma hello")
    [turn] = await harness.stored("persona")
    await room.post(harness.cast["Luma"], replace(turn, id=99, text=" ".join(words)))
    assert " ".join(part.text for part in (await place.turns())[1:]).split() == words

    files = {"chart.png": AVATAR.read_bytes(), "turns.csv": "Zoë,1\n".encode()}
    await room.notify(Notice(" ".join(words), tuple(Attachment(*file) for file in files.items())))
    assert " ".join(await place.notices()).split()[: len(words)] == words
    assert await place.files() == files

    assert list(await room.prepare()) == []
    with pytest.raises(Refusal):
        await room.neighbour("nowhere")


async def test_one_process_serves_discord_and_matrix_and_gives_each_its_digest_once(discord, matrix, harness):
    await matrix.open()
    await discord.open()  # This starts the circle afresh.
    await matrix.home.attach()
    await discord.say("@Luma a word from Discord")
    await matrix.say("@Orin a word from Matrix")
    assert (await speakers(discord), await speakers(matrix)) == (["Luma"], ["Orin"])
    rooms = [turn.room.partition(":")[0] for turn in await harness.stored("human", "persona")]
    assert rooms == ["discord", "discord", "matrix", "matrix"]

    harness.clock.advance(days=2)
    for _ in range(2):
        await Nightly(harness.circle).post_due()
    for place in (discord, matrix):
        assert len(await place.notices()) == 1
