import pytest

from bot.models import Priority
from bot.models.meter import BudgetSpent
from personas import Sampling
from tests.fakes.model_server import Reply
from tests.support.harness import ADA, BEN, MOD, until

ASK = "@Orin why?"
CALL = 117  # The scripted server reports 100 read, and writes 17 words.


@pytest.fixture(autouse=True)
def noon(harness):
    harness.clock.set("2026-03-03T12:00:00Z")


def used(room):
    return int(room.coordinator.state.allowance.describe().split()[2].replace(",", ""))


@pytest.mark.parametrize("limit", ["daily_tokens", "room_daily_tokens"])
async def test_a_spent_budget_is_told_once_survives_a_restart_and_ends_at_midnight(harness, limited, limit):
    room = await limited(**{limit: CALL + 1})
    for _ in range(4):
        await room.say(ASK, MOD)
        harness.clock.advance(minutes=10)
    assert len(room.turns) == 2 and used(room) == 2 * CALL
    [notice] = room.notices
    assert "token budget" in notice.text and "midnight (UTC)" in notice.text

    room = await limited()
    assert "token budget" in (await room.command("provoke Why?")).text
    assert f"{2 * CALL} of {CALL + 1}" in (await room.command("status")).text
    other = await harness.room("other")
    await other.say(ASK, MOD)
    assert bool(other.turns) == (limit == "room_daily_tokens")

    harness.clock.advance(hours=12)
    await room.say(ASK, MOD)
    assert len(room.turns) == 1 and used(room) == CALL


async def test_bought_turns_stop_with_the_budget_and_do_not_wake_at_midnight(harness, model, limited):
    room = await limited(daily_tokens=3 * CALL - 10)
    await room.command("provoke Why?")
    assert len(room.turns) == len(model.chats) == 3
    await room.say(ASK)
    await room.say("And so on.")
    assert ["token budget" in notice.text for notice in room.notices] == [True]
    assert not room.dialogue.turns_left and not await harness.store.dialogues.requests(room.dialogue.id)


async def test_answers_in_line_do_not_overdraw_the_budget(harness, model, limited):
    room, gate = await limited(daily_tokens=1), model.hold()
    for _ in range(3):
        await room.write(ASK)
    gate.set()
    await room.rested()
    assert (len(model.chats), len(room.turns), len(room.notices)) == (1, 1, 1)
    assert not await harness.store.dialogues.requests(room.dialogue.id)


async def test_one_member_cannot_use_up_the_day(harness, limited):
    room = await limited(daily_tokens=10 * CALL)
    await room.say(ASK)
    await room.command("continue 2", by=ADA)
    await room.say(ASK)
    await room.say(ASK, BEN)
    assert len(room.turns) == 4
    assert ["your share" in notice.text for notice in room.notices] == [True]


async def test_retries_and_dropped_turns_count_but_a_refusing_server_does_not(model, limited):
    room = await limited()
    model.say(Reply(status=401))
    await room.say(ASK)
    assert used(room) == 0
    model.say("")
    await room.say(ASK)
    assert used(room) == 100 + CALL
    model.hold()
    await room.write(ASK)
    await until(lambda: model.active)
    await room.command("pause")
    assert used(room) > 150 + CALL


async def test_other_work_pays_and_is_stopped_in_the_same_way(harness, limited):
    room = await limited(daily_tokens=1)

    def call():
        chat = [{"role": "user", "content": "Why?"}]
        return harness.services.models.main.complete(chat, Sampling(1, 1, 50, 0), Priority.TALK)

    with room.coordinator.state.allowance.paying(BEN.id):
        await call()
        with pytest.raises(BudgetSpent):
            await call()
    await call()
    assert used(room) == CALL


async def test_the_day_is_the_configs_own(harness, limited):
    await harness.start(room={"timezone": "Pacific/Auckland"})
    harness.clock.set("2026-03-03T10:30:00Z")
    room = await limited(daily_tokens=1)
    await room.say(ASK, MOD)
    harness.clock.advance(hours=1)
    await room.say(ASK, MOD)
    assert len(room.turns) == 2
