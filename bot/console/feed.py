"""One page's stream of events for one room.

A connection begins with a snapshot of the room's latest dialogue, and goes on with what differs from what
was sent. The page keeps no place in any log, so a reload or a reconnection cannot lose or repeat anything,
and an edit or an erasure reaches it like any other change. The store is the source, so this works as well
for a room of another platform or another process.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from bot.console import markup
from bot.console.room import Aside
from bot.console.services import ConsoleServices
from bot.console.wire import Json, excerpt, message_json
from storage import DialogueRecord, Message
from storage.records import DialogueState

WINDOW = 200  # Messages. The page asks for earlier ones.
LOOK_SECONDS = 0.3
PULSE_LOOKS = 30  # A page that hears nothing for much longer takes the connection for dead.

Event = tuple[str, Any]


def entry_json(entry: Message | Aside) -> Json:
    """Entries are shown in the order of `after`, and then as they came."""
    message = entry if isinstance(entry, Message) else entry.message
    shown = message_json(message) | {"key": _key(entry), "after": message.id, "files": []}
    if message.source:  # People's words, so no Markdown, and maybe a whole book.
        shown |= {"text": excerpt(message.text), "characters": len(message.text)}
    elif message.kind == "notice":
        shown["markup"] = (isinstance(entry, Aside) and entry.tree) or markup.tree(message.text)
    if isinstance(entry, Aside):
        files = [
            {"name": file.name, "description": file.description, "url": f"/api/files/{entry.key}/{index}"}
            for index, file in enumerate(entry.attachments)
        ]
        shown |= {"id": None, "after": entry.after, "files": files, "council": message.is_turn}
    return shown


def _key(entry: Message | Aside) -> str:
    return f"m{entry.id}" if isinstance(entry, Message) else f"a{entry.key}"


class Feed:
    def __init__(self, console: ConsoleServices, room: str) -> None:
        self._console = console
        self._room = room
        self._own = console.chat.room if console.chat and console.chat.room.id == room else None
        self._version: tuple[int, int] | None = None
        self._entries: dict[str, Message | Aside] = {}
        self._state: Json | None = None

    async def events(self) -> AsyncIterator[Event]:
        sent, quiet = None, 0
        while True:
            changed = self._own.changed if self._own else asyncio.Event()
            draft, events = self._draft(), await self._changes()
            if events and events[0][0] == "snapshot":  # It replaces the draft too.
                events += [("draft", draft)] if draft else []
            elif draft != sent:
                # A draft's last words come before its turn, and its end after, so the page shows one of them.
                events.insert(0 if draft else len(events), ("draft", draft))
            sent = draft
            quiet = 0 if events else quiet + 1
            for event in [("pulse", {})] if quiet and quiet % PULSE_LOOKS == 0 else events:
                yield event
            with suppress(TimeoutError):
                async with asyncio.timeout(LOOK_SECONDS):
                    await changed.wait()

    def _draft(self) -> Json | None:
        """Other platforms show no drafts, so there it is only known who is writing."""
        coordinator = self._console.chat.circle.joined(self._room) if self._console.chat else None
        persona = (self._own.writing if self._own else None) or (coordinator.writing if coordinator else None)
        return {"speaker": persona.name, "text": self._own.draft if self._own else ""} if persona else None

    async def _changes(self) -> list[Event]:
        console = self._console
        version = await console.browsing.version(), self._own.aside_count if self._own else 0
        if version == self._version:
            return []
        dialogue = await console.store.dialogues.latest(self._room)
        messages = await console.browsing.last_messages(dialogue.id, WINDOW + 1) if dialogue else []
        earlier = len(messages) > WINDOW
        floor = messages[1].id if earlier else 0
        entries = {_key(each): each for each in await self._with_asides(messages[-WINDOW:], dialogue, floor)}
        state = await self._state_of(dialogue)
        old, old_state = self._entries, self._state
        self._version, self._entries, self._state = version, entries, state

        has_gap = earlier and old.keys().isdisjoint(entries)
        if old_state is None or old_state["dialogue"] != state["dialogue"] or has_gap:
            shown = [entry_json(each) for each in entries.values()]
            return [("snapshot", {"state": state, "entries": shown, "earlier": earlier})]
        # What has only slid out of the window is not gone.
        gone = [key for key, each in old.items() if key not in entries and _place(each)[0] >= floor]
        return [
            *(("erased", {"key": key}) for key in gone),
            *(("entry", entry_json(each)) for key, each in entries.items() if old.get(key) != each),
            *([("state", state)] if state != old_state else []),
        ]

    async def _with_asides(
        self, messages: list[Message], dialogue: DialogueRecord | None, floor: int
    ) -> list[Message | Aside]:
        if not self._own:
            return [*messages]
        current = dialogue.id if dialogue else None
        since = self._own.opened_after
        stored = [each for each in messages if each.kind != "notice" or each.id <= since]
        asides = [
            each
            for each in await self._own.asides()
            if each.message.dialogue == current and each.after >= floor
        ]
        entries: list[Message | Aside] = [*stored, *asides]
        return sorted(entries, key=_place)

    async def _state_of(self, dialogue: DialogueRecord | None) -> Json:
        store, room = self._console.store, await self._console.room(self._room)
        is_open = bool(dialogue and not dialogue.ended_at)
        saved = dialogue.state if dialogue and is_open else DialogueState()
        opening = await store.messages.opening(dialogue.id) if dialogue else None
        sitting = await store.councils.unannounced(room.id, in_chat=True)
        brief = await store.messages.get(room.setup.brief or 0)
        followed = await store.followed.current(room.id)
        # With a chat, this is the one circle that runs on the store.
        coordinator = chat.circle.joined(room.id) if (chat := self._console.chat) else None
        is_run, can_go_on = not chat or bool(coordinator), not coordinator or coordinator.is_anyone_free
        return {
            "room": room.id,
            "brief": brief.text if brief else None,
            "enabled": room.enabled,
            "paused": room.paused,
            "muted": room.muted,
            "dialogue": dialogue.id if dialogue else None,
            "opening": opening.text if opening else None,
            "open": is_open,
            "turns_left": max(saved.bought, saved.earned) if is_run and can_go_on else 0,
            "answers_owed": len(await store.dialogues.requests(dialogue.id)) if dialogue and is_run else 0,
            "council": sitting[0].id if sitting else None,
            "followed": followed.question.id if followed else None,
            "followed_question": followed.question.text if followed else None,
        }


def _place(entry: Message | Aside) -> tuple[int, bool]:
    return (entry.id, False) if isinstance(entry, Message) else (entry.after, True)
