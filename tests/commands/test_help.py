"""`help` says what Circle is for, and shows only what exists where it is asked."""

import re

from bot.commands import COMMANDS, Call
from bot.commands.arguments import checked, split
from bot.commands.table import split_name
from tests.rooms.discord.conftest import Server, fake  # noqa: F401
from tests.support.harness import MOD


async def test_every_command_is_explained_with_examples_that_it_takes(harness):
    room = await harness.room()
    room.polls = True  # Nothing is run.
    call = Call(room.circle, room.coordinator, MOD)
    for name, command in COMMANDS.items():
        if command.needs_message:
            continue
        explained = (await room.command(f"help /{name}")).text
        examples = re.findall("`/(.+?)`", explained.partition("For example:")[2])
        assert examples and bool(command.examples) >= any(each.required for each in command.parameters)
        for example in examples:
            arguments, extra = split(command, split_name(example)[1], call.cast)
            assert not extra and checked(call, command, arguments).keys() == arguments.keys()


async def test_a_room_without_polls_is_not_offered_them(harness):
    room = await harness.room()
    assert "vote|" not in (await room.command("help")).text and (await room.command("help poll")).refused
    for line in ("circle poll Shall we?", "help vote"):
        assert "Discord and Matrix" in (await room.command(line)).text


async def test_on_discord_help_lists_what_its_reader_can_find(fake, harness):  # noqa: F811
    server = await Server(fake, harness).enabled()
    overview = (await server.command("help", by=server.ada)).content
    assert overview.startswith("Circle helps a group think") and "Apps → Ask the circle" in overview
    assert not re.search(r"circle \S*about", overview)
    assert (await server.command("help", name="vote")).content.startswith("`/circle vote QUESTION")
    listed = (await server.command("help", name="xyzzy")).content
    assert "circle vote" in listed and "circle about" not in listed
    await server.command("host roles", role="hosts", who=server.ben.mention)
    assert "`/host decide" in (await server.command("help", by=server.ben)).content
