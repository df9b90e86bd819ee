"""Holds a dialogue with the real circle and nobody watching, and measures it."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.dialogue import analyze
from analysis.embeddings import Vectors
from analysis.experiments.outcomes import dialogue_values, twin_distances, twin_values
from analysis.turns import Turn
from bot.circle import Circle
from bot.config.loading import assemble_cast
from bot.errors import ModelError
from bot.experiments.runs import Outcome, Run
from bot.models.tape import Tape
from bot.rooms.base import DirectRoom, Incoming, Person
from bot.services import open_services
from bot.tasks import until_one_ends
from personas import Persona
from storage import Message, Post

HOST = Person("experiment:host", "Host", moderator=True)


class EmptyRoom(DirectRoom):
    id, name = "experiment:run", "experiment"

    def __init__(self, on_turn: Callable[[int], None]) -> None:
        self._on_turn = on_turn
        self._turns = 0

    async def neighbour(self, reference: str) -> str:
        return reference

    @asynccontextmanager
    async def composing(self, persona: Persona) -> AsyncIterator[Callable[[str], None]]:
        yield lambda draft: None

    def heard(self, message: Message) -> None:
        pass

    async def post(self, persona: Persona, message: Message, **_: Any) -> list[Post]:
        self._turns += 1
        self._on_turn(self._turns)
        return []

    async def notify(self, notice: object, **_: Any) -> None:
        pass


@dataclass(frozen=True)
class Held:
    """The provocation comes first."""

    turns: list[Turn]
    vectors: Vectors


async def hold_dialogue(run: Run) -> Outcome:
    design, tape = run.design, Tape(run.tape)
    held = [await _hold(run, tape, twin=False)]
    if design.kind == "twins":
        held.append(await _hold(run, tape, twin=True))
    transcripts = [[{"speaker": turn.speaker, "text": turn.text} for turn in each.turns] for each in held]
    if (had := min(len(each.turns) for each in held) - 1) < design.turns:
        # Most measures depend on length, so a shorter dialogue is no match for its pair.
        problem = f"nobody had a usable reply after turn {had} of {design.turns}"
        return Outcome({}, problem=problem, transcripts=transcripts)

    main, twin = held[0], held[-1]
    analysis = await asyncio.to_thread(analyze, main.turns, main.vectors, run.embedder.name)
    values, distances = dialogue_values(main.turns, main.vectors, analysis), []
    if design.kind == "twins":
        distances = twin_distances(main.turns, main.vectors, twin.turns, twin.vectors)[1:]
        values |= twin_values(main.turns[1:], twin.turns[1:], distances)
    return Outcome(values, analysis.basin, transcripts=transcripts, distances=distances)


async def _hold(run: Run, tape: Tape, *, twin: bool) -> Held:
    design, data_dir = run.design, run.folder / ("twin" if twin else "data")
    if data_dir.exists():
        shutil.rmtree(data_dir)
    config = run.config.model_copy(update={"data_dir": data_dir})
    cast = assemble_cast(config.cast)
    room = EmptyRoom(lambda turn: run.advance((twin * design.turns + turn) / run.steps, tape.is_live))
    async with open_services(config, cast, run.embedder) as services, Circle(services) as circle:
        services.models.record_on(tape)
        coordinator = await circle.join(room, start=False, paced=False, exact_turns=design.turns)
        await coordinator.open_debate(Incoming(HOST, run.provocation))
        dialogue = coordinator.require_dialogue()
        if twin:
            await coordinator.nudge(design.nudge)
        circle.start(coordinator)
        await until_one_ends([coordinator.rested(), tape.raise_trouble()])
        failure = coordinator.failure
        if failure and not isinstance(failure, ModelError):
            raise failure
        said = (await services.store.messages.turns(dialogue.id))[: design.turns + 1]
        vectors = await services.store.messages.embeddings([turn.id for turn in said], run.embedder.name)
    turns = [Turn(turn.speaker, turn.text, turn.kind == "persona") for turn in said]
    return Held(turns, np.array([vectors[turn.id] for turn in said]))
