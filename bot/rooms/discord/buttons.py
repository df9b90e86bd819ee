"""The buttons under a closing. Each names a command in its id, so a click needs nothing kept in memory."""

import discord

_PREFIX = "circle:"
_LABELS = {"continue": "Go on", "why": "Why?", "recap": "Recap"}


def under_a_closing() -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for command, label in _LABELS.items():
        view.add_item(discord.ui.Button(label=label, custom_id=_PREFIX + command))
    view.stop()  # Or discord.py would keep every one that is sent.
    return view


def command_of(interaction: discord.Interaction) -> str | None:
    clicked = str(dict(interaction.data or {}).get("custom_id")).removeprefix(_PREFIX)
    return clicked if interaction.type is discord.InteractionType.component and clicked in _LABELS else None
