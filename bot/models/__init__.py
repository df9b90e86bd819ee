"""Language models: one way to ask them, three back ends, and a fair queue in front of each server."""

from bot.models.asking import Asker, Reply, Unusable
from bot.models.base import Backend, Completion, Finish, Model
from bot.models.pool import Models
from bot.models.queue import Priority

__all__ = ["Asker", "Backend", "Completion", "Finish", "Model", "Models", "Priority", "Reply", "Unusable"]
