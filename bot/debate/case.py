"""Finds a question's points: each side's strongest, what each lens sees besides, and the objections."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

from analysis.embeddings import Vectors
from analysis.map.judge import Judge
from bot.debate import lists, tasks
from bot.debate.ledger import Ledger, Point
from bot.debate.searches import Search
from bot.debate.subject import STEM, apart_from, stems
from bot.debate.vetting import are_sound
from bot.models import Asker
from bot.text.figures import Sources
from storage import Message
from storage.prompts import Passage
from storage.text.words import words

TOKENS_A_POINT = 80
STEP_DOWN, LENS_WEIGHT = 0.1, 0.45  # A list's points weigh less and less, and a lens's come after them.
SMALL_LENS_WEIGHT = 0.25  # What a small model finds through a lens is often far-fetched.
# Cosines, leaving out what both share with the question.
TWINS = 0.6  # At which two points of a side are one.
DEFECTS = 0.8  # At which a point is the other side's.
WRONG_SIDE = 4  # By how much, in log-odds, the judge must prefer the other answer.
MOST_WORDS = 70
FROM_A_PASSAGE = 0.4  # The share of a point's stems that its passage has too.

# A small model says so of much that a document does state.
_NOT_IN_THE_TEXT = re.compile(r"(?i)\bnot (?:\w+ )?(?:stated|mentioned|specified)\b")


@dataclass(frozen=True)
class Found:
    """A point that is yet to be stored."""

    text: str
    vector: Vectors
    side: int | None  # None: an option, which is a new side.
    weight: float
    lens: str | None = None
    against: int | None = None
    passage: tuple[int, int, int] | None = None


@dataclass(frozen=True)
class Background:
    """What people gave with the question."""

    text: str
    question: Vectors
    sources: Sources
    made_from: Sequence[Message] = ()  # Besides the question.
    passages: Sequence[Passage] = ()
    pictures: Sequence[bytes] = ()
    language: str | None = None  # By name, unless it is English.


@dataclass(frozen=True)
class Finder:
    ledger: Ledger
    background: Background
    asker: Asker
    embed: Callable[[str], Awaitable[Vectors]]
    is_fit: Callable[[str], bool]  # The safeguard's word.
    judge: Judge | None = None

    async def find(self, search: Search) -> list[Found]:
        """Without twins, and without what is unsourced, false, cruel, on the wrong side or no reason."""
        kept: list[Found] = []
        weight = SMALL_LENS_WEIGHT if self.asker.model.is_small else LENS_WEIGHT
        for text in await self._drafts(search):
            if self._is_a_point(text) and await self._is_new(text, search, kept):
                vector, passage = await self.embed(text), self._passage_of(text)
                kept += [Found(text, vector, search.side, weight, passage=passage)]
        kept = await self._on_their_side(kept, search)
        sound = await are_sound([each.text for each in kept], self.asker)
        kept = list(compress(kept, sound))
        if search.lens or search.target:
            lens = search.lens.name if search.lens else None
            against = search.target.id if search.target else None
            return [replace(each, lens=lens, against=against) for each in kept[:1]]
        ranked = enumerate(kept, len(self._listed(search.side)))
        return [replace(each, weight=round(1 - STEP_DOWN * rank, 2)) for rank, each in ranked]

    async def _is_new(self, text: str, search: Search, kept: Sequence[Found]) -> bool:
        if search.target:
            denies_the_text = self.asker.model.is_small and _NOT_IN_THE_TEXT.search(text)
            return not (denies_the_text or stems(text) <= stems(search.target.text))
        own_side = [each.text for each in self.ledger.reasons(search.side)] + [each.text for each in kept]
        gist = await self._gist(text)
        for other in {*own_side, *(each.text for each in self.ledger.reasons())}:
            # A point that is named again is no new one, however it is worded.
            is_named_again = other in own_side and other.partition(": ")[0] == text.partition(": ")[0]
            if is_named_again or gist @ await self._gist(other) >= (TWINS if other in own_side else DEFECTS):
                return False
        return True

    async def _gist(self, text: str) -> Vectors:
        """Without the question's words, by which all points that begin "Splitting plots may" are twins."""
        asked = {word[:STEM] for word in words(self.ledger.question.text) if len(word) > 3}
        own = re.sub(r"\w+", lambda word: "" if word[0].casefold()[:STEM] in asked else word[0], text)
        return apart_from(self.background.question, await self.embed(own))

    async def _on_their_side(self, found: list[Found], search: Search) -> list[Found]:
        """Told to argue against something, a small model now and then argues for it.

        The first list agrees with the question, and is spared the wait.
        """
        ledger, judge, texts = self.ledger, self.judge, [each.text for each in found]
        is_at_risk = self.asker.model.is_small and (search.side or search.lens) and not search.target
        if not (judge and texts and ledger.is_two_sided and is_at_risk) or self.background.language:
            return found
        support = partial(judge.support, texts)
        first, second = [await asyncio.to_thread(support, each.text) for each in ledger.answers]
        if first is None or second is None:
            return found
        own, other = (second, first) if search.side else (first, second)
        return list(compress(found, other - own <= WRONG_SIDE))

    async def _drafts(self, search: Search) -> list[str]:
        ledger, target = self.ledger, search.target
        if target and search.aim == "remedy":
            view = ledger.answers[search.side or 0].text
            return [await self.sentence(tasks.remedy(view, target), tasks.REMEDYING)]
        if target and ledger.answers:
            return [await self.sentence(tasks.objection(target), tasks.DOUBTING)]
        if target:
            return [await self.sentence(tasks.drawback(target), tasks.COSTING)]
        if search.lens and self.asker.model.is_small and (self.background.passages or not ledger.answers):
            return []  # It would name the lens and propose nothing, or misread the document to fit the lens.
        chat = self._exchange(search.side)
        chat = [*chat, tasks.through(search.lens, ledger)] if search.lens else chat[:-1]
        count = tasks.MOST_POINTS if search.aim == "list" else 1
        reply = await self._ask(chat, count, enough=partial(lists.has, count))
        length = 4 if ledger.kind == "personal" else 1
        found = lists.items(reply, length=length, in_english=not self.background.language)
        # A list begins with the point that the debate has opened with, though not always in the same words.
        return found[len(self._listed(search.side)) if search.aim == "list" else 0 : count]

    def _exchange(self, last_side: int | None = 1) -> list[str]:
        """Each list's task, and the points kept. A small model's stays the same, so it is read once."""
        chat: list[str] = []
        # Told to draw on a text, a small model copies its sentences, whichever side they serve.
        from_a_text = bool(self.background.passages) and not self.asker.model.is_small
        for side, task in tasks.listing(self.ledger, from_a_text=from_a_text).items():
            points = self._listed(side) if self.asker.model.is_small else self.ledger.reasons(side)
            listed = (f"{row}. {each.text}" for row, each in enumerate(points, 1))
            chat += [task, "\n".join(listed) or "None."] if (side or 0) <= (last_side or 0) else []
        return chat

    def _listed(self, side: int | None) -> list[Point]:
        return [each for each in self.ledger.reasons(side) if not (each.lens or each.member)]

    async def sentence(self, task: str, first_words: str = "") -> str:
        """Asked after the lists. Only a small model is held to the `first_words`, and only in English."""
        pattern = tasks.one_sentence("" if self.background.language else first_words)
        reply = await self._ask(
            [*self._exchange(), task], pattern=pattern if self.asker.model.is_small else None
        )
        return lists.single(reply, [each.text for each in self.ledger.answers])

    async def _ask(
        self,
        chat: list[str],
        points: int = 1,
        *,
        pattern: str | None = None,
        enough: Callable[[str], bool] | None = None,
    ) -> str:
        given = self.background
        chat[0] = given.text + chat[0]
        chat[::2] = [f"{each}\nWrite in {given.language}." if given.language else each for each in chat[::2]]
        return await self.asker.text(
            tasks.ROLE,
            chat[-1],
            TOKENS_A_POINT * points * (2 if given.language else 1),
            pattern=pattern,
            pictures=given.pictures,
            before=chat[:-1],
            enough=enough,
            whole=False,
        )

    def _is_a_point(self, text: str) -> bool:
        said = stems(text.partition(": ")[2] or text)
        restates = bool(said) and said <= stems(*(each.text for each in self.ledger.answers))
        asks = text.endswith(("?", "？")) and self.ledger.kind != "personal"
        return (
            lists.FEWEST_WORDS <= len(words(text)) <= MOST_WORDS * (1 if text.isascii() else 2)
            and not (restates or asks)
            and self.may_stand(text)
        )

    def may_stand(self, text: str) -> bool:
        return self.background.sources.bear_out(text) and self.is_fit(text)

    def _passage_of(self, text: str) -> tuple[int, int, int] | None:
        """The paragraph that shares most words with the point, if it shares enough."""
        own = stems(text) - stems(self.ledger.question.text)
        paragraphs = [
            (len(own & stems(found[0])), each.message.id, *found.span())
            for each in self.background.passages
            if each.message
            for found in re.compile(r"\S(?:(?!\n\s*\n).)*", re.DOTALL).finditer(
                each.message.text, each.start, each.end
            )
        ]
        shared, message, start, end = max(paragraphs, default=(0, 0, 0, 0))
        return (message, start, end) if shared and shared >= FROM_A_PASSAGE * len(own) else None
