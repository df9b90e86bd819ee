"""Context, files, roles and reactions, in a plain room and in an encrypted one."""

import io

import pytest

from bot.rooms.matrix.attachments import POLL
from tests.rooms.matrix.conftest import QUIET, SMALL_CAST, bodies, edit_of, in_thread, reply_to
from tests.rooms.matrix.member import eventually
from tests.support.harness import USERS_VOICES, until


@pytest.fixture(params=[False, True], ids=["plain", "encrypted"])
async def room(request, home):
    home.encrypted = request.param
    return await (await home.set_up(encrypted=request.param, cast=SMALL_CAST[:2])).connect(room=QUIET)


async def react(room, event, key):
    relation = {"m.relates_to": {"rel_type": "m.annotation", "event_id": event, "key": key}}
    sent = room.mod.call("PUT", "rooms", room.room, "send", "m.reaction", f"r{event}{key}", body=relation)
    return await room.heard(sent["event_id"])


async def test_earlier_messages_a_reply_and_a_file_are_read(room, model):
    old = await room.say("Herons nest by the old mill.")
    typo = await room.say("The council will pave the mrash.")
    await room.say(**edit_of(typo, "The council will pave the marsh."))
    await room.say("An aside in a thread.", **in_thread(old))
    await room.command("!settings context_messages 1")
    await room.command("!settings context_messages 8")
    await room.say("@Orin is this legal?", **reply_to(old))
    assert "pave the marsh" in model.prompts[-1] and "Herons nest" in model.prompts[-1]
    assert "aside" not in model.prompts[-1] and "settings" not in model.prompts[-1]

    essay = b"Lighthouses should be run by cooperatives."
    sent, keys = await room.mod.client.upload(io.BytesIO(essay), encrypt=room.encrypted, filesize=len(essay))
    where = {"file": keys | {"url": sent.content_uri}} if keys else {"url": sent.content_uri}
    await room.say("@Orin and my essay?", msgtype="m.file", filename="essay.txt", **where)
    assert "run by cooperatives" in model.prompts[-1]
    await room.command("!forget")
    rows = await room.harness.store.database.rows("SELECT text FROM messages")
    assert not any(word in row[0] for row in rows for word in ("Lighthouses", "Herons", "marsh"))


async def test_reactions_redo_withdraw_and_ask(room, model):
    model.say("Turnips are the answer.", "Parsnips, on reflection.", "A fine idea.")
    await room.say("@Orin what shall we grow?")
    await react(room, (await room.turns(1))[-1]["event_id"], "🔁")
    await until(lambda: len(model.chats) == 2)
    await room.coordinator.rested()
    [turn] = [each for each in await room.turns(1) if each["content"].get("body")]
    assert bodies([turn]) == ["Parsnips, on reflection."]
    await react(room, turn["event_id"], "🗑️")
    assert not await room.harness.stored("persona")
    await react(room, await room.say("Let us keep goats."), "⭕")
    await until(lambda: "keep goats" in model.prompts[-1])


async def test_a_closing_offers_reactions_and_one_of_them_goes_on(home):
    quiet = await (await home.set_up()).connect(voices=USERS_VOICES, room={"answer_seconds": 0})
    await quiet.command("!settings threads true")
    asked = await quiet.say("!provoke Should our library stop charging late fees?")
    turns = await quiet.turns(12)
    assert {turn["content"]["m.relates_to"]["event_id"] for turn in turns} == {asked}

    async def offered():
        found = [
            e["content"]["m.relates_to"] for e in quiet.mod.wire(quiet.room) if e["type"] == "m.reaction"
        ]
        return len(found) == 3 and found

    first = (await eventually(offered))[0]
    await react(quiet, first["event_id"], "▶️ Go on")
    assert len(await quiet.turns(13)) > 12


async def test_roles_name_people_and_hosts_need_no_power(quiet):
    ada, ben = await quiet.member("Ada"), await quiet.member("Ben")
    assert "Ada" in await quiet.command(f"!host roles hosts {ada.id}")
    await quiet.command("!host roles users *:elsewhere.example")
    assert "certain roles" in await quiet.command("@Orin hello", ben)
    assert "Orin" in await quiet.command("!host cast Orin", ada)
    await quiet.say("@Orin hello")
    assert await quiet.speakers(1) == ["Orin"]


async def test_being_put_in_a_room_by_the_server_is_no_consent(quiet):
    main = quiet.coordinator.room.identities.main
    quiet.room = quiet.mod.call("POST", "createRoom", body={"preset": "public_chat"})["room_id"]
    await main.request("POST", f"/_matrix/client/v3/join/{quiet.room}", {})
    await quiet.arrived()
    await quiet.say("@Orin hello")
    assert not await quiet.stored() and not await quiet.notices()
    assert "The circle is here" in await quiet.command("!enable")


async def test_a_vote_counts_each_persons_latest_answer(room):
    async def poll(number):
        votes = await room.harness.store.votes.unfinished(f"matrix:{room.room}")
        return votes and len(votes[0].totals) == number and votes[0].closes and votes[0].posts[-1]

    await room.command("!settings provoke_turns 1")
    await room.write("!circle vote Should we meet monthly?")
    for number, answers in enumerate(["01", "0"]):
        post = await eventually(lambda number=number: poll(number))
        for answer in answers:
            body = {
                f"{POLL}.response": {"answers": [answer]},
                "m.relates_to": {"rel_type": "m.reference", "event_id": post},
            }
            await room.mod.client.room_send(
                room.room, f"{POLL}.response", body, ignore_unverified_devices=True
            )
        room.harness.clock.advance(seconds=100)

    async def moved():
        return [
            each for each in await room.notices() if "1 from No to Yes" in each["content"].get("body", "")
        ]

    [result] = await eventually(moved)
    assert "Before the debate: Yes 0, No 1" in result["content"]["body"]
    assert "Yes 1, No 0" in await room.command("!decide We meet monthly.")
