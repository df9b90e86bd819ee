"""Every reply of a run, written down as it arrives.

Given its seed and its replies a run always goes the same way. So an interrupted one is simply held again, and
costs no model call until it passes the place where it stopped. A twin reads the same tape, so it can only
part from its dialogue by asking something else, and never through a server's own randomness.
"""

import asyncio
import hashlib
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bot.conversation.needs import Ensemble
from bot.errors import ModelError, ModelTooSlow, ModelUnavailable
from bot.models import Completion, Model, Priority
from bot.models.base import Chat, Finish
from personas import Sampling

TRIES = 3
RETRY_SECONDS = 0.5

Complete = Callable[..., Awaitable[Completion]]
Entry = dict[str, Any]


class Stumbled(Exception):
    """A call failed that may work next time. Hold the run again."""


class Tape:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries: dict[str, Entry] = {}
        self._failures: Counter[str] = Counter()
        self._trouble: asyncio.Queue[Exception] = asyncio.Queue()
        self.is_live = False  # It has had to call a model.
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # A kill may have torn it.
                entry = json.loads(line)
                self._entries[entry["call"]] = entry

    def record_all(self, services: Ensemble) -> None:
        for model in {id(model): model for model in map(services.models.of, services.cast)}.values():
            self.record(model)

    def record(self, model: Model) -> None:
        """From now on, the model answers from the tape where it can."""
        complete = model.complete

        async def taped(
            chat: Chat, sampling: Sampling, priority: Priority, enough: Callable[[str], bool] | None = None
        ) -> Completion:
            call = hashlib.sha256(json.dumps([model.name, chat, asdict(sampling)]).encode()).hexdigest()
            if call not in self._entries:
                self.is_live = True
                try:
                    self._write(call, await self._ask(call, complete, chat, sampling, priority, enough))
                except (ModelError, Stumbled, OSError) as error:
                    # The circle would work around it, and the outage would become part of the result.
                    self._trouble.put_nowait(error)
                    await asyncio.Event().wait()
            entry = self._entries[call]
            if "error" in entry:
                raise ModelError(entry["error"])
            return Completion(entry["text"], Finish(**entry["finish"]), entry["seconds"])

        model.complete = taped  # type: ignore[method-assign]

    async def raise_trouble(self) -> None:
        raise await self._trouble.get()

    async def _ask(self, call: str, complete: Complete, chat: Chat, sampling: Sampling, *more: Any) -> Entry:
        try:
            return asdict(await complete(chat, sampling, *more))
        except (ModelTooSlow, ModelUnavailable):
            raise
        except ModelError as error:
            self._failures[call] += 1
            await asyncio.sleep(RETRY_SECONDS * self._failures[call])
            if self._failures[call] < TRIES:
                raise Stumbled from error
            # If the server answers something else, the fault lies with this call and is a result.
            await complete([{"role": "user", "content": "Hello."}], Sampling(1, 1, 2, 0), Priority.TALK)
            return {"error": str(error)}

    def _write(self, call: str, entry: Entry) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps({"call": call, **entry}))
        self._entries[call] = entry
