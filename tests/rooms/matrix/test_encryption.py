"""Encrypted rooms, with a person whose client really encrypts."""

import json

import pytest
import vodozemac
from aiohttp import web

from bot.rooms.base import AVATAR, Attachment, Notice
from bot.rooms.matrix.account import Account
from tests.rooms.matrix.conftest import answered, bodies, edit_of
from tests.support.harness import until

ENCRYPTION = {"algorithm": "m.megolm.v1.aes-sha2"}


def plain_text(home):
    return [event for event in home.mod.wire(home.room) if event["type"] == "m.room.message"]


def signed_devices(home, user):
    """The user's devices whose chain of signatures, up to the master key, holds."""
    known = home.mod.call("POST", "keys", "query", body={"device_keys": {user: []}})

    def check(thing, signer):
        [(name, key)] = signer["keys"].items()
        bare = {k: v for k, v in thing.items() if k not in ("signatures", "unsigned")}
        signature = vodozemac.Ed25519Signature.from_base64(thing["signatures"][user][name])
        text = json.dumps(bare, sort_keys=True, separators=(",", ":"))
        vodozemac.Ed25519PublicKey.from_base64(key).verify_signature(text.encode(), signature)

    check(known["self_signing_keys"][user], known["master_keys"][user])
    for device in known["device_keys"][user].values():
        check(device, known["self_signing_keys"][user])
    return list(known["device_keys"][user])


@pytest.mark.fault(25)
async def test_personas_read_and_write_across_a_restart_and_for_new_members_and_devices(secret, model):
    model.say("Sharing is fair.", "Loops close.", "Someone pays.", "Still fair.")
    asked = await secret.say("@Luma what is fiar?")
    await secret.say(**edit_of(asked, "@Luma what is fair?"))
    await secret.harness.stop()
    await secret.write("@Orin are you there?")
    await secret.connect()
    assert bodies(await secret.turns(2)) == ["Sharing is fair.", "Loops close."]
    assert await secret.stored() == ["@Luma what is fair?", "@Orin are you there?"]

    ada = await secret.member("Ada")
    await secret.say("@Orin who pays?", ada)
    assert bodies(await secret.turns(reader=ada)) == ["Someone pays."]
    login = {"type": "m.login.password", "identifier": {"type": "m.id.user", "user": ada.id}}
    phone = await secret.device(ada.call("POST", "login", body=login | {"password": "secret"}))
    await secret.say("@Orin and now?", phone)
    assert bodies(await secret.turns(reader=phone)) == ["Still fair."]

    secret.mod.call("POST", "rooms", secret.room, "kick", body={"user_id": ada.id})
    await secret.say("@Orin she has gone")
    keys = [event["content"].get("session_id") for event in secret.mod.wire(secret.room)]
    assert keys[-1] not in keys[:-1]
    assert plain_text(secret) == []


async def test_each_device_is_cross_signed_and_so_is_one_that_replaces_it(home, model):
    await home.set_up(encrypted=True)
    for login in home.saved.logins.values():
        assert signed_devices(home, login.user) == [login.device]

    old = home.saved.logins["Luma"]
    home.folder.key_store(old).unlink()
    await home.set_up(encrypted=True)
    new = home.saved.logins["Luma"]
    assert new.signing_keys == old.signing_keys
    assert signed_devices(home, new.user) == [new.device] != [old.device]
    await home.connect(room={"follow_up_turns": 0})
    await home.say("@Luma hello")
    assert await home.speakers() == ["Luma"]


async def test_a_chart_is_sent_as_an_encrypted_attachment(secret):
    picture = AVATAR.read_bytes()
    await secret.coordinator.room.notify(Notice("Digest", (Attachment("chart.png", picture, "A chart"),)))
    content = (await secret.notices())[-1]["content"]
    assert (content["msgtype"], content["filename"], content["body"]) == ("m.image", "chart.png", "A chart")
    assert "url" not in content
    assert picture[:64] not in (await secret.mod.client.download(content["file"]["url"])).body
    assert await secret.mod.open(content["file"]) == picture
    assert plain_text(secret) == []


async def test_no_plain_text_follows_encryption_being_switched_on_in_mid_send(proxy, quiet, model):
    async def encrypt_and_limit(forward):
        quiet.mod.call("PUT", "rooms", quiet.room, "state", "m.room.encryption", body=ENCRYPTION)
        return web.json_response({"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 1}, status=429)

    proxy.once("/send/m.room.message/", encrypt_and_limit)
    model.say("For your eyes only.")
    await quiet.say("@Luma hello")
    assert bodies(await quiet.turns()) == ["For your eyes only."]
    await quiet.command("!status")
    assert bodies(plain_text(quiet))[-1] == "@Luma hello"


async def test_a_key_that_could_not_be_shared_is_shared_before_the_message_goes(proxy, secret):
    proxy.answer("/keys/claim", 502)
    proxy.answer("/sendToDevice/", 502)
    await secret.say("@Luma hello")
    assert await secret.speakers() == ["Luma"]
    assert proxy.faults_left == 0


async def sealed_without_sharing(home, text):
    """A message under a new key, and a way to send that key later."""
    client = home.mod.client
    client.olm.create_outbound_group_session(home.room)
    session = client.olm.outbound_group_sessions[home.room]
    [(_, key_messages)] = client.olm.share_group_session_parallel(home.room, [home.circle_id], True)
    session.shared = True
    _, content = client.encrypt(home.room, "m.room.message", {"msgtype": "m.text", "body": text})
    return content, lambda: home.mod.call("PUT", "sendToDevice", "m.room.encrypted", text, body=key_messages)


@pytest.mark.fault(25)
async def test_a_message_that_cannot_be_decrypted_gets_one_notice_that_says_why(secret, harness):
    harness.timings.matrix_key = 0.1
    await secret.say("hello")
    mod, room = secret.mod, secret.room
    lost, _ = await sealed_without_sharing(secret, "@Luma lost")
    events = [mod.send_raw(room, lost, "m.room.encrypted")]
    await secret.heard(mod.send_raw(room, lost, "m.room.encrypted"))

    withheld, _ = await sealed_without_sharing(secret, "@Luma withheld")
    refusal = {"code": "m.unverified", "session_id": withheld["session_id"], "room_id": room}
    mod.call(
        "PUT",
        "sendToDevice",
        "m.room_key.withheld",
        "1",
        body={"messages": {secret.circle_id: {"*": refusal}}},
    )
    events.append(mod.send_raw(room, withheld, "m.room.encrypted"))
    events.append(await secret.heard(mod.send_raw(room, {"algorithm": "rot13"}, "m.room.encrypted")))

    await secret.connect()
    mod.client.invalidate_outbound_session(room)
    await secret.say("@Orin this one works")
    notices = (await secret.notices())[1:]
    assert [answered(notice) for notice in notices] == events
    for text, reason in zip(bodies(notices), ("never reached me", "verified devices", "cipher"), strict=True):
        assert "cannot decrypt" in text
        assert reason in text
    assert await secret.speakers() == ["Orin"]


async def test_a_key_that_comes_after_its_message_is_waited_for(secret, harness):
    harness.timings.matrix_key = 60
    await secret.say("hello")
    content, send_key = await sealed_without_sharing(secret, "@Luma a slow key")
    del content["sender_key"], content["device_id"]  # As the specification now allows.
    event = secret.mod.send_raw(secret.room, content, "m.room.encrypted")
    await until(lambda: event in secret.coordinator.room._origins)
    send_key()
    await secret.heard(event)
    assert await secret.speakers() == ["Luma"]
    assert len(await secret.notices()) == 1  # The greeting.


async def test_what_only_encryption_can_carry_past_the_homeserver_does_no_harm(secret, caplog):
    asked = await secret.say("@Luma hello")
    await secret.mod.send(secret.room, {"redacts": asked}, "m.room.redaction")
    odd = {"m.mentions": {"user_ids": [7, {}]}, "formatted_body": [], "m.relates_to": {"m.in_reply_to": 1}}
    await secret.write(None)
    await secret.say("half an emoji \ud83d", **odd)
    assert await secret.stored() == ["@Luma hello", "half an emoji ?"]
    assert "passed over" not in caplog.text


async def test_a_garbled_key_does_not_cost_the_keys_behind_it(secret):
    await secret.say("hello")
    content, send_key = await sealed_without_sharing(secret, "@Luma behind rubbish")
    await secret.harness.stop()
    [device] = secret.mod.client.device_store.active_user_devices(secret.circle_id)
    rubbish = {
        "algorithm": "m.olm.v1.curve25519-aes-sha2",
        "sender_key": device.curve25519,
        "ciphertext": {device.curve25519: {"type": 0, "body": "rubbish"}},
    }
    to_circle = {"messages": {secret.circle_id: {"*": rubbish}}}
    secret.mod.call("PUT", "sendToDevice", "m.room.encrypted", "1", body=to_circle)
    send_key()
    event = secret.mod.send_raw(secret.room, content, "m.room.encrypted")
    await secret.connect()
    await secret.heard(event)
    assert await secret.speakers() == ["Luma"]


async def test_one_time_keys_are_published_again_when_all_are_used_up(proxy, home):
    await home.set_up(encrypted=True, cast=["Luma"])
    login = home.saved.logins["Luma"]
    wanted = {"one_time_keys": {login.user: {login.device: "signed_curve25519"}}}

    async def claim():
        return home.mod.call("POST", "keys", "claim", body=wanted)["one_time_keys"].get(login.user)

    # Synapse says zero. Other homeservers leave out the algorithm, or the whole count.
    for count in ({"signed_curve25519": 0}, {}, None):

        async def counted(forward, count=count):
            body = json.loads((await forward()).body) | {"device_one_time_keys_count": count}
            return web.json_response({key: value for key, value in body.items() if value is not None})

        while await claim():
            pass
        proxy.once("/sync", counted)
        async with Account(home.folder, home.saved, login) as luma:
            await luma.update()
        assert login.device in await claim()
