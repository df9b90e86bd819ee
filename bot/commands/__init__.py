"""Chat commands. `table` defines each once, for every platform."""

from bot.commands.base import Call, Command, Parameter, Reply
from bot.commands.running import is_restricted, run_command, run_typed
from bot.commands.table import COMMANDS

__all__ = ["COMMANDS", "Call", "Command", "Parameter", "Reply", "is_restricted", "run_command", "run_typed"]
