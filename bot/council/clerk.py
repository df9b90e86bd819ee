"""Gets each reply: from the store if it is there, or else from the model, within the budget."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from bot.config.council import CouncilSettings
from bot.council import prompts
from bot.council.background import Background
from bot.council.figures import Figures
from bot.council.prompts import Brief
from bot.council.seating import Seats, seats_from
from bot.council.tree import Tree, place
from bot.drafting.drafts import Checked, DraftChecker
from bot.drafting.writer import Writer
from bot.errors import CircleError, ModelError, SetupError
from bot.models import Model, Priority
from bot.models.asking import Tally
from bot.models.meter import BudgetSpent
from bot.safeguard import Guard
from bot.services import Services
from bot.text.answers import shortened
from bot.text.figures import Sources, asks_for_a_quantity
from personas import Persona, Traits
from storage.councils import CouncilRecord, CouncilReply, Step
from storage.text.sentences import sentences

DRAFTS = 3
TOKENS_A_WORD = 2  # Room for languages other than English, and for a model that cannot count.
SPARE_TOKENS: dict[Step, int] = {"integrate": 60, "reflect": 100}  # For the dissent and the reason.
AWAY = "It was muted, or has left the cast."
PLAIN = Traits(neuroticism=0)  # Temperature 0.7 on every call.

log = logging.getLogger(__name__)


class Erased(CircleError):
    """The council's task was erased while it sat, and the council with it."""


class _NoCallsLeft(Exception):
    """Not a ModelError, which the writer would answer with another try."""


def seed_of(record: CouncilRecord) -> int:
    seed: int | None = record.settings["seed"]
    return round(record.task.time.timestamp() * 1e6) if seed is None else seed


def check_fit(services: Services, task: str, settings: CouncilSettings, seats: Seats) -> None:
    """Refuse before the first call what would fail for want of context after many."""
    tree, filler = Tree(settings.depth, settings.children), "word " * settings.words
    for node, seat in seats.items():
        persona = services.cast.find(seat.persona or "")
        others = {seats[each].name: filler for each in tree.children(node) or tree.siblings(node)}
        briefs = [Brief(1, node, "integrate", settings.words, 0, filler, others, filler)]
        if settings.passes and tree.role(node) == "integrator":
            rules = settings.domain_instructions
            briefs.append(Brief(1, node, "reflect", settings.words, 0, 2 * filler, domain_instructions=rules))
        for brief in briefs:
            writer = _writer(_model_of(services, persona), persona, brief)
            voice = persona.voice if persona else None
            if not prompts.build(task, brief, seat, tree.role(node), voice, settings, writer.prompt_tokens):
                raise SetupError(
                    f"The task and the members' replies would not fit in a context of "
                    f"{writer.model.context_tokens} tokens. Shorten the task or the instructions, choose "
                    "fewer children, or raise 'model.context_tokens'."
                )


class Clerk:
    def __init__(
        self,
        services: Services,
        record: CouncilRecord,
        background: Background,
        settings: CouncilSettings,
        stored: Sequence[CouncilReply],
        on_reply: Callable[[CouncilReply], None],
        may_go_on: Callable[[], Awaitable[object]],
        is_muted: Callable[[str], bool] = lambda persona: False,
    ) -> None:
        self._services = services
        self._record = record
        self._settings = settings
        self._seats = seats_from(record.seats)
        self._on_reply = on_reply
        self._may_go_on = may_go_on
        self._background = background
        self._is_muted = is_muted
        # No more wait in the shared queue than can be served, or a wide tree would hold up every room.
        self._slots = asyncio.Semaphore(services.config.model.parallel)
        # A failure stands only once a later step has been built on it. Otherwise its member is asked again.
        reached = max((_order(reply) for reply in stored if reply.text), default=())
        self._stored = {(r.round, r.node, r.step): r for r in stored if r.text or _order(r) < reached}
        # Calls that a kill cut off, or whose failed reply is asked for again, are spent all the same.
        self._made = max(record.calls, sum(reply.calls for reply in stored))
        self._reserved = self._made - sum(reply.calls for reply in self._stored.values())
        self.used: list[CouncilReply] = []

    def reserve(self, calls: int) -> bool:
        if self._reserved + calls > self._settings.max_calls:
            return False
        self._reserved += calls
        return True

    async def ask(self, brief: Brief) -> CouncilReply:
        """Its first call must have been reserved."""
        if reply := self._stored.get((brief.round, brief.node, brief.step)):
            self._reserved += max(reply.calls - 1, 0)
        else:
            async with self._slots:
                await self._may_go_on()
                reply = await self._write(brief)
                if not (reply := await self._services.store.councils.add_reply(self._record.id, reply)):
                    raise Erased("The council's task was erased, and the council with it.")
            if reply.error:
                log.warning(
                    "%s's %s could not be had. %s", self._seats[brief.node].name, brief.step, reply.error
                )
        self.used.append(reply)
        self._on_reply(reply)
        return reply

    async def _count_call(self, is_retry: bool) -> None:
        spent = self._made >= self._settings.max_calls
        if is_retry and (spent or not self.reserve(1)):
            raise _NoCallsLeft
        if spent:
            raise BudgetSpent("The council has made all the calls that it may.")
        self._made += 1
        await self._services.store.councils.count_call(self._record.id)

    async def _write(self, brief: Brief) -> CouncilReply:
        services, seat, settings = self._services, self._seats[brief.node], self._settings
        persona = services.cast.find(seat.persona or "")
        if seat.persona and (persona is None or self._is_muted(persona.name)):
            return CouncilReply(brief.round, brief.node, brief.step, None, services.clock(), error=AWAY)
        model, guard, tally = _model_of(services, persona), Guard(services.cast), Tally(self._count_call)
        writer = replace(_writer(model, persona, brief), tally=tally, patient=True)
        if persona:
            brief = _screened(brief, lambda text: guard.may_read(persona, text))
        tree = Tree(settings.depth, settings.children)
        role = "integrator" if brief.step in ("integrate", "reflect") else tree.role(brief.node)
        voice = persona.voice if persona else None
        reply = CouncilReply(brief.round, brief.node, brief.step, None, services.clock(), model=model.name)
        context = self._background.lines(
            lambda line: guard.may_read(persona, line) if persona else not guard.sexualises(line)
        )
        prompt = prompts.build(
            self._record.task.text, brief, seat, role, voice, settings, writer.prompt_tokens, context
        )
        if prompt is None:
            return replace(reply, error="What it had to read did not fit in the model's context.")
        system, user = (message["content"] for message in prompt.render())
        orders = prompts.orders(brief, settings, self._record.task.text)
        sources = Sources([context], [each.name for each in self._seats.values()], self._record.task.text)
        # A question of quantity must be free to reach a number.
        figures = None if asks_for_a_quantity(self._record.task.text) else self._background.figures
        checker = _Checker(
            (lambda text: guard.may_say(persona, text))
            if persona
            else lambda text: not guard.sexualises(text),
            lambda text: _without_inventions(text, sources, figures, brief),
            names=persona.names if persona else [seat.name],
            others=[each.name for each in self._seats.values()],
            earlier=(),  # To repeat oneself or another is a finding here, and no fault.
            instructions=[prompts.ROLES[role], prompts.MANNER, orders, voice or ""],
            orders=f"{orders} {sentences(prompts.asked(self._record.task.text))[0]}",
        )
        steps = get_args(Step)
        rng = np.random.default_rng(
            [seed_of(self._record), brief.round, *place(brief.node), steps.index(brief.step)]
        )
        try:
            draft = await writer.write(prompt, checker, Priority.TALK, rng, attempts=DRAFTS)
            reply = replace(reply, text=shortened(draft.text, brief.most_words))
        except BudgetSpent:
            raise
        except ModelError as error:
            reply = replace(reply, error=str(error))
        except _NoCallsLeft:
            reply = replace(reply, error="Its reply failed, and the budget had no call left for another try.")
        return replace(reply, time=services.clock(), system=system, prompt=user, **_costs(tally))


def _costs(tally: Tally) -> dict[str, Any]:
    return {
        "raw": tally.finished[-1].text if tally.finished else "",
        "calls": tally.calls,
        "prompt_tokens": tally.prompt_tokens,
        "reply_tokens": tally.reply_tokens,
        "estimated": tally.is_estimated,
        "seconds": sum(completion.seconds for completion in tally.finished),
    }


def _order(reply: CouncilReply) -> tuple[float, ...]:
    """Its step's place in the procedure. Its id would not tell, once a council has been taken up again."""
    match reply.step:
        case "reflect":
            return math.inf, reply.round
        case "signal":
            return reply.round, 1
        case "integrate":  # A stand-in's answer follows from the failures before it.
            return reply.round, 0, bool(reply.text)
        case step:
            return reply.round, -place(reply.node)[0], step == "exchange"


def _model_of(services: Services, persona: Persona | None) -> Model:
    return services.models.of(persona) if persona else services.models.main


def _writer(model: Model, persona: Persona | None, brief: Brief) -> Writer:
    tokens = TOKENS_A_WORD * brief.words + SPARE_TOKENS.get(brief.step, 0)
    return Writer(model, persona.traits if persona else PLAIN, tokens)


def _screened(brief: Brief, readable: Callable[[str], bool]) -> Brief:
    own, signal = (text if text and readable(text) else None for text in (brief.own, brief.signal))
    others = {name: text for name, text in brief.others.items() if readable(text)}
    return replace(brief, own=own, signal=signal, others=others)


def _without_inventions(text: str, sources: Sources, figures: Figures | None, brief: Brief) -> str:
    """Without the sentences whose study or figure nobody gave. With no `figures`, any number may stand."""
    heard = [brief.own or "", *brief.others.values()]
    doubts = figures.doubts(text, heard) if figures else []
    unfounded = {each.figure.sentence for each in doubts if each.is_unfounded and each.figure.is_a_claim}

    def is_invented(sentence: str) -> bool:
        if not figures or (figures.given and figures.has_claims(sentence)):
            return sentence in unfounded or sources.cites_unknown(sentence)
        return sources.lack(sentence)

    return "".join(each for each in sentences(text) if not is_invented(each)).strip()


class _Checker(DraftChecker):
    def __init__(
        self, permitted: Callable[[str], bool], founded: Callable[[str], str], **details: Any
    ) -> None:
        super().__init__(**details)
        self._permitted, self._founded = permitted, founded

    def check(self, raw: str, *, cut_off: bool) -> Checked:
        checked = super().check(raw, cut_off=cut_off)
        if not self._permitted(checked.text):
            return Checked("", "sexual talk near a child")
        kept = self._founded(checked.text)
        return (
            replace(checked, text=kept) if kept or checked.fault else Checked("", "a figure without a source")
        )
