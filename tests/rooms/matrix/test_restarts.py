"""Stops, crashes and a homeserver in trouble: nothing is lost, and nothing is said twice."""

import asyncio
import re
import sqlite3
from contextlib import closing

import nio
import pytest

from bot.errors import SetupError
from bot.jobs.upkeep import Upkeep
from bot.rooms.base import Attachment, Notice
from bot.rooms.matrix.saved import MAIN
from storage import StoreError
from tests.rooms.matrix.conftest import QUIET, answered, bodies, edit_of
from tests.support.harness import until
from tests.support.synapse import CHEAP_PASSWORDS, NO_RATE_LIMITS, Synapse


@pytest.fixture(scope="module")
def synapse(tmp_path_factory):
    """It keeps its data on disk, so that it can be stopped."""
    with Synapse(tmp_path_factory.mktemp("synapse"), **NO_RATE_LIMITS, **CHEAP_PASSWORDS) as server:
        yield server


def revoke(home, name):
    token = home.saved.logins[name].token
    home.synapse.call("POST", "/_matrix/client/v3/logout", {}, token)
    return token


def pauses(caplog):
    return [int(seconds) for seconds in re.findall(r"Trying again in (\d+) s", caplog.text)]


async def test_a_mention_between_set_up_and_the_first_start_is_answered(home):
    await home.set_up()
    asked = await home.write("@Luma is anyone here?")
    await home.connect(room=QUIET)
    assert [answered(turn) for turn in await home.turns(1)] == [asked]


@pytest.mark.fault(24)
async def test_a_missed_mention_is_answered_once_even_behind_150_messages(quiet):
    await quiet.say("@Orin before the stop")
    await quiet.command("!mute Tala")
    ada = await quiet.member("Ada")
    await quiet.command("!optout", ada)  # Spares the test 150 embeddings.
    await quiet.harness.stop()
    asked = await quiet.write("@Luma while you were away")
    for number in range(150):
        last = ada.send_raw(quiet.room, {"msgtype": "m.text", "body": f"chatter {number}"})
    await quiet.connect()
    await quiet.heard(last)
    assert answered((await quiet.turns(2))[1]) == asked

    await quiet.connect()
    await quiet.say("@Orin after another stop")
    assert await quiet.speakers() == ["Orin", "Luma", "Orin"]
    assert len(await quiet.notices()) == 3  # The greeting, and each command once.


@pytest.mark.fault(24)
async def test_what_is_no_longer_recent_gets_no_answer_but_still_protects_its_author(quiet):
    kept, deleted = await quiet.say("@Luma first"), await quiet.say("@Luma second")
    await quiet.harness.stop()
    late = await quiet.write("@Orin too long ago")
    await quiet.write("!provoke too long ago")
    await quiet.write(**edit_of(kept, "@Luma the first"))
    quiet.mod.redact(quiet.room, deleted)
    last = await quiet.write("!optout")
    quiet.harness.clock.advance(minutes=31)
    await quiet.connect()
    await quiet.heard(last)
    await until(lambda: quiet.harness.store.people.has_opted_out(f"matrix:{quiet.mod.id}"))
    assert await quiet.stored() == ["@Luma the first"]
    assert await quiet.speakers() == ["Luma", "Luma"]
    assert [answered(each) for each in await quiet.notices() if "was away" in bodies([each])[0]] == [late]


async def test_a_command_read_again_after_a_crash_neither_runs_twice_nor_passes_in_silence(quiet):
    async def crash_before_the_cursor_moved(to):
        await quiet.harness.store.rooms.remember(f"cursor matrix:{quiet.room}", to)
        await quiet.connect()

    before = await quiet.say("good morning")
    asked = await quiet.say("!ask Luma hello")
    await crash_before_the_cursor_moved(before)
    await quiet.heard(asked)
    assert [answered(turn) for turn in await quiet.turns()] == [asked]

    bought = await quiet.say("!continue 1")
    await quiet.turns(2)
    await crash_before_the_cursor_moved(asked)
    await quiet.heard(bought)
    assert (len(await quiet.turns()), len(await quiet.notices())) == (2, 2)

    await quiet.harness.stop()
    cut_short = await quiet.write("!continue 1")
    await quiet.harness.start()
    await quiet.harness.store.rooms.remember(f"command matrix:{quiet.room}", cut_short)
    await quiet.attach()
    await quiet.heard(cut_short)
    assert "was stopped during this" in bodies(await quiet.notices())[-1] and len(await quiet.turns()) == 2


async def test_a_persona_added_after_set_up_speaks_through_the_circles_account(quiet, caplog):
    quiet.cast_settings = {"members": [*quiet.ids, "Nyra"]}
    await quiet.harness.edit(cast=quiet.cast_settings)
    await until(lambda: "Nyra has no Matrix account yet" in caplog.text)
    assert (await quiet.command("@Nyra hello")).startswith("**Nyra:** ")
    await quiet.connect()
    assert (await quiet.command("@Nyra again")).startswith("**Nyra:** ")


async def test_a_crash_between_sending_and_recording_posts_nothing_twice(secret):
    await secret.say("@Luma hello")
    [turn] = await secret.harness.stored("persona")
    posts = await secret.harness.store.messages.posts(turn.id)
    # The transaction id alone is enough.
    assert await secret.coordinator.room.post(secret.harness.cast["Luma"], turn) == posts

    # And so is the look at the room, once the homeserver has forgotten the transaction.
    await secret.harness.store.messages.queue(turn)
    await secret.harness.stop()
    secret.synapse.stop()
    with closing(sqlite3.connect(secret.synapse.database)) as database, database:
        assert database.execute("DELETE FROM event_txn_id_device_id").rowcount
    secret.synapse.start()
    await secret.connect()
    await secret.say("@Orin hello")
    assert await secret.speakers() == ["Luma", "Orin"]


@pytest.mark.fault(34)
async def test_lost_answers_and_rate_limits_cost_nothing(proxy, quiet, caplog):
    caplog.set_level("INFO", "bot")
    proxy.lose_answer("/send/")
    proxy.answer("/send/", 429, **{"Retry-After": "2"})
    await quiet.say("@Luma hello")
    assert await quiet.speakers() == ["Luma"]
    assert proxy.count("/send/") == 4  # With the greeting.
    assert "wait 2 s" in caplog.text


async def test_a_file_that_the_homeserver_refuses_is_named_and_the_text_goes(proxy, quiet):
    proxy.answer("/media/v3/upload", 413, {"errcode": "M_TOO_LARGE", "error": "Too large"})
    await quiet.coordinator.room.notify(Notice("Your export.", (Attachment("all.csv", b"a,b"),)))
    assert bodies(await quiet.notices())[1:] == [
        "Your export.",
        "all.csv is left out. The homeserver refused: Too large (413).",
    ]


async def test_a_message_that_could_not_be_stored_is_read_again(quiet):
    messages = quiet.harness.store.messages

    async def full_disk(message):
        del messages.add
        raise StoreError("The disk is full.")

    messages.add = full_disk
    await quiet.say("@Luma hello")
    assert await quiet.speakers(1) == ["Luma"]


async def test_a_sync_that_breaks_inside_nio_loses_nothing(quiet):
    async def break_once(client, response):
        if client.user_id == quiet.circle_id:
            monkeypatch.undo()
            raise KeyError("a field that nio expected")

    await quiet.harness.stop()
    asked = await quiet.write("@Luma hello")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(nio.AsyncClient, "_handle_to_device", break_once)
        await quiet.connect()
        await quiet.heard(asked)
    assert await quiet.speakers(1) == ["Luma"]


async def test_a_room_that_was_left_while_circle_was_down_is_switched_off(quiet):
    first = quiet.room
    await quiet.move_to()
    await quiet.harness.stop()
    quiet.mod.call("POST", "rooms", quiet.room, "kick", body={"user_id": quiet.circle_id})
    quiet.room = first
    await quiet.connect()

    async def enabled_only_here():
        return [room.enabled for room in await quiet.harness.store.rooms.all()] == [True, False]

    await until(enabled_only_here)


async def test_a_dead_homeserver_is_waited_for_with_growing_pauses(quiet, model, caplog):
    gate = model.hold("Worth the wait.")
    await quiet.write("@Luma hello")
    await until(lambda: model.chats)
    quiet.synapse.stop()
    try:
        await until(lambda: len(pauses(caplog)) >= 2)
        assert pauses(caplog)[0] < pauses(caplog)[1]
        assert "The homeserver cannot be reached" in caplog.text
        gate.set()
        await quiet.platform.check()  # Nor would it stop a start.
        assert f"The homeserver at {quiet.synapse.url} does not answer" in caplog.text
    finally:
        await asyncio.to_thread(quiet.synapse.start)
    await quiet.say("@Orin are you back?")
    assert await quiet.speakers() == ["Luma", "Orin"]
    assert bodies(await quiet.turns())[0] == "Worth the wait."


async def test_a_revoked_token_is_named_and_backed_off_from_and_set_up_mends_it(proxy, secret, caplog):
    tokens = [revoke(secret, "Luma")]
    assert "no longer accepts the token" in await secret.command("@Luma hello")
    tokens.append(revoke(secret, MAIN))
    await secret.write("anyone?")
    await until(lambda: f"token of {secret.circle_id}" in caplog.text, 60)
    assert pauses(caplog)[-1] == 300
    assert not secret.running.done()
    with pytest.raises(
        SetupError, match=f"token of {secret.circle_id}. Run `circle setup matrix --homeserver"
    ):
        await secret.connect()
    assert not any(token in caplog.text for token in tokens)

    await secret.set_up(cast=secret.ids)
    await secret.connect()
    await secret.say("@Luma are you back?")
    assert await secret.speakers() == ["Luma"]


@pytest.mark.parametrize("while_down", [False, True])
async def test_a_room_that_circle_was_removed_from_is_erased_after_the_grace_period(
    quiet, harness, while_down
):
    async def kept_after(days):
        harness.clock.advance(days=days)
        await Upkeep(harness.circle).do_due()
        return bool(await harness.stored("human"))

    await quiet.move_to()  # Nobody outranks the circle in the room that it made.
    await quiet.say("@Orin my xylophone")
    assert await kept_after(0)
    if while_down:
        await harness.stop()
    quiet.mod.call("POST", "rooms", quiet.room, "kick", body={"user_id": quiet.circle_id})
    if while_down:
        await quiet.connect()

    async def is_off():
        return not (await harness.store.rooms.get(f"matrix:{quiet.room}")).enabled

    await until(is_off)
    assert await kept_after(0) and await kept_after(6.9) and not await kept_after(0.2)
