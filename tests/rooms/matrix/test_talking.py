"""People talk with the circle on a real Synapse."""

import asyncio

import pytest

from bot.rooms.matrix import content
from tests.rooms.matrix.conftest import answered, bodies, edit_of, in_thread, reply_to
from tests.rooms.matrix.member import eventually
from tests.support.harness import until


async def test_each_way_of_mentioning_a_persona_gets_one_native_reply(quiet):
    luma, orin, tala = quiet.ids["Luma"], quiet.ids["Orin"], quiet.ids["Tala"]
    asked = [
        await quiet.say(**quiet.pill(luma, "The little one", " is wise")),
        await quiet.say("I wonder what @orin thinks"),
        await quiet.say(f"over to {tala}."),
        await quiet.say(f"over to [Luma](https://matrix.to/#/{luma}) again"),
        await quiet.say("no name here", **{"m.mentions": {"user_ids": [orin]}}),
        await quiet.say(
            "@Tala look at this", msgtype="m.image", filename="cat.png", url="mxc://localhost/cat"
        ),
    ]
    assert await quiet.speakers() == ["Luma", "Orin", "Tala"] * 2
    turns = await quiet.turns()
    assert [answered(turn) for turn in turns] == asked
    assert all(turn["content"]["m.mentions"] == {} for turn in turns)
    assert (await quiet.stored())[:4] == [
        "@Luma is wise",
        "I wonder what @orin thinks",
        "over to @Tala.",
        "over to @Luma again",
    ]


async def test_mentioning_the_circle_gets_one_answer_from_whoever_fits(quiet):
    await quiet.say(**quiet.pill(quiet.circle_id, "Circle", ": why does my rent keep going up?"))
    await quiet.say("@circle who profits from the stock market?")
    assert await quiet.speakers() == ["Tala", "Tala"]


@pytest.mark.fault(18)
async def test_links_code_notices_files_and_namesakes_address_nobody(quiet):
    namesake = await quiet.member("Luma")
    await quiet.write("https://example.org/luma/x and `@Orin`")
    await quiet.write("@Luma are you a bot too?", msgtype="m.notice")
    await quiet.write(**quiet.pill(namesake.id, "Luma", ": lunch?"))
    await quiet.write(**content.text("@Luma says another circle's persona", "m.text") | {"by": namesake})
    await quiet.write("@Luma.png", msgtype="m.image", url="mxc://localhost/cat")
    await quiet.say("!!! what a day")
    assert await quiet.turns() == []
    assert await quiet.stored() == []
    assert len(await quiet.notices()) == 1  # The greeting.


@pytest.mark.fault(22)
async def test_a_reply_addresses_its_target_and_not_those_it_quotes(quiet):
    await quiet.say("@Orin hello")
    [turn] = await quiet.turns()
    copied = {"m.mentions": {"user_ids": [quiet.ids["Orin"], quiet.ids["Tala"]]}}
    quote = f'<mx-reply><a href="https://matrix.to/#/{quiet.ids["Luma"]}">Luma</a></mx-reply>why?'
    text = f"> <{quiet.ids['Orin']}> ask @Luma\n> or @Tala\n\nwhy?"
    await quiet.say(text, formatted_body=quote, **reply_to(turn["event_id"]), **copied)
    assert await quiet.speakers() == ["Orin", "Orin"]
    assert await quiet.stored() == ["@Orin hello", "why?"]


@pytest.mark.fault(21)
async def test_a_thread_addresses_its_persona_and_is_answered_in_place(quiet):
    await quiet.say("@Orin hello")
    root = (await quiet.turns())[0]["event_id"]
    await quiet.connect(room={"follow_up_turns": 1})  # What it knew of the root is gone.
    asked = await quiet.say("but why?", **in_thread(root))
    _, answer, added = await quiet.turns()
    assert answer["sender"] == quiet.ids["Orin"]
    assert answer["content"]["m.relates_to"] == {
        "rel_type": "m.thread",
        "event_id": root,
        "m.in_reply_to": {"event_id": asked},
        "is_falling_back": False,
    }
    assert added["content"]["m.relates_to"]["event_id"] == root

    await quiet.command("!settings follow_up_turns 0", **in_thread(root))
    assert (await quiet.notices())[-1]["content"]["m.relates_to"]["event_id"] == root
    await quiet.say("go on", **in_thread(root, added["event_id"]))
    await quiet.say("@Luma and you?", **in_thread(root, answer["event_id"]))
    assert [turn["sender"] for turn in (await quiet.turns())[3:]] == [added["sender"], quiet.ids["Luma"]]

    await quiet.command("!continue 1")  # Not in the thread.
    assert "m.relates_to" not in (await quiet.turns(6))[5]["content"]


async def test_people_who_reply_to_each_other_are_left_alone(quiet):
    await quiet.command("!settings reaction_turns 2")
    ada = await quiet.member("Ada")
    asked = await quiet.say("@Luma hello")
    await quiet.say("I doubt it, Mo", ada, **reply_to(asked))
    assert await quiet.speakers() == ["Luma"]
    assert [(m.speaker, m.author) for m in await quiet.harness.stored("human")][1] == (
        "Ada",
        f"matrix:{ada.id}",
    )


async def test_typing_is_shown_and_cleared_and_peoples_typing_is_noticed(quiet, model):
    async def typists():
        await quiet.mod.sync()
        return quiet.mod.client.rooms[quiet.room].typing_users

    async def nobody_types():
        return not await typists()

    gate = model.hold()
    await quiet.write("@Luma hello")
    assert await eventually(typists) == [quiet.ids["Luma"]]
    gate.set()
    await eventually(nobody_types, timeout=25)  # Left alone, it would last for 30 s.

    assert quiet.coordinator.state.people.quiet_at is None
    await quiet.mod.client.room_typing(quiet.room)
    await until(lambda: quiet.coordinator.state.people.quiet_at)


async def test_a_models_text_is_formatted_and_notifies_nobody_by_name(quiet, model):
    model.say(f"It is **very** odd, Mo, that <b>@room</b> and {quiet.mod.id} agree.")
    await quiet.say("@Luma hello")
    [turn] = await quiet.turns()
    assert "<strong>very</strong>" in turn["content"]["formatted_body"]
    assert "&lt;b&gt;@room&lt;/b&gt;" in turn["content"]["formatted_body"]
    assert quiet.mod.call("GET", "notifications", query="?only=highlight")["notifications"] == []


@pytest.mark.fault(23)
async def test_edits_and_redactions_reach_the_store_and_are_not_answered(quiet):
    ada = await quiet.member("Ada")
    first, second = await quiet.say("@Luma is it fiar?", ada), await quiet.say("@Orin my pin is 1234", ada)
    await quiet.say(by=ada, **edit_of(first, "@Luma is it fair?"))
    await quiet.say(by=quiet.mod, **edit_of(first, "words put in Ada's mouth"))
    await quiet.heard(ada.redact(quiet.room, second))
    assert await quiet.stored() == ["@Luma is it fair?"]

    slip = await quiet.say(by=ada, **edit_of(first, "@Luma my pin is 1234"))
    await quiet.heard(ada.redact(quiet.room, slip))
    assert await quiet.stored() == []
    assert await quiet.speakers() == ["Luma", "Orin"]


async def test_the_words_of_a_command_can_be_edited_and_redacted(quiet):
    asked = await quiet.say(f"!ask {quiet.ids['Tala']} who pyas?")
    assert [answered(turn) for turn in await quiet.turns(1)] == [asked]
    await quiet.say(**edit_of(asked, "!ask Tala who pays?"))
    assert await quiet.stored() == ["@Tala who pays?"]
    assert "Noted" in await quiet.command("!inject think of bees")
    await quiet.heard(quiet.mod.redact(quiet.room, asked))
    assert await quiet.stored() == []
    assert len(await quiet.notices()) == 2  # The greeting and the note: no command is repeated.


async def test_an_edited_injection_is_taken_back(quiet):
    await quiet.say("@Luma hello")
    injected = await quiet.say("!inject think of bees")
    dialogue = (await quiet.harness.store.dialogues.latest(f"matrix:{quiet.room}")).id
    assert await quiet.harness.store.messages.injections(dialogue)
    await quiet.say(**edit_of(injected, "!inject think of wasps"))
    assert not await quiet.harness.store.messages.injections(dialogue)


async def test_commands_follow_power_levels_as_they_change(quiet):
    ada = await quiet.member("Ada")
    assert "for this room's moderators" in await quiet.command("!pause", ada)
    quiet.mod.set_level(quiet.room, ada.id, 50)
    assert "Paused" in await quiet.command("!pause", ada)
    quiet.mod.set_state(quiet.room, "m.room.power_levels", users={quiet.mod.id: 100})
    assert "for this room's moderators" in await quiet.command("!resume", ada)
    assert "Resumed" in await quiet.command(**quiet.pill(quiet.circle_id, "Circle", ": !resume"))
    assert "There is no command !halp" in await quiet.command("!halp", ada)
    assert {notice["content"]["msgtype"] for notice in await quiet.notices()} == {"m.notice"}


async def test_a_slow_command_does_not_hold_up_the_room(quiet, harness, monkeypatch):
    await quiet.say("@Luma hello")
    harness.timings.matrix_command = 0.1
    monkeypatch.setattr(quiet.harness.services.reports, "dialogue", lambda *_: asyncio.Event().wait())
    await quiet.write("!analyze")
    assert "Paused" in await quiet.command("!pause")


async def test_an_invitation_brings_the_circle_to_a_version_12_room_without_its_history(quiet):
    ada = await quiet.member("Ada", joins=False)
    wanted = {"room_version": "12", "creation_content": {"additional_creators": [ada.id]}, "invite": [ada.id]}
    quiet.room = quiet.mod.call("POST", "createRoom", body=wanted)["room_id"]
    ada.call("POST", "rooms", quiet.room, "join", body={})
    await quiet.write("@Luma are you there?")
    await quiet.write("!provoke too early")
    await quiet.invite_circle()

    assert quiet.mod.call("GET", "rooms", quiet.room, "state", "m.room.power_levels")["users"] == {}
    assert "muted" in await quiet.command("!mute Tala")
    assert "may speak" in await quiet.command("!unmute Tala", ada)
    await quiet.say("@Orin and now?")
    assert await quiet.speakers() == ["Orin"]
    assert await quiet.stored() == ["@Orin and now?"]


async def test_only_allowed_users_can_invite_the_circle(quiet, caplog):
    stranger = await quiet.member("Sam", joins=False)

    async def answer():
        membership = stranger.membership(room, quiet.circle_id)
        return membership != "invite" and membership

    room = stranger.call("POST", "createRoom", body={"invite": [quiet.circle_id]})["room_id"]
    assert await eventually(answer) == "leave"
    assert "matrix.inviters" in caplog.text

    await quiet.harness.stop()
    room = stranger.call("POST", "createRoom", body={"invite": [quiet.circle_id]})["room_id"]
    await quiet.connect(matrix={"inviters": ["*:localhost"]})
    assert await eventually(answer) == "join"


async def test_enable_says_what_it_lacks_and_brings_back_a_persona(quiet):
    await quiet.move_to(power_level_content_override={"invite": 50})
    [notice] = bodies(await quiet.notices())
    assert "The circle is off here" in notice
    assert quiet.ids["Luma"] in notice

    quiet.mod.set_level(quiet.room, quiet.circle_id, 50)
    quiet.mod.set_state(quiet.room, "m.room.power_levels", events_default=10)
    assert "power level 10" in await quiet.command("!enable")
    quiet.mod.set_state(quiet.room, "m.room.power_levels", events_default=0)
    assert "The circle is here" in await quiet.command("!enable")

    quiet.mod.call("POST", "rooms", quiet.room, "kick", body={"user_id": quiet.ids["Luma"]})
    assert "`!enable` brings back" in await quiet.command("@Luma hello?")
    await quiet.command("!enable")
    await quiet.say("@Luma and now?")
    assert await quiet.speakers() == ["Luma"]


async def test_removing_the_circle_takes_the_personas_along_and_it_can_come_back(quiet):
    await quiet.move_to()
    quiet.mod.call("POST", "rooms", quiet.room, "kick", body={"user_id": quiet.circle_id})

    async def alone():
        return list(quiet.mod.call("GET", "rooms", quiet.room, "joined_members")["joined"]) == [quiet.mod.id]

    async def greeted_again():
        return len(await quiet.notices()) == 2

    await eventually(alone)
    assert not quiet.coordinator.state.record.enabled
    await quiet.write("@Luma said behind your back")
    await quiet.invite_circle()
    await eventually(greeted_again)
    await quiet.say("@Orin welcome back")
    assert await quiet.speakers() == ["Orin"]


async def test_the_digest_can_go_to_another_room_of_the_circle(quiet):
    first = quiet.room
    await quiet.move_to(name="Digests")
    digests, quiet.room = quiet.room, first
    assert "no such room" in await quiet.command("!settings digest_room Elsewhere")
    assert f"matrix:{digests}" in await quiet.command("!settings digest_room Digests")
    assert f"matrix:{digests}" in await quiet.command(f"!settings digest_room {digests}")
