"""Erases one member's reply from a council, and its wording from all that the council made of it."""

import asyncio
import json
from typing import Any

from storage.database import Database
from storage.erasure.marks import runs, without
from storage.prompts import ERASED


async def erase_reply(database: Database, reply: int) -> None:
    """The row stays, so that a council that is still sitting goes on from it."""
    found = await database.row("SELECT council, text, round, step FROM council_replies WHERE id = ?", reply)
    if not found or found["text"] in (None, ERASED):
        return
    council, said = found["council"], found["text"]
    unwanted = runs(said)

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(cleaned, value))
        return without(value.replace(said, ERASED), unwanted) if isinstance(value, str) else value

    sql = "SELECT id, text, raw, prompt FROM council_replies WHERE council = ? AND id > ?"
    later = [list(row) for row in await database.rows(sql, council, reply)]
    for number, *texts in await asyncio.to_thread(cleaned, later):
        await database.write(
            "UPDATE council_replies SET text = ?, raw = ?, prompt = ? WHERE id = ?", *texts, number
        )
    await database.write("UPDATE council_replies SET text = ?1, raw = ?1 WHERE id = ?2", ERASED, reply)
    if report := await database.value("SELECT report FROM councils WHERE id = ?", council):
        before = json.loads(report)
        after = await asyncio.to_thread(cleaned, before) | {"task": before["task"]}
        if (found["round"], found["step"]) == (1, "answer"):  # The count would still tell what it said.
            after.pop("first_answers", None)
        await database.write("UPDATE councils SET report = ? WHERE id = ?", json.dumps(after), council)
