"""What a council is given besides its task: files, and what was said in the room before."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from bot.config import Config
from bot.conversation.receive.sharing import Part, parts_of
from bot.council.figures import Figures
from bot.council.phases import Json
from bot.documents.outline import pieces_of
from bot.documents.remarks import UNREAD
from bot.documents.search import characters_for, search
from bot.errors import SetupError
from bot.locale import say
from bot.rooms.base import YOU, Incoming, SharedFile
from bot.services import Services
from storage import Message
from storage.councils import CouncilRecord

LONG = 1200  # Characters. A longer text is read as passages.


async def read_files(files: Sequence[SharedFile], config: Config) -> list[Part]:
    """Raises SetupError if one cannot be read, since the council would sit in vain."""
    parts = await parts_of(Incoming(YOU, "", files=tuple(files)), config, sees=True, follow_links=False)
    for part in parts:
        if part.picture or part.source == "unread":
            raise SetupError(f"{part.name}: {part.why_unread or say('A council reads no pictures.')}")
    return parts


@dataclass(frozen=True)
class Background:
    given: list[Message]
    shown: list[tuple[Message, str]]  # Of a long text, the passages that bear on the task.
    figures: Figures

    @classmethod
    async def of(cls, record: CouncilRecord, services: Services) -> Self:
        given, task, passages = await services.store.councils.context(record.id), record.task.text, []
        if long := [each for each in given if _is_long(each)]:
            most, about = characters_for(services.config.model.context_tokens), await services.embed(task)
            meant = [each for each in long if each.source != "shelf"]
            passages = await search(long, task, about, services.embedder, most, meant)
        shown = [
            (each, text)
            for each in given
            for text in ([p.text for p in passages if p.message is each] if _is_long(each) else [each.text])
        ]
        named = [(each.speaker, each.text) for each in given]
        return cls(given, shown, await asyncio.to_thread(Figures, task, named))

    def lines(self, readable: Callable[[str], bool]) -> str:
        partly = {each["name"] for each in self.partly_read()}
        lines = (
            f"- ({'a part of ' * (each.speaker in partly)}{each.speaker}) {' '.join(text.split())}"
            for each, text in self.shown
        )
        return "\n".join(filter(readable, lines))

    def partly_read(self) -> list[Json]:
        counts = (
            (each.speaker, sum(message is each for message, _ in self.shown), _passages_in(each))
            for each in filter(_is_long, self.given)
        )
        return [{"name": name, "read": read, "passages": had} for name, read, had in counts if read < had]


def _is_long(message: Message) -> bool:
    return len(message.text) > LONG


def _passages_in(message: Message) -> int:
    """What could not be read of a file counts as one."""
    return sum(len(piece.blocks) for piece in pieces_of(message.text)) + bool(UNREAD.match(message.text))
