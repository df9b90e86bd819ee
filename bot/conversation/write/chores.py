"""What a room does between turns: summaries, journals, embedding anew and warming the cache.

Each chore gives way to a person, in this room or another, and is simply begun again later.
"""

import logging
from collections.abc import Coroutine, Sequence
from typing import Any, Protocol, TypeVar

from bot.conversation.dialogue import Chance, Dialogue
from bot.conversation.state import RoomState
from bot.conversation.write import prompts
from bot.conversation.write.briefing import checker_for
from bot.conversation.write.recall import SEARCHED_TURNS
from bot.drafting.writer import Writer
from bot.errors import ModelError, NoUsableDraft
from bot.models import Priority, Reply, Unusable
from bot.reports.vectors import vectors_of
from bot.safeguard import Guard
from bot.services import Services
from personas import Sampling
from storage import Message, Note

# The summary folds away many turns at once and seldom, because the server then reads the prompt anew.
# These are shares of the context window, kept low since each token in it slows the reading of the next.
FOLD_ABOVE, KEEP = 0.4, 0.12
SUMMARY_TOKENS = 200
JOURNAL_TOKENS = 80
EMBEDDED_AT_ONCE = 8  # A person who writes meanwhile waits for these.

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Interruptibly(Protocol):
    async def __call__(self, work: Coroutine[Any, Any, Result]) -> Result: ...


def turns_to_fold(window: Sequence[Message], context_tokens: int) -> Sequence[Message]:
    """The oldest turns, once the window has grown too long. The newest always stays."""
    sizes = [prompts.line_tokens(turn) for turn in window]
    total, count = sum(sizes), 0
    if total > FOLD_ABOVE * context_tokens:
        most = min(total - KEEP * context_tokens, FOLD_ABOVE * context_tokens)
        while count < len(window) - 1 and sum(sizes[:count]) < most:
            count += 1
    return window[:count]


def _summary_in(reply: Reply) -> str:
    if not (text := " ".join(reply.text().split())):
        raise Unusable("a summary that is empty, or not fit to keep")
    return text


async def warm_up(services: Services, dialogue: Dialogue | None) -> None:
    """Have the server load the model and read what the next prompt will start with."""
    model = services.models.main
    writer = Writer(model, next(iter(services.cast)).traits, services.config.model.reply_tokens)
    prompt = prompts.shared_prompt(services.cast, dialogue, writer.prompt_tokens)
    try:
        await services.models.asker(priority=Priority.CHORE).warm_up(prompt.render())
    except ModelError as error:
        log.debug("The cache was not warmed. %s", error)


class Chores:
    """Each method does its chore if that is due, and returns whether it was."""

    def __init__(self, state: RoomState, interruptibly: Interruptibly) -> None:
        self._state = state
        self._services = state.services
        self._interruptibly = interruptibly
        # Where the room stood when each was last tried in vain, so that it waits for something to change.
        self._tried: dict[str, object] = {}
        self._unembedded: list[int] = []  # Newest first. Looked up once for each model.
        self._embedded_with: str | None = None

    async def summarise(self, dialogue: Dialogue) -> bool:
        if self._must_wait("summary") or self._only_listens(dialogue):
            return False
        services, model = self._services, self._services.models.main
        if not (turns := turns_to_fold(dialogue.window, services.models.smallest_context)):
            return False
        budget = min(SUMMARY_TOKENS, model.context_tokens // 10)
        guard = Guard(services.cast)
        fit = [turn for turn in turns if not guard.sexualises(turn.text)]
        prompt = prompts.summary_prompt(services.cast, dialogue, fit, model.context_tokens - budget)
        sampling = Sampling(temperature=0.3, top_p=0.9, max_tokens=budget, seed=dialogue.turn_count)
        priority = Priority.TALK if dialogue.turns_left else Priority.CHORE
        try:
            asker = services.models.asker(priority=priority)
            text = await self._interruptibly(asker.ask(prompt.render(), [sampling], _summary_in, attempts=1))
        except ModelError as error:
            log.warning("No summary this turn. %s", error)
            self._mark_tried("summary")
            return True
        async with self._state.changing():
            if self._state.dialogue is dialogue:
                dialogue.fold(
                    await services.store.notes.add(Note(dialogue.id, turns[-1].id, text, services.clock()))
                )
        return True

    async def write_journal(self) -> bool:
        services, store = self._services, self._services.store
        due = None if self._must_wait("journal") else await store.notes.journal_due(self._state.room.id)
        if not due:
            return False
        persona, record = services.cast.find(due[1]), await store.dialogues.get(due[0])
        dialogue = await Dialogue.load(record, services) if record else None
        entry = None
        if (
            persona
            and dialogue
            and dialogue.last_turn
            and services.config.voices.journals
            and Guard(services.cast).screened(persona, dialogue).window == dialogue.window
        ):
            writer = Writer(services.models.of(persona), persona.traits, JOURNAL_TOKENS)
            prompt = prompts.journal_prompt(
                services.cast, Guard(services.cast).screened(persona, dialogue), persona, writer.prompt_tokens
            )
            checker = checker_for(services.cast, dialogue, persona, prompt)
            rng = dialogue.rng(Chance.JOURNAL, services.cast.names.index(persona.name))
            try:
                draft = await self._interruptibly(writer.write(prompt, checker, Priority.CHORE, rng))
                text = dialogue.keeping_spoilers(" ".join(draft.text.split()))
                entry = Note(dialogue.id, dialogue.last_turn.id, text, services.clock(), persona.name)
            except NoUsableDraft as error:
                log.info("%s's journal stays as it is. %s", persona.name, error)
            except ModelError as error:
                log.warning("%s's journal must wait. %s", persona.name, error)
                self._mark_tried("journal")
                return True
        async with self._state.changing():
            # Words that were erased meanwhile must not come back in a reflection.
            if (
                entry
                and dialogue
                and dialogue.window != await store.messages.turns(dialogue.id, after=dialogue.folded)
            ):
                return True
            await store.notes.settle_journal(*due, entry)
        self._tried.pop("warm", None)
        return True

    async def embed_missing(self) -> bool:
        """After a change of embedding model, recall finds only the turns that have been embedded anew."""
        state, name = self._state, self._services.embedder.name
        if self._embedded_with != name:
            self._embedded_with = name
            self._unembedded = await state.store.messages.embedded_otherwise(
                state.room.id, name, SEARCHED_TURNS
            )
            if self._unembedded:
                log.warning(
                    "%s: %d turns are being embedded with %s. Recall misses them until then.",
                    *(state.room.name, len(self._unembedded), name),
                )
        if not self._unembedded:
            return False
        turns = await state.store.messages.among(self._unembedded[:EMBEDDED_AT_ONCE])
        vectors = await vectors_of(turns, state.store, state.services.embedder)
        del self._unembedded[:EMBEDDED_AT_ONCE]
        if (dialogue := state.dialogue) and state.services.embedder.name == name:
            found = zip(turns, vectors, strict=True)
            dialogue.vectors |= {turn.id: vector for turn, vector in found if turn in dialogue.window}
        return True

    async def warm(self, dialogue: Dialogue) -> bool:
        if self._must_wait("warm") or self._only_listens(dialogue) or not self._services.config.model.warm_up:
            return False
        await self._interruptibly(warm_up(self._services, dialogue))
        self._mark_tried("warm")
        return True

    def _only_listens(self, dialogue: Dialogue) -> bool:
        return self._state.is_following and dialogue.is_members_alone

    def _standing(self) -> object:
        dialogue = self._state.dialogue
        return (dialogue.id, dialogue.turn_count, dialogue.folded) if dialogue else self._state.last_closed

    def _must_wait(self, chore: str) -> bool:
        """Whether it was tried in vain since the last turn, or a model server has yet to come up."""
        in_vain = chore in self._tried and self._tried[chore] == self._standing()
        return in_vain or bool(self._services.models.absent)

    def _mark_tried(self, chore: str) -> None:
        self._tried[chore] = self._standing()
