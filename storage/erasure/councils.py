"""What erasing does to a council. Its prompts and its report are stored as text, so they are mended."""

import asyncio
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from storage.database import Database
from storage.erasure import particulars
from storage.messages import AMONG
from storage.prompts import ERASED


async def erase_context(
    database: Database, messages: Iterable[int], weights_of: Callable[[int], Mapping[str, float]]
) -> None:
    """A council that was shown one goes if it repeats it, or still sits. Else it loses its prompts."""
    for message, council, report in await database.rows(
        f"SELECT council_context.message, id, report FROM council_context JOIN councils ON id = council "
        f"WHERE council_context.message {AMONG}",
        json.dumps(list(messages)),
    ):
        said = await database.value(
            "SELECT group_concat(raw, '. ') FROM council_replies WHERE council = ?", council
        )
        task = await database.value(
            "SELECT text FROM councils JOIN messages ON messages.id = message WHERE councils.id = ?", council
        )
        known = particulars.terms(task or "")
        weights = {term: weight for term, weight in weights_of(message).items() if term not in known}
        if not report or await asyncio.to_thread(particulars.repeats, said or "", weights):
            await database.write("DELETE FROM councils WHERE id = ?", council)
        await database.write("UPDATE council_replies SET prompt = ? WHERE council = ?", ERASED, council)
        await database.write(
            "DELETE FROM council_context WHERE message = ? AND council = ?", message, council
        )


async def erase_reply(database: Database, reply: int) -> None:
    """With the later ones that quote it. The rows stay, so that a sitting council goes on from them."""
    found = await database.row("SELECT council, text, round, step FROM council_replies WHERE id = ?", reply)
    if not found or found["text"] in (None, ERASED):
        return
    council, sql = found["council"], "SELECT id, text, raw, prompt FROM council_replies WHERE council = ?"
    replies = await database.rows(sql, council)
    task, report = (
        await database.rows(
            "SELECT text, report FROM councils JOIN messages ON messages.id = message WHERE councils.id = ?",
            council,
        )
    )[0]
    own = particulars.runs(found["text"]) - particulars.runs(task)

    def quotes(text: str | None) -> bool:
        return bool(text and (found["text"] in text or not own.isdisjoint(particulars.runs(text))))

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(cleaned, value))
        return ERASED if isinstance(value, str) and quotes(value) else value

    for number, *texts in await asyncio.to_thread(
        cleaned, [tuple(row) for row in replies if row[0] >= reply]
    ):
        sql = "UPDATE council_replies SET text = ?, raw = ?, prompt = ? WHERE id = ?"
        await database.write(sql, *texts, number)
    await database.write("UPDATE council_replies SET raw = ? WHERE id = ?", ERASED, reply)
    if report:
        after = await asyncio.to_thread(cleaned, json.loads(report)) | {"task": task}
        if (found["round"], found["step"]) == (1, "answer"):  # The count would still tell what it said.
            after.pop("first_answers", None)
        await database.write("UPDATE councils SET report = ? WHERE id = ?", json.dumps(after), council)
