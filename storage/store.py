"""The one door to the store."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

from storage.added_personas import Personas
from storage.analyses import Analyses
from storage.councils import Councils
from storage.database import Database
from storage.decisions import Decisions
from storage.dialogues import Dialogues
from storage.followed import FollowedQuestions
from storage.generations import Generations
from storage.ledgers import Ledgers
from storage.links import Links
from storage.messages import Messages
from storage.notes import Notes
from storage.people import People
from storage.rooms import Rooms
from storage.sent import Sent
from storage.shared import Shared
from storage.votes import Votes

FILE_NAME = "circle.db"


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.transaction = database.transaction
        self.rooms = Rooms(database)
        self.dialogues = Dialogues(database)
        self.messages = Messages(database)
        self.generations = Generations(database)
        self.notes = Notes(database)
        self.ledgers = Ledgers(database)
        self.followed = FollowedQuestions(database)
        self.links = Links(database)
        self.people = People(database)
        self.analyses = Analyses(database)
        self.councils = Councils(database)
        self.sent = Sent(database)
        self.shared = Shared(database)
        self.personas = Personas(database)
        self.votes = Votes(database)
        self.decisions = Decisions(database)

    @classmethod
    @asynccontextmanager
    async def open(cls, data_dir: Path) -> AsyncIterator[Self]:
        """Open the store of a data directory, creating or upgrading it as needed."""
        async with Database.open(data_dir / FILE_NAME) as database:
            yield cls(database)
