"""Slash commands as Discord sees them."""

import pytest

from bot.commands import COMMANDS
from tests.fakes.discord import ImpossibleAction

FOR_MODERATORS = set(
    [
        "enable",
        "disable",
        "settings",
        "inject",
        "pause",
        "resume",
        "end",
        "mute",
        "unmute",
        "digest",
        "export",
    ]
)
FOR_EVERYONE = set(
    [
        "provoke",
        "ask",
        "continue",
        "why",
        "status",
        "personas",
        "help",
        "analyze",
        "forget",
        "optout",
        "optin",
    ]
)

ARGUMENTS = {
    "decide": {"decision": "We build a tram."},
    "provoke": {"question": "What is fair?"},
    "ask": {"persona": "Luma", "text": "Why?"},
    "inject": {"text": "Talk about cake.", "persona": "Orin"},
    "continue": {"turns": 2},
    "council": {"task": "Should we build a tram?"},
    "mute": {"persona": "Tala"},
    "unmute": {"persona": "Tala"},
    "journal": {"persona": "Luma"},
    "settings": {"setting": "timezone", "value": "Asia/Tokyo"},
}


async def test_every_command_is_registered_with_its_permissions(quiet):
    registered = {command["name"]: command for command in quiet.bot.commands[None]}
    assert set(registered) == {name.split()[0] for name in COMMANDS} | {
        "Ask the circle",
        "Record as a decision",
    }
    assert registered["persona"]["default_member_permissions"]
    assert {"cast", "pause", "mute"} <= {each["name"] for each in registered["host"]["options"]}
    assert all(registered[name]["default_member_permissions"] for name in FOR_MODERATORS)
    assert not any(registered[name]["default_member_permissions"] for name in FOR_EVERYONE)


@pytest.mark.fault(32)
async def test_every_command_is_acknowledged_and_answered_while_the_model_hangs(quiet, fake, model):
    await quiet.heard(quiet.say("@Luma hello"))
    for _ in COMMANDS:
        model.hold()
    last = ["pause", "resume", "end", "forget", "optout", "optin", "disable"]
    for name in [*(name for name in COMMANDS if name not in last and " " not in name), *last]:
        reply = await quiet.command(name, **ARGUMENTS.get(name, {}))
        assert reply.interaction.deferred and "did not work" not in reply.content
        assert reply.ephemeral == COMMANDS[name].private, reply
    assert len(quiet.turns()) == 1 and not fake.refused


async def test_moderators_commands_are_hidden_from_members_and_refused_too(quiet):
    with pytest.raises(ImpossibleAction):
        await quiet.command("pause", quiet.ada)
    refusal = await quiet.command("pause", quiet.ada, overridden=True)
    assert refusal.ephemeral and "moderators" in refusal.content


async def test_the_config_can_open_a_command_to_members(server):
    await server.enabled(commands={"open_to_members": ["pause"]})
    assert "Paused" in (await server.command("pause", server.ada)).content


async def test_personas_are_completed_and_checked(quiet, fake, cast):
    async def offered(typed):
        return [
            value for _, value in await fake.autocomplete(quiet.ada, quiet.channel, "ask", "persona", typed)
        ]

    assert await offered("") == cast.names
    assert await offered("LU") == ["Luma"]
    assert "Did you mean 'Luma'" in (await quiet.command("ask", persona="Lumma", text="Hi")).content


async def test_a_command_that_came_too_late_does_nothing(quiet, fake):
    fake.run_command(quiet.mod, quiet.channel, "provoke", age_s=4, question="Why?")
    await fake.until(lambda: fake.refused)
    assert "No dialogue" in (await quiet.command("status")).content


async def test_export_is_a_private_file(quiet):
    await quiet.heard(quiet.say("@Luma hello"))
    reply = await quiet.command("export", format="csv")
    assert reply.ephemeral and reply.files[0].data.startswith(b"Agent,Turn,Timestamp")


async def test_the_digest_goes_only_to_a_channel_of_the_same_server(quiet, fake):
    elsewhere = fake.add_guild("Elsewhere")
    fake.invite(quiet.bot, elsewhere)
    near, far = fake.add_channel(quiet.guild, "digests"), fake.add_channel(elsewhere)
    assert (
        str(near.id) in (await quiet.command("settings", setting="digest_room", value=near.mention)).content
    )
    assert "no such" in (await quiet.command("settings", setting="digest_room", value=far.mention)).content


async def test_deleting_the_echo_of_a_provocation_erases_it(server, fake):
    await server.enabled(room={"provoke_turns": 1})
    shown = await server.command("provoke", question="Something regrettable?")
    await fake.until(
        lambda: server.harness.store.messages.knows(f"discord:{server.channel.id}", str(shown.id))
    )
    fake.delete(shown)

    async def erased():
        return not await server.harness.stored("human")

    await fake.until(erased)
