"""The buttons under a closing. Each names a command in its id, so a click needs nothing kept in memory."""

import discord

from bot.commands import COMMANDS, Command

_PREFIX = "circle:"


def under_a_closing() -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for command in COMMANDS.values():
        if command.button:
            view.add_item(discord.ui.Button(label=command.button, custom_id=_PREFIX + command.name))
    view.stop()  # Or discord.py would keep every one that is sent.
    return view


def command_of(interaction: discord.Interaction) -> Command | None:
    clicked = COMMANDS.get(str(dict(interaction.data or {}).get("custom_id")).removeprefix(_PREFIX))
    is_a_click = interaction.type is discord.InteractionType.component
    return clicked if is_a_click and clicked and clicked.button else None
