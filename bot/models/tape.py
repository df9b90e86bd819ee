"""Every reply of an experiment's run, written down as it arrives.

Given its seed and its replies a run always goes the same way. So an interrupted one is simply held again, and
costs no model call until it passes the place where it stopped. A twin reads the same tape, so it can only
part from its dialogue by asking something else, and never through a server's own randomness.
"""

import asyncio
import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bot.errors import ModelError, ModelTooSlow, ModelUnavailable
from bot.models.asking import ATTEMPTS
from bot.models.base import Call, Chat, Completion, Finish, Model
from bot.models.queue import Priority
from personas import Sampling

Entry = dict[str, Any]


class Tape:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries: dict[str, Entry] = {}
        self._trouble: asyncio.Queue[Exception] = asyncio.Queue()
        self.is_live = False  # It has had to call a model.
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # A kill may have torn it.
                entry = json.loads(line)
                self._entries[entry["call"]] = entry

    async def play(self, model: Model, chat: Chat, sampling: Sampling, call: Call) -> Completion:
        key = hashlib.sha256(json.dumps([model.name, chat, asdict(sampling)]).encode()).hexdigest()
        if key not in self._entries:
            self.is_live = True
            try:
                self._write(key, await _outcome_of(call, model))
            except (ModelError, OSError) as error:
                # The circle would work around it, and the outage would become part of the result.
                self._trouble.put_nowait(error)
                await asyncio.Event().wait()
        entry = self._entries[key]
        if "error" in entry:
            raise ModelError(entry["error"])
        return Completion(entry["text"], Finish(**entry["finish"]), entry["seconds"])

    async def raise_trouble(self) -> None:
        """Waits for an outage, and raises it. The call that met it never returns."""
        raise await self._trouble.get()

    def _write(self, key: str, entry: Entry) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps({"call": key, **entry}))
        self._entries[key] = entry


async def _outcome_of(call: Call, model: Model) -> Entry:
    """The very same call is made again here, since `Asker` would take another seed and change the run."""
    for attempt in range(ATTEMPTS):
        await asyncio.sleep(model.retry_seconds * attempt)
        try:
            return asdict(await call())
        except (ModelTooSlow, ModelUnavailable):
            raise
        except ModelError as error:
            failure = str(error)
    # If the server answers something else, the fault lies with this call and is a result.
    await model.complete([{"role": "user", "content": "Hello."}], Sampling(1, 1, 2, 0), Priority.TALK)
    return {"error": failure}
