"""The procedure: rounds up the tree, signals down it, and the strange loop at the end.

The calls of one step run together, and each sees only what earlier steps wrote. So the order in which
replies arrive changes nothing, and the same replies always lead the same way. That is how a council goes
on after a kill: it is run again from the start, and the clerk hands back what is stored.
"""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from bot.config.council import CouncilSettings
from bot.council.prompts import SIGNAL_WORDS, Brief
from bot.council.seating import Seats
from bot.council.similarity import Similarity, reverses
from bot.council.tree import ROOT, Plan, Tree
from bot.models.meter import BudgetSpent
from bot.text.answers import final_answer, keeps, split_dissent
from storage.councils import CouncilReply, Step, StopReason
from storage.text.words import words

GROWTH = 1.2  # A reply may be this much longer than the member's first at the same step,
SHORT_REPLY = 30  # or have this many words.
STAND_INS = 2


class Asking(Protocol):
    def reserve(self, calls: int) -> bool:
        """Set calls aside, so that retries cannot use them up. False if the budget has too few."""

    async def ask(self, brief: Brief) -> CouncilReply: ...


@dataclass
class Record:
    """One node in one round. What does not apply, or could not be had, is None."""

    response: str | None = None
    lateral_response: str | None = None
    signal_sent: str | None = None
    signal_received: str | None = None
    exchanged: bool = False  # The lateral response came from a call.
    stand_in: str | None = None  # The node that answered for a root that failed.

    @property
    def position(self) -> str | None:
        return self.lateral_response or self.response


@dataclass(frozen=True)
class Reflection:
    prompt: str
    response: str
    accepted: bool  # It held a marked answer.
    changed: bool


@dataclass
class Outcome:
    rounds: list[dict[str, Record]] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    reflections: list[Reflection] = field(default_factory=list)
    answer: str | None = None
    stop_reason: StopReason = "error"


class Deliberation:
    def __init__(
        self, settings: CouncilSettings, seats: Seats, clerk: Asking, similarity: Similarity, threshold: float
    ) -> None:
        self._settings = settings
        self._seats = seats
        self._clerk = clerk
        self._similarity = similarity
        self._threshold = threshold
        self._tree = Tree(settings.depth, settings.children)
        self._plan = Plan.of(settings)
        self._first_lengths: dict[tuple[str, Step], int] = {}
        self.outcome = Outcome()

    async def run(self) -> Outcome:
        self._clerk.reserve(self._plan.per_round + self._plan.passes)
        try:
            self.outcome.stop_reason = await self._rounds()
            if self.outcome.answer and self.outcome.stop_reason != "error":
                await self._strange_loop(self.outcome.answer)
        except BudgetSpent:  # The room's tokens for the day. The latest answer stands.
            self.outcome.stop_reason = "budget"
        return self.outcome

    async def _rounds(self) -> StopReason:
        outcome, plan = self.outcome, self._plan
        while True:
            before = outcome.answer
            if not (answer := await self._round()):
                return "error"
            outcome.answer = answer
            if before:
                outcome.scores.append(await asyncio.to_thread(self._similarity, before, answer))
                if outcome.scores[-1] >= self._threshold and not reverses(before, answer):
                    return "converged"
            if len(outcome.rounds) >= self._settings.max_rounds:
                return "round_limit"
            # Signals come after every check, so none is written unless the round that reads it is paid for.
            if not self._clerk.reserve(plan.signals + plan.per_round):
                return "budget"
            if plan.signals:
                await self._signal()

    async def _round(self) -> str | None:
        tree = self._tree
        self.outcome.rounds.append({node: Record() for node in tree.nodes})
        for level in range(tree.depth, 1, -1):
            await self._respond(tree.level(level), "answer" if level == tree.depth else "observe")
            await self._exchange(tree.level(level))
        return await self._integrate()

    async def _respond(self, nodes: Sequence[str], step: Step) -> None:
        briefs = [
            self._brief(
                node, step, self._last_position(node), self._voices_below(node), self._signal_for(node)
            )
            for node in nodes
            if step == "answer" or self._voices_below(node)
        ]
        for node, text in (await self._together(briefs)).items():
            self._now[node].response = text

    async def _exchange(self, nodes: Sequence[str]) -> None:
        briefs = []
        for node in nodes:
            record = self._now[node]
            peers = [each for each in self._tree.siblings(node) if self._now[each].response]
            if record.response and peers:
                briefs.append(self._brief(node, "exchange", record.response, peers))
            else:
                record.lateral_response = record.response
        for node, text in (await self._together(briefs)).items():
            self._now[node].lateral_response, self._now[node].exchanged = text, True

    async def _integrate(self) -> str | None:
        """If the integrator fails, one of those whom it was to hear stands in."""
        voices = self._voices_below(ROOT)
        brief = self._brief(ROOT, "integrate", self.outcome.answer, voices)
        for node in [ROOT, *voices[:STAND_INS]] if voices else []:
            if node != ROOT and not self._clerk.reserve(1):
                break
            if text := (await self._together([replace(brief, node=node)])).get(node):
                self._now[ROOT] = Record(text, stand_in=None if node == ROOT else node)
                return text
        return None

    async def _signal(self) -> None:
        briefs = [
            self._brief(node, "signal", self._now[node].position, self._voices_below(node))
            for node in self._tree.parents
            if self._now[node].position and not self._now[node].stand_in
        ]
        for node, text in (await self._together(briefs)).items():
            self._now[node].signal_sent = text
            for child in self._tree.children(node):
                self._now[child].signal_received = text

    async def _strange_loop(self, draft: str) -> None:
        settings, settled = self._settings, False
        for number in range(1, settings.passes + 1):
            rules = settings.domain_instructions if number == settings.passes else ""
            if settled and not rules:
                continue
            length = max(len(words(draft)), settings.words)
            node = self._now[ROOT].stand_in or ROOT
            brief = Brief(number, node, "reflect", length, 4 * length, draft, domain_instructions=rules)
            reply = await self._clerk.ask(brief)
            answer = final_answer(reply.text or "", draft)
            settled = answer is not None and keeps(draft, answer)
            changed = answer is not None and not settled
            self.outcome.reflections.append(Reflection(reply.prompt, reply.raw, answer is not None, changed))
            self.outcome.answer = draft = answer if answer and changed else draft

    async def _together(self, briefs: Sequence[Brief]) -> dict[str, str]:
        """The texts of those who did not fail."""
        tasks = [asyncio.create_task(self._clerk.ask(brief)) for brief in briefs]
        try:
            replies = await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        for reply in replies:
            if reply.text:
                length = len(words(split_dissent(reply.text)[0]))
                self._first_lengths.setdefault((reply.node, reply.step), length)
        return {reply.node: reply.text for reply in replies if reply.text}

    def _brief(
        self, node: str, step: Step, own: str | None, others: Iterable[str], signal: str | None = None
    ) -> Brief:
        length = min(SIGNAL_WORDS, self._settings.words) if step == "signal" else self._settings.words
        most = 2 * length
        # Models write more the more they are shown, so no fixed limit would keep a short reply from tripling.
        if first := self._first_lengths.get((node, step)):
            most = min(most, max(int(GROWTH * first), SHORT_REPLY))
        shown = {self._seats[each].name: self._now[each].position or "" for each in others}
        return Brief(len(self.outcome.rounds), node, step, min(length, most), most, own, shown, signal)

    @property
    def _now(self) -> dict[str, Record]:
        return self.outcome.rounds[-1]

    def _voices_below(self, node: str) -> list[str]:
        """Its children, and in place of one who failed, that one's children."""
        return [
            voice
            for child in self._tree.children(node)
            for voice in ([child] if self._now[child].position else self._voices_below(child))
        ]

    def _last_position(self, node: str) -> str | None:
        return next(filter(None, (each[node].position for each in reversed(self.outcome.rounds))), None)

    def _signal_for(self, node: str) -> str | None:
        rounds = self.outcome.rounds
        return rounds[-2][node].signal_received if len(rounds) > 1 else None
