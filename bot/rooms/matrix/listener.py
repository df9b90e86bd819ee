"""Hands what people do in one room to its coordinator: messages, commands, edits and redactions."""

import asyncio
import logging
import re
from dataclasses import replace

from bot.circle import Circle
from bot.commands import Call, Reply, run_typed
from bot.commands.table import PERSONA, command_in, split_name
from bot.conversation.coordinator import Coordinator
from bot.errors import RoomError
from bot.locale import say
from bot.rooms.base import CIRCLE, MODERATORS, Notice, Person
from bot.rooms.catching_up import Bookmark, cursor_key
from bot.rooms.matrix import attachments, reactions, translate
from bot.rooms.matrix.content import AUTOMATED
from bot.rooms.matrix.decryption import Decryption, Undecryptable, session_of
from bot.rooms.matrix.events import Event, field
from bot.rooms.matrix.room import MatrixRoom
from bot.tasks import Background

_COMMAND = re.compile(rf"(?:@{CIRCLE}:?\s+)?!(?P<line>[^\W\d]+(?:\s.*)?)", re.DOTALL)

log = logging.getLogger(__name__)


class Listener:
    def __init__(
        self,
        room: MatrixRoom,
        circle: Circle,
        coordinator: Coordinator,
        decryption: Decryption,
        background: Background,
    ) -> None:
        self.room = room
        self.circle = circle
        self.coordinator = coordinator
        self._timings = coordinator.services.timings
        self.cursor = cursor_key(room.id)
        self.bookmark = Bookmark(coordinator)
        self._store = circle.store
        self._decryption = decryption
        self._background = background
        self._latest_command: str | None = None

    async def mark_read(self, event: Event) -> None:
        await self.bookmark.move(event.id)

    async def arrive(self, joining: Event) -> None:
        """An invitation counts as `!enable` from whoever gave it. A server's auto-join is no consent."""
        inviter = await self._store.rooms.recall(f"inviter {self.room.id}")
        if not (inviter or await self._store.rooms.recall(f"home {self.room.id}")):
            log.info("Nobody invited Circle to %s, so it is off there until `!enable`.", self.room.name)
            await self.mark_read(joining)
            return
        person = await self._person(inviter) if inviter else Person("", CIRCLE, moderator=True)
        reply = await run_typed(Call(self.circle, self.coordinator, person), "enable")
        if reply.refused:
            log.warning("The circle is off in %s. %s", self.room.name, reply.text)
        text = say("The circle is off here. {text}", text=reply.text) if reply.refused else reply.text
        await self._notify(Notice(text, key=joining.id))
        await self.mark_read(joining)

    async def handle(self, event: Event, *, late: bool) -> None:
        """An event that is `late` gets no answer, but can still change what is stored."""
        self.room.cast, self.room.addressing = self.coordinator.cast, self.coordinator.addressing
        if event.type == "m.room.redaction":
            await self.coordinator.deleted([event.redacts])
            await self.circle.posts_deleted(self.room.id, [event.redacts])
        elif event.type == "m.room.encrypted" and event.content:  # Redaction empties it.
            await self._decrypt(event, late)
        elif event.type == "m.room.message" and event.replaces:
            await self._edit(event, event.replaces)
        elif event.type in ("m.room.message", *attachments.POLL_STARTS):
            await self._message(event, late)
        elif event.type == "m.reaction" and not late and self.coordinator.record.enabled:
            await self._reaction(event)

    async def _message(self, event: Event, late: bool) -> None:
        text, enabled = translate.text_of(event.content, self.room), self.coordinator.record.enabled
        if typed := _COMMAND.fullmatch(text):
            command = command_in(typed["line"])
            if (command and command.never_late) or (not late and (enabled or command)):
                await self._command(event, typed["line"], event.reply_to)
            elif enabled and command and command.reposts:
                await self.bookmark.apologise(translate.person_id(event.sender), self.room.post_of(event.id))
        elif enabled and not event.content.get(AUTOMATED) and event.content.get("msgtype") != "m.notice":
            incoming = await translate.incoming_of(event, text, self.room, self.circle.clock())
            if self.coordinator.record.setup.users and (await self._person(event.sender)).moderator:
                incoming = replace(incoming, author=replace(incoming.author, roles=(MODERATORS,)))
            if (text or incoming.files or incoming.quotations) and await self.bookmark.hear(
                incoming, late=late
            ):
                self._follow(event)

    async def _reaction(self, event: Event) -> None:
        if not (given := reactions.command_of(event)):
            return
        command, target = given
        turn, dialogue = await self._store.messages.by_post(self.room.id, target), self.coordinator.dialogue
        is_on = {
            "anything": True,
            "turn": turn and turn.kind == "persona",
            "closing": turn and dialogue and dialogue.closing == turn.id,
        }
        if command.reaction and is_on[command.reaction.on]:
            # Nothing can reply to a reaction, so what it is on stands in for it.
            self.room.note_reaction(event, target, (await self.room.origin(target)).thread)
            await self._command(event, command.name, target)

    def _follow(self, event: Event) -> None:
        """Talk follows a person into a thread and out of it, but bought turns stay where they were bought."""
        if not ((dialogue := self.coordinator.dialogue) and dialogue.bought):
            self.room.thread = self.room.thread_of(event)

    async def _command(self, event: Event, line: str, target: str | None) -> None:
        """Run a command. After a crash it is read again, and must neither run twice nor pass in silence."""
        if event.id == self._latest_command:  # Read again because the cursor could not be saved.
            return
        post, begun = self.room.post_of(event.id), f"command {self.room.id}"
        call = Call(
            self.circle,
            self.coordinator,
            await self._person(event.sender),
            post,
            event.time(self.circle.clock()),
            target,
            attachments.files_of(event.content, self.room.identities.main),
        )
        command = command_in(line)
        repeatable = command and (command.stores_words or command.never_late)
        if not repeatable and await self._store.rooms.recall(begun) == event.id:
            # Its own answer has the same key, so this goes out only if that did not.
            text = say(
                "Circle was stopped during this. `{prefix}status` shows how things stand.", prefix=call.prefix
            )
            await self.bookmark.tell(text, post)
            return
        # Their words are stored under the command's own post, so the store knows whether they have been run.
        if command and command.stores_words and await self._store.messages.knows(self.room.id, event.id):
            return
        await self._store.rooms.remember(begun, event.id)
        self._latest_command = event.id
        if repeatable:  # The cursor must not pass it before it is done.
            await self._answer(call, line, event, patience=self._timings.matrix_command)
        else:
            running = self._background.start(self._answer(call, line, event, patience=None))
            # What follows waits for it, but not for a slow one: `!pause` must get past an analysis.
            await asyncio.wait([running], timeout=self._timings.matrix_command)

    async def _answer(self, call: Call, line: str, event: Event, patience: float | None) -> None:
        command, reply = command_in(line), await run_typed(call, line)
        if reply.repeated:
            return
        if command and command.starts_talk and not reply.refused:
            branches = (
                reply.opened and self.coordinator.settings.threads and not event.content.get("m.relates_to")
            )
            self.room.thread = event.id if branches else self.room.thread_of(event)
        if said := reply.repeats:  # Everyone has seen the command, so there is no need to repeat it.
            if said.is_turn:
                self._follow(event)
            if said.kind != "injection":
                return
            reply = Reply(say("Noted. It steers from the next turn on."))
        notice = replace(reply.notice, reply_to=self.room.post_of(event.id), key=event.id)
        await asyncio.wait([self._background.start(self._notify(notice))], timeout=patience)

    async def _edit(self, event: Event, original: str) -> None:
        """Take an edit, if it is the author's: homeservers pass on anyone's."""
        stored = await self._store.messages.by_post(self.room.id, original)
        changed = field(event.content, "m.new_content", kind=dict)
        if not (stored and changed and stored.author == translate.person_id(event.sender)):
            return
        text = translate.text_of(changed, self.room)
        if typed := _COMMAND.fullmatch(text):  # What is stored of a command is the words after it.
            command, text = command_in(typed["line"]), split_name(typed["line"])[1]
            if text and command and PERSONA in command.parameters:
                text = f"@{text.removeprefix('@')}"
        await self.coordinator.edited(original, text)
        await self.coordinator.posted(stored, self.room.post_of(event.id))  # An edit can be redacted too.

    async def _decrypt(self, event: Event, late: bool) -> None:
        """One key opens many messages, so a sender is told once for each key."""
        told_key = f"undecryptable {self.room.id} {event.sender}"
        session = session_of(event) or "unknown"
        told = await self._store.rooms.recall(told_key) == session
        try:
            patience = 0 if late or told else self._timings.matrix_key
            decrypted = await self._decryption.open(event, self.room.address, patience)
        except Undecryptable as reason:
            if not (late or told):
                log.warning("%s: cannot decrypt a message from %s. %s", self.room.name, event.sender, reason)
                if self.coordinator.record.enabled:
                    post = self.room.post_of(event.id)
                    await self.bookmark.tell(
                        say("I cannot decrypt this message. {reason}", reason=reason), post
                    )
                await self._store.rooms.remember(told_key, session)
        else:
            await self.handle(decrypted, late=late)

    async def _person(self, user: str) -> Person:
        level = (await self.room.powers()).of(user)
        return translate.person_of(
            user, self.room, moderator=level >= self.circle.config.matrix.moderator_level
        )

    async def _notify(self, notice: Notice) -> None:
        try:
            await self.coordinator.outbox.notify(notice)
        except RoomError as error:
            log.error("%s: a notice was lost. %s", self.room.name, error)
