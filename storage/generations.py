"""How each persona turn was made, and its prompt rebuilt from references."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from storage.database import Database
from storage.links import Links, node_of
from storage.messages import Messages
from storage.notes import Notes
from storage.prompts import Dated, Excerpt, Lines, Name, NoteText, Part, Passage, Prompt, Quote
from storage.records import Generation, Message, Note

_JSON_COLUMNS = ("sampling", "bodies", "why")


class Generations:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._messages = Messages(database)
        self._notes = Notes(database)

    async def add(self, message: int, generation: Generation, prompt: Prompt) -> None:
        columns = {k: _compact(v) if k in _JSON_COLUMNS else v for k, v in asdict(generation).items()}
        async with self._database.transaction():
            wordings = await self._wordings(prompt)
            references = [
                [_refer(part, wordings) for part in parts] for parts in (prompt.system, prompt.user)
            ]
            await self._database.insert(
                "generations",
                message=message,
                prompt=_compact(references),
                prompt_hash=prompt.hash(),
                **columns,
            )
            shown = [source for part in (*prompt.system, *prompt.user) for source in _sources(part) if source]
            await Links(self._database).add(message, map(node_of, shown), bound=False)

    async def set_distance(self, message: int, distance: float | None) -> None:
        """From the question. For an answer it is known only after the post."""
        sql = "UPDATE generations SET why = json_set(why, '$.distance', ?) WHERE message = ?"
        await self._database.write(sql, distance, message)

    async def get(self, message: int) -> Generation | None:
        row = await self._database.row("SELECT * FROM generations WHERE message = ?", message)
        if row is None:
            return None
        columns = {field.name: row[field.name] for field in fields(Generation)}
        return Generation(**columns | {key: json.loads(row[key]) for key in _JSON_COLUMNS})

    async def prompt(self, message: int) -> tuple[Prompt, bool] | None:
        """A turn's prompt, and whether it is exact. It is not if words in it were since edited or erased."""
        row = await self._database.row(
            "SELECT prompt, prompt_hash FROM generations WHERE message = ?", message
        )
        if row is None:
            return None
        system, user = [[await self._follow(each) for each in parts] for parts in json.loads(row["prompt"])]
        prompt = Prompt(system, user)
        return prompt, prompt.hash() == row["prompt_hash"]

    async def last_backend(self) -> str | None:
        kind: str | None = await self._database.value(
            "SELECT backend FROM generations ORDER BY message DESC LIMIT 1"
        )
        return kind

    async def tokens(self, dialogue: int) -> tuple[int, int]:
        """Prompt and reply tokens of a dialogue's turns."""
        [row] = await self._database.rows(
            "SELECT total(prompt_tokens), total(reply_tokens) FROM generations "
            "JOIN messages ON messages.id = message WHERE dialogue = ?",
            dialogue,
        )
        return int(row[0]), int(row[1])

    async def _wordings(self, prompt: Prompt) -> dict[str, int]:
        """The id of each piece of our own text in a prompt."""
        texts = list(dict.fromkeys(part for part in (*prompt.system, *prompt.user) if isinstance(part, str)))
        sql = f"SELECT text, id FROM wordings WHERE text IN ({', '.join('?' * len(texts))})"
        ids = {row["text"]: row["id"] for row in await self._database.rows(sql, *texts)}
        for text in texts:
            if text not in ids:
                ids[text] = await self._database.insert("wordings", text=text)
        return ids

    async def _follow(self, reference: int | Sequence[Any]) -> Part:
        match reference:
            case ["lines" | "dated", ids, limit, *zone]:
                found = {message.id: message for message in await self._messages.among(ids)}
                messages = [found.get(each) for each in ids]
                return Dated(messages, limit, zone[0]) if zone else Lines(messages, limit)
            case ["passage", message, start, end]:
                return Passage(await self._messages.get(message), start, end)
            case ["quote", message, limit]:
                return Quote(await self._messages.get(message), limit)
            case ["excerpt", message, start, end]:
                return Excerpt(await self._messages.get(message), start, end)
            case ["name", message]:
                return Name(await self._messages.get(message))
            case ["note", note]:
                return NoteText(await self._notes.get(note))
        return str(await self._database.value("SELECT text FROM wordings WHERE id = ?", reference))


def _sources(part: Part) -> Sequence[Message | Note | None]:
    match part:
        case Lines(messages, _) | Dated(messages, _, _):
            return messages
        case Quote(message, _) | Excerpt(message, _, _) | Name(message) | Passage(message, _, _):
            return [message]
        case NoteText(note):
            return [note]
    return []


def _refer(part: Part, wordings: dict[str, int]) -> Any:
    match part:
        case str():
            return wordings[part]
        case Lines(messages, limit):
            return ["lines", [_id(message) for message in messages], limit]
        case Quote(message, limit):
            return ["quote", _id(message), limit]
        case Excerpt(message, start, end):
            return ["excerpt", _id(message), start, end]
        case Dated(messages, limit, zone):
            return ["dated", [_id(message) for message in messages], limit, zone]
        case Passage(message, start, end):
            return ["passage", _id(message), start, end]
        case Name(message):
            return ["name", _id(message)]
        case NoteText(note):
            return ["note", _id(note)]


def _id(record: Message | Note | None) -> int:
    return record.id if record else 0


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
