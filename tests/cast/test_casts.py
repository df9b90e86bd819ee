"""Everything asks the room for its cast."""

import pytest

from bot.services import ensemble_of
from personas import Cast, Persona
from tests.council.conftest import TASK, voices  # noqa: F401
from tests.support.harness import until

WREN = Persona(name="Wren Ash", lens="lighthouses", voice="You are Wren, a keeper.", colour="#123456")
MOSS = Persona(name="Moss", lens="gardens", voice="You are Moss, a gardener.", caveat="no botanist")


@pytest.fixture
async def room(harness):
    await harness.start(room={"provoke_turns": 4, "follow_up_turns": 0}, council={"max_rounds": 1})
    room = await harness.room()
    await room.coordinator.recast(await ensemble_of(harness.services, Cast([WREN, MOSS])))
    return room


async def test_a_rooms_own_cast_is_in_its_prompts_forces_commands_and_digest_and_in_no_other(
    room, harness, model
):
    await room.command("provoke What is a good home?")
    await room.say("@Moss @Luma hello")
    assert set(room.speakers) == {"Wren Ash", "Moss"} and len(room.turns) == 5
    shown = [(await room.command(name)).text for name in ("personas", "help", "why", "enable")]
    assert all("Moss" in text for text in (*shown, *model.prompts)) and "Moss is no botanist." in shown[1]
    assert not any(name in text for name in ("Elowen", "Luma") for text in shown)
    assert (await room.command("mute Luma")).refused
    today = harness.clock().date()
    made = await (await harness.circle.reports_of(room.coordinator.record)).digest_with_contents(
        room.coordinator.record, today, today, room.coordinator.settings.zone
    )
    assert made[1].colours == {"Wren Ash": "#123456", "Moss": MOSS.colour}

    other = await harness.room("other")
    await other.say("@Moss @Luma hello")
    assert other.speakers == ["Luma"] and "Moss:" not in model.prompts[-1]
    assert "Elowen is no Indigenous voice. Luma is no child." in (await other.command("help")).text


async def test_its_council_seats_its_own_cast(room, voices):  # noqa: F811
    await room.command(f"council {TASK}")
    await room.circle.councils.finished(room.id)
    assert set(room.speakers) == {"Wren Ash", "Moss"}


async def test_a_muted_persona_that_left_can_be_unmuted(room):
    await room.command("mute Wren Ash")
    await room.coordinator.recast(None)
    assert (await room.command("unmute Nobody")).refused
    assert "once back in the cast" in (await room.command("unmute wren ash")).text
    assert room.coordinator.record.muted == ()


async def test_a_question_that_waits_follows_a_change_of_cast(room, model):
    model.hold()
    await room.write("@Moss hello")
    await until(lambda: model.active)
    await room.coordinator.recast(None)
    await until(lambda: room.notices)
    assert "Moss is muted or has left the cast" in room.notices[0].text
