"""What erasing must leave, and the state that must survive a fault."""

import asyncio
import shutil
import stat

import pytest

from bot.commands import Call
from bot.commands.personas import welcome
from bot.jobs.upkeep import Upkeep
from bot.rooms.base import TERMINAL, Incoming
from personas import Persona
from storage import Post, RoomRecord, Store
from storage.records import DialogueState
from tests.privacy.conftest import holders
from tests.support.harness import ADA, BEN, MOD


async def test_deleting_a_remark_leaves_the_debate_after_it_and_its_journals(harness):
    await harness.start(voices={"views": True, "journals": True}, room={"reaction_turns": 0})
    room = await harness.room()
    await room.say("@Luma hello", MOD)
    post = await room.say("brb", BEN)
    await room.say("@Tala should the ferry run at night?", ADA)
    await room.command("continue 4")
    await room.coordinator.end()
    await room.rested()

    async def made():
        return await harness.stored("persona"), list(
            map(tuple, await harness.store.database.rows("SELECT * FROM notes"))
        )

    before = await made()
    await room.coordinator.deleted([post])
    assert await made() == before and await harness.store.notes.journal(room.id, room.speakers[0], 1)


@pytest.mark.parametrize("source", ["brief", "queued"])
async def test_a_setting_outlives_retention_follows_an_edit_and_is_missed_aloud(harness, source):
    await harness.start(privacy={"retention_days": 1})
    room = await harness.room()
    kept = await room.coordinator.keep(MOD, "We raed Solaris", source, Post("set"))
    await room.coordinator.edited("set", "We read Solaris")
    harness.clock.advance(days=3)
    await Upkeep(harness.circle).do_due()
    assert (await harness.store.messages.get(kept.id)).text == "We read Solaris" and not room.notices
    await room.command("forget", MOD)
    assert "was erased" in room.notices[-1].text


async def test_a_brief_that_is_switched_off_is_gone_and_the_talk_under_it_stays(harness):
    await harness.start(logs={"full": True})
    room = await harness.room()
    await room.command("host brief We study the zorbat")
    await room.say("@Orin hello")
    await room.command("host brief off")
    assert not holders(harness.config.data_dir, "zorbat") and await harness.stored("persona")


async def test_two_changes_to_the_set_up_at_once_both_hold(harness):
    room = await harness.room()
    await asyncio.gather(room.command("host schedule Monday 19:00"), room.command("host brief Be kind"))
    assert room.coordinator.record.setup.schedule and room.coordinator.record.setup.brief


async def test_a_cancelled_change_leaves_memory_as_the_store_has_it(harness):
    state, begun = (await harness.room()).coordinator.state, asyncio.Event()

    async def change():
        async with state.changing():
            await state.open_dialogue()
            begun.set()
            await asyncio.Future()

    task = asyncio.create_task(change())
    await begun.wait()
    task.cancel()
    await asyncio.wait([task])
    assert state.dialogue is None


async def test_whoever_bought_turns_still_pays_after_a_restart(harness):
    room = await harness.room(start=False)
    await room.coordinator.open_debate(Incoming(ADA, "Why?"))
    await harness.start()
    assert (await harness.room(start=False)).coordinator.state.budget.payer == ADA.id


async def test_a_dialogue_that_was_left_in_the_terminal_ends(harness):
    store = (await harness.start()).store
    await store.rooms.save(RoomRecord(TERMINAL, TERMINAL, enabled=True))
    left = await store.dialogues.start(TERMINAL, 0, harness.clock())
    await store.dialogues.save_state(left.id, DialogueState(harness.clock()))
    for minutes, has_ended in ((0, False), (31, True)):
        harness.clock.advance(minutes=minutes)
        await Upkeep(harness.circle).do_due()
        assert bool((await store.dialogues.get(left.id)).ended_at) == has_ended


async def test_the_store_and_logs_are_the_owners_alone_in_an_open_folder(harness, tmp_path):
    async with Store.open(data := tmp_path / "data"):
        data.chmod(0o755), (data / "circle.db").chmod(0o644)
    await harness.start(logs={"chat": True})
    await (await harness.room()).say("@Orin hello")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) & 0o077 for path in data.rglob("*")}
    assert modes.keys() >= {"circle.db", "circle.db-wal", "chat.log"} and not any(modes.values())


async def test_restoring_keeps_the_model_and_the_erasures_and_opt_outs_since(harness, circle, tmp_path):
    room, data = await harness.room(), harness.config.data_dir
    await room.say("@Orin my zorbat", ADA)
    await room.say("@Orin my marzipan", BEN)
    (data / "model.yaml").write_text("name: chosen\n")
    assert (await circle("backup", tmp_path / "saved")).code == 0
    await room.command("forget", ADA)
    await room.command("optout", ADA)
    await room.say("@Orin my nougat", BEN)
    await harness.stop()
    (data / "model.yaml").unlink()
    assert (await circle("restore", tmp_path / "saved")).code == 0
    await harness.start()
    assert [each.text for each in await harness.stored("human")] == ["@Orin my marzipan"]
    assert await harness.store.people.has_opted_out(ADA.id) and not holders(data, "zorbat")
    assert "chosen" in (data / "model.yaml").read_text() and holders(data, "nougat")
    await (await harness.room()).command("forget", BEN)
    assert not holders(data, "nougat", "marzipan")


async def test_restoring_over_a_damaged_store_says_what_is_lost_and_a_wrong_place_changes_nothing(
    harness, circle, tmp_path, caplog
):
    await (await harness.room()).say("@Orin my marzipan")
    await circle("backup", tmp_path / "saved.db")
    await harness.stop()
    (store := harness.config.data_dir / "circle.db").write_bytes(b"rubble" * 999)
    assert (
        "is no backup" in (await circle("restore", tmp_path / "nowhere")).err
        and b"rubble" in store.read_bytes()
    )
    result = await circle("restore", tmp_path / "saved.db")
    assert "Tell your members" in result.err + caplog.text
    assert b"marzipan" in store.read_bytes()


async def test_restoring_over_a_stale_store_keeps_the_backups_choices_and_newer_files(
    harness, circle, tmp_path
):
    room, data = await harness.room(), harness.config.data_dir
    post = await room.say("@Orin is my zorbat well?", ADA)
    await circle("backup", tmp_path / "stale")
    await room.coordinator.edited(post, "@Orin is my dog well?")
    await room.say("@Orin hello", BEN)
    await room.command("optout", BEN)
    (data / "experiments").mkdir()
    await circle("backup", tmp_path / "fresh")
    await harness.stop()
    shutil.rmtree(data)
    shutil.copytree(tmp_path / "stale", data)
    (data / "experiments").mkdir()
    (data / "experiments" / "mine.txt").touch()
    await circle("restore", tmp_path / "fresh")
    await harness.start()
    await (await harness.room()).command("forget", MOD)
    assert await harness.store.people.has_opted_out(BEN.id) and not holders(data, "zorbat")
    assert (data / "experiments" / "mine.txt").exists()


async def test_a_forgotten_persona_spoils_no_dialogue_and_comes_back_with_no_backup(
    harness, circle, tmp_path
):
    room = await harness.room()
    wren = Persona(name="Wren", lens="zorbats", voice="You are Wren.", topics=("space", "turns"))
    await welcome(Call(harness.circle, room.coordinator, MOD), wren)
    await room.say("@Wren hello")
    await circle("backup", tmp_path / "saved")
    await room.command("forget", MOD)
    assert "has left" in room.notices[-1].text and room.dialogue.turn_count
    await harness.stop()
    await circle("restore", tmp_path / "saved")
    assert not holders(harness.config.data_dir, "zorbats")
