"""Changes to words already stored: edits, deletions and turns that are withdrawn."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

from bot.conversation.receive.allowance import LimitHit
from bot.conversation.receive.intake import Intake
from bot.conversation.receive.sharing import Part, post_of
from bot.conversation.state import RoomState
from bot.errors import InDanger
from bot.rooms.base import TITLE, Incoming, Person, Quotation
from storage import Message, Post
from storage.records import SETTINGS
from storage.text.markup import links_in

EDITABLE = ("chat", "decision", *SETTINGS)


class Amendments:
    def __init__(self, state: RoomState, intake: Intake, interrupt: Callable[[], None]) -> None:
        self._state = state
        self._intake = intake
        self._interrupt = interrupt
        self.on_change: Callable[[Sequence[Message]], Awaitable[None]] | None = None

    async def edit(self, post: str, text: str, files: Sequence[str] | None) -> None:
        """`files` are the names of those that it still has. None if an edit cannot change them."""
        state, store = self._state, self._state.store
        message = await store.messages.by_post(state.room.id, post)
        if message is None or not message.author:
            return
        await self.erase(await self._parts_taken_out(message, text, files))
        if message.text == text:
            return
        # An injection or a council's task has been acted on as it was, so it can only be taken back.
        taken_back = (message.kind != "human" and message.source not in EDITABLE) or not text.strip()
        if taken_back or await store.people.has_opted_out(message.author):
            await self.erase([message.id])
            return
        try:
            await self._intake.require_safe(Incoming(Person(message.author, message.speaker), text))
            state.allowance.admit_message(message.author)
            embedding = await self._intake.read(text)
        except InDanger:
            await self.erase([message.id])
            raise
        except LimitHit as hit:
            await self.erase([message.id])  # The old words were taken back, so they cannot stay.
            await state.tell_once(hit, reply_to=None if post == TITLE else Post(post))
            return
        async with self._rewriting() as lost:
            lost += await store.people.edit(message.id, text)
            await store.messages.set_embedding(message.id, state.services.embedder.name, embedding)

    async def _parts_taken_out(self, message: Message, text: str, files: Sequence[str] | None) -> list[int]:
        """A preview does not say which link it is of. The platform sends those that remain again."""
        store, links = self._state.store, set(links_in(text))
        lost_links = set(links_in(message.text)) - links
        had = {post_of(message.id, link) for link in lost_links}
        has = {post_of(message.id, each) for each in (*links, *(files or ()))}
        gone = []
        for part in await store.shared.parts_of([message.id]):
            posts = set(await store.messages.posts(part.id))
            if posts:
                is_gone = bool(posts & had) or (files is not None and not posts & has)
            elif part.source in ("preview", "link"):
                is_gone = bool(lost_links)
            else:
                is_gone = part.source in ("file", "picture") and files is not None and not files
            gone += [part.id] * is_gone
        return gone

    async def add_previews(self, post: str, previews: Sequence[Quotation]) -> None:
        """A platform fetches them after the message is sent."""
        state = self._state
        message = await state.store.messages.by_post(state.room.id, post)
        if not (
            message and message.kind == "human" and state.dialogue and message.dialogue == state.dialogue.id
        ):
            return
        known = {part.text for part in await state.store.shared.parts_of([message.id])}
        if new := [Part(each.source, each.source, each.text) for each in previews if each.text not in known]:
            async with state.changing():
                if (dialogue := state.dialogue) and dialogue.id == message.dialogue:
                    dialogue.bring(message, [], await self._intake.context.keep_parts(message, new))

    async def reread(self) -> None:
        """Words that this room has read were changed in another, or their author has opted out."""
        async with self._state.steady():
            await self._state.load()
            self._interrupt()

    async def erase(self, messages: Sequence[int]) -> None:
        if messages:
            # First, or a crash in between would leave turns to be taken about nothing.
            await self._stop_talk_about(set(messages))
            async with self._rewriting() as lost:
                lost += await self._state.store.people.erase(messages)

    async def withdraw_waiting(self, wanted: Callable[[Message], bool], reason: str) -> None:
        """Erase turns that nobody has seen yet, and tell whoever they were to answer.

        Call it while the outbox holds its turns.
        """
        state = self._state
        turns = [each for each in await state.unposted() if each.kind == "persona" and wanted(each)]
        if turns:
            async with state.changing():
                for question in dict.fromkeys(turn.reply_to for turn in turns if turn.reply_to):
                    await state.queue_notice(reason, question)
            await self.erase([turn.id for turn in turns])

    async def _stop_talk_about(self, erased: set[int]) -> None:
        """Turns that were due for a question or a message go with it."""
        state = self._state
        if not (state.dialogue and state.dialogue.turns_left):
            return
        async with state.changing():
            if not (dialogue := state.dialogue):
                return
            subject = dialogue.framed or dialogue.raised
            # Bought turns are about the debate's question, or else the latest subject or the opening.
            about = [subject and subject.message, None if dialogue.framed else dialogue.opening]
            latest = next((turn for turn in reversed(dialogue.window) if turn.kind == "human"), None)
            if any(message and message.id in erased for message in about):
                state.budget.stop_talk()
            elif latest and latest.id in erased:
                state.budget.drop_earned()

    @asynccontextmanager
    async def _rewriting(self) -> AsyncIterator[list[Message]]:
        """Nothing that was made from the old words may be posted or kept. Yields a list for what was lost."""
        lost: list[Message] = []
        async with self._state.steady():
            try:
                yield lost
            finally:  # The change may be committed though what follows it fails.
                await self._state.load()
                self._interrupt()
        await self._state.services.logs.rewrite()
        if self.on_change:
            await self.on_change(lost)
