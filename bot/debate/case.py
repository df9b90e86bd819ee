"""Finds a question's points: each side's strongest, what each lens sees besides, and the objections."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

from analysis.embeddings import Vectors
from analysis.map.judge import Judge
from bot.debate import lists, roles
from bot.debate.ledger import Ledger, Point
from bot.debate.searches import Search
from bot.debate.subject import apart_from, stems
from bot.debate.vetting import are_sound
from bot.models import Asker
from bot.text.figures import Sources
from storage import Message
from storage.prompts import Passage
from storage.text.words import words

REASONS, ADVICE = 5, 4
TOKENS_A_POINT = 60
STEP_DOWN, LENS_WEIGHT = 0.1, 0.45  # A list's points weigh less and less, and a lens's come after them.
# Cosines, leaving out what both share with the question.
TWINS = 0.7  # At which two points of a side are one.
DEFECTS = 0.85  # At which a point is the other side's.
WRONG_SIDE = 4  # By how much, in log-odds, the judge must prefer the other answer.
MOST_WORDS = 60
FROM_A_PASSAGE = 0.4  # The share of a point's stems that its passage has too.

_PROPOSES = re.compile(r"(?i)\b(?:should|must|ought)\b")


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
        for text in await self._drafts(search):
            if self._is_a_point(text):
                found = Found(
                    text, await self.embed(text), search.side, LENS_WEIGHT, passage=self._passage_of(text)
                )
                kept += [found] if self._is_new(found, search, kept) else []
        kept = await self._on_their_side(kept, search)
        sound = await are_sound([each.text for each in kept], self.asker)
        kept = list(compress(kept, sound))
        if search.lens or search.target:
            lens = search.lens.name if search.lens else None
            against = search.target.id if search.target else None
            return [replace(each, lens=lens, against=against) for each in kept[:1]]
        return [replace(each, weight=round(1 - STEP_DOWN * rank, 2)) for rank, each in enumerate(kept)]

    def _is_new(self, found: Found, search: Search, kept: Sequence[Found]) -> bool:
        ledger, own = self.ledger, stems(found.text)
        if search.target:
            return not own <= stems(search.target.text)
        # An option that is named again is no new one, however it is worded.
        names = [lists.name_of(each.text) for each in ledger.reasons() if ledger.kind == "options"]
        if any(name and name <= own for name in names):
            return False
        known = [(ledger.vectors[each.id], search.side in (None, each.side)) for each in ledger.reasons()]
        return all(
            self._apart(found.vector) @ self._apart(other) < (TWINS if is_own_side else DEFECTS)
            for other, is_own_side in (*known, *((each.vector, True) for each in kept))
        )

    async def _on_their_side(self, found: list[Found], search: Search) -> list[Found]:
        """Told to argue against something, a small model now and then argues for it.

        The first list agrees with the question, and is spared the wait.
        """
        ledger, judge, texts = self.ledger, self.judge, [each.text for each in found]
        is_at_risk = self.asker.model.is_small and ledger.is_two_sided and ledger.searched
        if not (judge and texts and is_at_risk) or self.background.language:
            return found
        support = partial(judge.support, texts)
        first, second = [await asyncio.to_thread(support, each.text) for each in ledger.answers]
        if first is None or second is None:
            return found
        own, other = (second, first) if search.side else (first, second)
        strays = other - own > WRONG_SIDE
        if search.target and (agreement := await asyncio.to_thread(support, search.target.text)) is not None:
            # An objection may bear on neither answer, and the judge then sees it deny both.
            strays = (strays & (other > 0)) | (agreement > WRONG_SIDE)
        return [each for each, has_strayed in zip(found, strays, strict=True) if not has_strayed]

    def _apart(self, vector: Vectors) -> Vectors:
        return apart_from(self.background.question, vector)

    async def _drafts(self, search: Search) -> list[str]:
        if search.target:
            return [await self._objection(search.target, search.side)]
        if search.lens and self.asker.model.is_small and not self.ledger.answers:
            return []  # Asked for one more option, it names the lens and proposes nothing.
        role, tasks = self._listing()
        # The other side and the lenses go on from the lists so far. Asked afresh, a small model gives the
        # same reasons for both sides.
        before: list[str] = []
        for side, task in list(tasks.items())[: (search.side or 0) + bool(search.lens)]:
            listed = (f"{row}. {each.text}" for row, each in enumerate(self.ledger.reasons(side), 1))
            before += [task, "\n".join(listed) or "None."]
        if search.lens:
            angle, kind = (
                search.lens.looks_for or search.lens.lens,
                "reason" if self.ledger.answers else "answer",
            )
            task = f"Give one more such {kind}, on a new matter: {angle}. One sentence, under 20 words."
            return self._items(await self._ask(role, task, before=before, enough=lists.has_one))[:1]
        count = ADVICE if self.ledger.kind == "personal" else REASONS
        return self._items(await self._ask(role, tasks[search.side], count, before=before))[:count]

    def _items(self, reply: str) -> list[str]:
        """Without its name, an option is often no more than "Use it for that"."""
        return lists.items(reply, named=self.ledger.kind == "options")

    def _listing(self) -> tuple[str, dict[int | None, str]]:
        """The role, and what is asked for each side."""
        ledger, drawn = self.ledger, ", drawn from the text above" if self.background.passages else ""
        if ledger.kind == "personal":
            return roles.ADVISING, {None: f'List {ADVICE} pieces of advice, speaking to them as "you".'}
        if not ledger.answers:
            return roles.PROPOSING, {None: f"List {REASONS} answers{drawn}."}
        own, other = (each.text for each in ledger.answers)
        why = f'"{other}" is better' if ledger.kind == "choice" else "that view is wrong"
        return roles.ARGUING, {
            0: f'Your view: "{own}"\nList {REASONS} reasons why you are right{drawn}.',
            1: f"Now take the other side. List {REASONS} reasons why {why}{drawn}: what the first view would "
            "cost, lose or overlook. Give the list alone.",
        }

    async def _objection(self, target: Point, side: int | None) -> str:
        if not self.ledger.answers:
            return await self.sentence(roles.COSTING, f"Proposal: {target.text}\nDrawback:")
        view = self.ledger.answers[side or 0].text
        task = f'Your view: "{view}"\nYour opponent says: "{target.text}"\nAnswer that, and keep your view.'
        start = (
            roles.OF_A_PROPOSAL[target.side]
            if _PROPOSES.search(self.ledger.answers[0].text)
            else roles.DOUBTING
        )
        return await self.sentence(roles.REBUTTING, task, "" if self.background.language else start)

    async def sentence(self, role: str, task: str, first_words: str = "") -> str:
        """Only a small model is held to the `first_words`."""
        pattern = roles.one_sentence(first_words) if self.asker.model.is_small else None
        reply = await self._ask(role, task, pattern=pattern)
        return lists.single(reply, [each.text for each in self.ledger.answers])

    async def _ask(
        self,
        role: str,
        task: str,
        points: int = 1,
        *,
        pattern: str | None = None,
        before: Sequence[str] = (),
        enough: Callable[[str], bool] | None = None,
    ) -> str:
        given, chat = self.background, [*before, task]
        if given.passages:  # With one role, a server reads a document once. And no example is taken for it.
            role, chat[0] = roles.ROLE, f"{role.splitlines()[0].removeprefix(roles.ROLE)}\n{chat[0]}"
        chat[0] = given.text + chat[0]
        chat[::2] = [f"{each}\nWrite in {given.language}." if given.language else each for each in chat[::2]]
        return await self.asker.text(
            role,
            chat[-1],
            TOKENS_A_POINT * points * (2 if given.language else 1),
            pattern=pattern,
            pictures=given.pictures,
            before=chat[:-1],
            enough=enough,
            whole=False,
        )

    def _is_a_point(self, text: str) -> bool:
        restates = bool(stems(text)) and stems(text) <= stems(*(each.text for each in self.ledger.answers))
        own = stems(text) - stems(self.ledger.question.text)
        return (
            not roles.copies_an_example(own)
            and lists.FEWEST_WORDS <= len(words(text)) <= MOST_WORDS * (1 if text.isascii() else 2)
            and not (restates or text.endswith(("?", "？")))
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
