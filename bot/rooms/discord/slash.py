"""Offers the chat commands as Discord's slash commands, message menus and buttons."""

import inspect
import logging
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import partial
from typing import Any

import discord
from discord import app_commands

from bot.circle import Circle
from bot.commands import COMMANDS, Call, Command, Parameter, Reply, run_command
from bot.commands.table import GROUPS
from bot.config.schema import MAX_TURNS
from bot.errors import RoomError
from bot.rooms.discord import access, attachments, buttons, servers, translate
from bot.rooms.discord.access import Channel
from bot.rooms.discord.listener import Listener
from bot.rooms.discord.response import TOKEN_SECONDS, Response
from bot.rooms.discord.room import DiscordRoom, room_id
from bot.tasks import Turnstile
from personas.persona import fold
from storage import StoreError

MODERATOR = discord.Permissions(manage_messages=True)
LONGEST_TEXT = 1500
ACKNOWLEDGED_AT_ONCE = 20
_ALREADY_ACKNOWLEDGED = 40060

Choices = list[app_commands.Choice[str]]

log = logging.getLogger(__name__)


class SlashCommands:
    def __init__(self, client: discord.Client, circle: Circle, listener: Listener) -> None:
        self._circle = circle
        self._listener = listener
        self._acknowledging, self._working = Turnstile(ACKNOWLEDGED_AT_ONCE), Turnstile()
        self.tree = app_commands.CommandTree(client)
        self._restricted = self._fill_tree()

    async def refresh(self) -> None:
        """After an edit to the config. Discord limits how often commands may change, so only if they do."""
        if (restricted := self._fill_tree()) != self._restricted:
            try:
                await self.tree.sync()
                self._restricted = restricted
            except (*access.SEND_ERRORS, app_commands.AppCommandError) as error:
                log.error("Discord still shows the commands as before (%s).", type(error).__name__)

    def _fill_tree(self) -> set[str]:
        """Returns the commands that only moderators see."""
        restricted = {name for name, each in COMMANDS.items() if each.is_restricted(self._circle.config)}
        groups = {
            name: app_commands.Group(name=name, description=about, guild_only=True)
            for name, about in GROUPS.items()
        }
        for command in (each for each in COMMANDS.values() if not each.needs_message):
            group = command.name.rpartition(" ")[0]
            if not group:
                self.tree.add_command(self._build(command), override=True)
            # Discord hides the moderators' commands from hosts, who reach them through their group.
            if group or command.who == "hosts":
                groups[group or "host"].add_command(self._build(command))
        if all(name in restricted for name in COMMANDS if name.startswith("persona ")):
            groups["persona"].default_permissions = MODERATOR
        for each in groups.values():
            self.tree.add_command(each, override=True)
        for command in COMMANDS.values():
            if command.menu:
                self.tree.add_command(self._build_menu(command, command.menu), override=True)
        return restricted

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if (command := buttons.command_of(interaction)) and interaction.message:
            await self._handle(interaction, command, {}, target=str(interaction.message.id))

    def _build_menu(self, command: Command, label: str) -> app_commands.ContextMenu:
        async def callback(interaction: discord.Interaction, message: discord.Message) -> None:
            await self._handle(interaction, command, {}, target=str(message.id))

        menu = app_commands.ContextMenu(name=label, callback=callback)
        menu.guild_only = True
        return menu

    def _build(self, command: Command) -> app_commands.Command[Any, ..., None]:
        async def callback(interaction: discord.Interaction, **arguments: Any) -> None:
            await self._handle(interaction, command, arguments)

        # discord.py reads a command's options off its function's signature.
        first = inspect.Parameter(
            "interaction", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=discord.Interaction
        )
        options = sorted(command.parameters, key=lambda parameter: not parameter.required)
        callback.__signature__ = inspect.Signature([first, *map(_option, options)])  # type: ignore[attr-defined]
        slash: app_commands.Command[Any, ..., None] = app_commands.Command(
            name=command.name.split()[-1], description=command.description, callback=callback
        )
        slash.guild_only = True
        if command.is_restricted(self._circle.config):
            slash.default_permissions = MODERATOR
        app_commands.describe(**{option.name: option.description for option in options})(slash)
        for option in options:
            if option.kind == "persona":
                slash.autocomplete(option.name)(self._completer(option))
            elif option.choices:
                choices = [app_commands.Choice(name=choice, value=choice) for choice in option.choices]
                app_commands.choices(**{option.name: choices})(slash)
        return slash

    def _completer(
        self, parameter: Parameter
    ) -> Callable[[discord.Interaction, str], Coroutine[Any, Any, Choices]]:
        async def complete(interaction: discord.Interaction, typed: str) -> Choices:
            wanted = fold(typed.strip().removeprefix("@"))
            room = self._circle.joined(room_id(interaction.channel_id or 0))
            cast = room.cast if room else self._listener.identities.cast
            offered = {persona.name: (f"{persona.name}: {persona.lens}", persona.names) for persona in cast}
            if room and parameter.or_muted:
                offered |= {name: (name, (name,)) for name in room.record.muted if not cast.find(name)}
            return [
                app_commands.Choice(name=label[:100], value=value)
                for value, (label, names) in offered.items()
                if any(wanted in fold(name) for name in names)
            ][:25]

        return complete

    async def _handle(
        self,
        interaction: discord.Interaction,
        command: Command,
        arguments: dict[str, Any],
        target: str | None = None,
    ) -> None:
        channel = self.tree.client.get_channel(interaction.channel_id or 0) or interaction.channel
        # discord.py makes up `guild.me` for an interaction, even in a server that never invited the bot.
        if not isinstance(channel, Channel) or not self.tree.client.get_guild(channel.guild.id):
            text = "The circle talks in the text channels and threads of a server that has invited the bot."
            await interaction.response.send_message(text, ephemeral=True)
            return
        await self._acknowledging.passed()
        try:
            # Before anything else: Discord allows three seconds.
            await interaction.response.defer(ephemeral=command.private, thinking=True)
        except access.SEND_ERRORS as error:
            # After a 5xx discord.py asks again, and the first may have got through.
            if not (isinstance(error, discord.HTTPException) and error.code == _ALREADY_ACKNOWLEDGED):
                log.warning("/%s was not run. %s", command.name, access.send_failure(channel, error))
                return

        await self._acknowledging.passed()  # Behind those who are still to be acknowledged.
        await self._working.passed()
        room = self._listener.room(channel)
        try:
            asked_in = self._circle, self.tree.client, channel.guild, interaction.user.id
            if command.who == "anyone" or await servers.admits(*asked_in):
                call = replace(await self._call(interaction, room, command, arguments), target=target)
                reply = await run_command(call, command, arguments)
            else:
                reply = Reply(servers.STRANGER.format(server=channel.guild.id), refused=True)
        except StoreError as error:
            log.error("/%s failed: %s", command.name, error)
            reply = Reply("That did not work. Whoever runs Circle can see why in its log.", refused=True)
        await self._working.passed()
        response = Response(interaction, channel, reply, command.private, self._listener.identities.session)
        try:
            await self._circle.outbox_of(room).send(
                f"reply {interaction.id}", response.send, reply.made_from, for_seconds=TOKEN_SECONDS
            )
        except RoomError as error:
            log.error("The reply to /%s was lost. %s", command.name, error)
        if reply.repeats and response.posts:
            room.latest_post = response.posts[0].id
            await self._listener.posted(room, reply.repeats, response.posts[0])

    async def _call(
        self, interaction: discord.Interaction, room: DiscordRoom, command: Command, arguments: dict[str, Any]
    ) -> Call:
        """The command's call. The mentions in the words that it stores become names, in `arguments`."""
        coordinator = await self._listener.coordinator(room)
        texts = [each.name for each in command.parameters if each.kind == "text" and command.stores_words]
        for name in filter(arguments.get, texts):
            arguments[name] = await translate.readable(
                arguments[name], room.channel.guild, room.identities, {}
            )
        person = translate.person_of(interaction.user, moderator=interaction.permissions >= MODERATOR)
        files = (
            attachments.file_of(each, room.identities.session)
            for each in filter(None, [arguments.get("file")])
        )
        skip = partial(self._listener.mark_read, interaction.id)
        return Call(
            self._circle,
            coordinator,
            person,
            time=interaction.created_at,
            files=tuple(files),
            skip_history=skip,
        )


def _option(parameter: Parameter) -> inspect.Parameter:
    annotation: Any = str
    if parameter.kind == "turns":
        annotation = app_commands.Range[int, 1, MAX_TURNS]
    elif parameter.kind == "file":
        annotation = discord.Attachment
    elif parameter.kind == "text":
        annotation = app_commands.Range[str, 1, LONGEST_TEXT]
    default = inspect.Parameter.empty if parameter.required else None
    return inspect.Parameter(
        parameter.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
