"""One council from its seating to its stored report, wherever it was convened."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import asdict
from typing import Any

from analysis.embeddings import Embedder
from bot.config import Config
from bot.config.council import CouncilSettings
from bot.conversation.receive.sharing import Part, store_parts
from bot.council import report
from bot.council.background import Background
from bot.council.clerk import Clerk, seed_of
from bot.council.deliberation import Deliberation
from bot.council.phases import Json
from bot.council.result import Result
from bot.council.seating import Candidate, Seats, seat_personas, seat_perspectives, seats_from
from bot.council.similarity import Similarity, thresholds_for
from bot.council.tree import Tree
from bot.errors import SetupError
from bot.forces import Bodies, ForceModel
from bot.rooms.base import Person
from bot.safeguard import Guard
from bot.services import Services
from personas import Cast
from storage import Message, RoomRecord
from storage.councils import CouncilRecord, CouncilReply
from storage.settings.spelling import suggest

PLACED_CHARACTERS = 2000  # Or a task far too long would be embedded for minutes before it is refused.


def settings_for(config: Config, **changes: Any) -> CouncilSettings:
    seed = config.forces.seed if config.council.seed is None else config.council.seed
    return config.council.with_changes(**{"seed": seed} | changes)


def checked_task(task: str, settings: CouncilSettings, cast: Cast) -> str:
    """What can be refused without a model."""
    # The command line passes on bytes that are no text as half surrogates, which nothing could store.
    if not (task := task.encode(errors="replace").decode().strip()):
        raise SetupError("The task is empty. Say what the council is to decide.")
    if settings.integrator and settings.seats_personas and not cast.find(settings.integrator):
        raise SetupError(
            f"The integrator '{settings.integrator}' is not in the cast. "
            f"{suggest(settings.integrator, cast.names)}"
        )
    guard = Guard(cast)
    if (barred := _barred(task, settings, cast)) >= set(cast.names):
        raise SetupError(guard.refusal(barred))
    return task


def choose_seats(
    task: str,
    settings: CouncilSettings,
    cast: Cast,
    forces: ForceModel,
    embedder: Embedder,
    bodies: Bodies | None = None,
    muted: Collection[str] = (),
) -> Seats:
    """Without `bodies`, everyone is at home. Blocks."""
    tree, away = Tree(settings.depth, settings.children), {*muted, *_barred(task, settings, cast)}
    positions = bodies.position if bodies else forces.space.homes
    candidates = [Candidate(*each) for each in zip(cast, positions, strict=True) if each[0].name not in away]
    if not (settings.seats_personas and candidates):
        return seat_perspectives(tree, settings.perspectives)
    integrator = cast.find(settings.integrator or "")
    where = forces.space.place(embedder.embed([task[:PLACED_CHARACTERS]])[0])
    return seat_personas(tree, candidates, where, integrator.name if integrator else None)


async def begin(
    services: Services,
    room: RoomRecord,
    convener: Person,
    task: str,
    settings: CouncilSettings,
    seats: Seats,
    *,
    in_chat: bool,
    context: Sequence[Message] = (),
    files: Sequence[Part] = (),
) -> CouncilRecord:
    store, name = services.store, " ".join(convener.name.split()) or "Someone"
    message = Message(room.id, None, "material", name, task, services.clock(), author=convener.id)
    seated = {node: asdict(seat) for node, seat in seats.items()}
    async with store.transaction():
        if not await store.rooms.get(room.id):
            await store.rooms.save(room)
        record = await store.councils.start(
            message, stored_settings(services, settings), seated, in_chat=in_chat
        )
        attached = await store_parts(store, record.task, files, convener.id)
        await store.councils.add_context(record.id, [*context, *attached])
    return record


def stored_settings(services: Services, settings: CouncilSettings) -> Json:
    models = sorted({assignment.name for assignment in services.models.assignments.values()})
    return settings.model_dump(mode="json") | {"models": models}


def settings_of(record: CouncilRecord) -> CouncilSettings:
    return CouncilSettings.model_validate({k: v for k, v in record.settings.items() if k != "models"})


async def _at_once() -> None:
    pass


async def sit(
    services: Services,
    record: CouncilRecord,
    on_reply: Callable[[CouncilReply], None] = lambda reply: None,
    on_state: Callable[[Json], object] = lambda state: None,
    may_go_on: Callable[[], Awaitable[object]] = _at_once,
    is_muted: Callable[[str], bool] = lambda persona: False,
) -> Result:
    """Run a council, or what is left of it. `on_state` comes before the report, which could still fail."""
    councils, embedder = services.store.councils, services.embedder
    settings, seats = settings_of(record), seats_from(record.seats)
    background = await Background.of(record, services)
    clerk = Clerk(
        services,
        record,
        background,
        settings,
        await councils.replies(record.id),
        on_reply,
        may_go_on,
        is_muted,
    )
    stopping = Similarity(settings.stops_by, embedder)
    thresholds = thresholds_for(settings.stops_by, embedder.name, settings.convergence_threshold)
    outcome = await Deliberation(settings, seats, clerk, stopping, thresholds.convergence).run()
    on_state(state := report.final_state(record.task.text, settings, outcome, thresholds.convergence))

    similarity = stopping
    if settings.similarity != settings.stops_by:
        similarity = Similarity(settings.similarity, embedder)
        thresholds = thresholds_for(settings.similarity, embedder.name)
    settings, paid_for = (
        settings.model_copy(update={"seed": seed_of(record)}),
        await councils.replies(record.id),
    )
    written = await asyncio.to_thread(
        report.report, state, settings, seats, clerk.used, paid_for, similarity, thresholds
    )
    written["partly_read"] = background.partly_read()
    written["figures"] = await asyncio.to_thread(
        report.doubted_figures, state, seats, clerk.used, background.figures, Guard(services.cast)
    )
    ended = paid_for[-1].time if paid_for else services.clock()
    written["summary_metrics"]["elapsed_seconds"] = round((ended - record.task.time).total_seconds(), 3)
    await councils.end(record.id, services.clock(), outcome.stop_reason, written)
    return Result(written, state)


def _barred(task: str, settings: CouncilSettings, cast: Cast) -> frozenset[str]:
    return Guard(cast).barred_from(" ".join([task, settings.domain_instructions, *settings.perspectives]))
