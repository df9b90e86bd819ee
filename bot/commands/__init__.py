"""Chat commands. Each is declared once, beside its handler, for every platform."""

from importlib import import_module
from pkgutil import iter_modules

from bot.commands.base import Call, Reply
from bot.commands.running import run_command, run_typed
from bot.commands.table import COMMANDS, Command, Parameter

__all__ = ["COMMANDS", "Call", "Command", "Parameter", "Reply", "run_command", "run_typed"]

for _module in iter_modules(__path__):  # Importing a module declares its commands.
    import_module(f"{__name__}.{_module.name}")
