"""What the parts of a room ask for. A part names the smallest of these that will do.

A room (`RoomState`) provides them all, with its own cast. So does `Services`, with the config's cast, for
work outside any room. An edit to the config replaces these things, so read them each time and keep no copy.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Protocol

from analysis.embeddings import Embedder, Vectors
from bot.config import Config
from bot.conversation.receive.addressing import Addressing
from bot.forces import ForceModel
from bot.limits import Limits
from bot.models import Models
from bot.reports import Reports
from personas import Cast
from storage import Store
from storage.logs import LiveLogs


class Ensemble(Protocol):
    """A cast in one language, and all that is made from it."""

    @property
    def cast(self) -> Cast: ...
    @property
    def forces(self) -> ForceModel: ...
    @property
    def addressing(self) -> Addressing: ...
    @property
    def models(self) -> Models: ...
    @property
    def reports(self) -> Reports: ...
    @property
    def embedder(self) -> Embedder: ...
    async def embed(self, text: str) -> Vectors: ...


class Memory(Protocol):
    """What was said, and the means to find it by its meaning."""

    @property
    def store(self) -> Store: ...
    @property
    def embedder(self) -> Embedder: ...
    async def embed(self, text: str) -> Vectors: ...


class Studio(Ensemble, Memory, Protocol):
    """Enough to write in the personas' names. Nothing here can post."""

    @property
    def config(self) -> Config: ...
    @property
    def clock(self) -> Callable[[], datetime]: ...


class Shared(Studio, Protocol):
    """What a room is built from."""

    @property
    def logs(self) -> LiveLogs: ...
    @property
    def limits(self) -> Limits: ...
