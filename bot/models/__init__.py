"""Language models: one small interface, three back ends, and a fair queue in front of each server."""

from bot.models.base import Backend, Completion, Finish, Model
from bot.models.pool import Models
from bot.models.queue import Priority

__all__ = ["Backend", "Completion", "Finish", "Model", "Models", "Priority"]
