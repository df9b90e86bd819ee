"""What `circle council` prints: results to standard output, progress to standard error."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from analysis.digest.markup import counted
from bot.config import Config
from bot.config.council import CouncilSettings, Method
from bot.config.loading import assemble_cast
from bot.council import minutes, pictures, saved, sitting
from bot.council.result import (
    Result,
    cautions_of,
    dissent_of,
    ending_of,
    failures_of,
    findings_of,
    first_answers_of,
)
from bot.council.seating import Seat, Seats, seat_perspectives
from bot.council.similarity import thresholds_for
from bot.council.standalone import convene
from bot.council.tree import Plan, Tree
from bot.errors import CircleError
from bot.rooms.markdown import printable
from bot.services import embedder_for, force_model, utc_now
from storage.councils import CouncilReply

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shown:
    tree: bool
    details: bool
    pictures: bool
    as_json: bool


def show_plan(
    task: str, config: Config, changes: dict[str, Any], model: str | None, out: Path | None, shown: Shown
) -> None:
    settings, personas = sitting.settings_for(config, **changes), assemble_cast(config.cast)
    task, plan = sitting.checked_task(task, settings, personas), Plan.of(settings)
    limits = thresholds_for(settings.stops_by, config.embedding.model, settings.convergence_threshold)
    values = {"task": task, "model": model or config.model.name} | settings.model_dump(mode="json")
    values["convergence_threshold"] = limits.convergence
    del values["chat_calls"]
    if shown.as_json:
        print(json.dumps(values | {"calls": plan.calls, "calls_per_round": plan.per_round}))
    else:
        for name, value in values.items():
            _say(f"{name}: {'default' if value is None else json.dumps(value, ensure_ascii=False)}")
        _say(f"\n{_planned(settings)}\nThis is a dry run: no call was made.")
    if shown.tree or shown.pictures:
        seats = seat_perspectives(Tree(settings.depth, settings.children), settings.perspectives)
        if settings.seats_personas:
            embedder = embedder_for(config)
            seats = sitting.choose_seats(
                task, settings, personas, force_model(config, personas, embedder), embedder
            )
        folder = out or config.data_dir / "councils" / saved.folder_name(utc_now(), settings, "dry-run")
        _show_shape(settings, seats, folder, shown)


def show_council(
    task: str,
    config: Config,
    changes: dict[str, Any],
    model: str | None,
    out: Path | None,
    shown: Shown,
    *,
    fresh: bool,
    files: Sequence[Path],
) -> None:
    settings = sitting.settings_for(config, **changes)
    log.info("%s", _planned(settings))
    with _progress(Plan.of(settings)) as on_reply:
        result = convene(
            task, files=files, config=config, model=model, out=out, fresh=fresh, on_reply=on_reply, **changes
        )
    if shown.as_json:
        print(json.dumps(result.report))
    else:
        _say("\n".join(_summary(result)))
    if shown.details:
        print(json.dumps(result.state, indent=None if shown.as_json else 2))
    members = result.report["members"].items()
    seats = {node: Seat(m["name"], m["persona"], m["perspective"], m["colour"]) for node, m in members}
    _show_shape(settings, seats, result.folder or Path(), shown)
    if result.stop_reason == "error":
        raise CircleError(
            f"The council could not finish. {result.report['failures'][-1]['error']} "
            f"What was said is stored, and{' without --fresh' * fresh} the same command goes on from there."
        )


def show_rescored(run: Path, method: str | None, config: Config, *, as_json: bool) -> None:
    report, path = saved.rescore(run, cast(Method | None, method and method.lower()), config=config)
    lines = [*findings_of(report["summary_metrics"]["phase_analysis"]), f"Report: {path}"]
    _say(json.dumps(report) if as_json else "\n".join(lines))


def _planned(settings: CouncilSettings) -> str:
    plan, members = Plan.of(settings), len(Tree(settings.depth, settings.children).nodes)
    parts = [f"{plan.per_round} a round for up to {counted(plan.rounds, 'round')}"]
    if plan.signals and plan.rounds > 1:
        parts.append(f"{counted(plan.signals, 'signal')} between rounds")
    if plan.passes:
        parts.append(f"{plan.passes} in the strange loop")
    short = f" The budget of {settings.max_calls} covers no more rounds." * (
        plan.rounds < settings.max_rounds
    )
    calls = counted(plan.calls, "call")
    return f"{calls} at most if none fails, by {members} members: {', '.join(parts)}.{short}"


@contextmanager
def _progress(plan: Plan) -> Iterator[Callable[[CouncilReply], None]]:
    """A bar on a terminal, and elsewhere a line for each reply."""
    console = Console(stderr=True)
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
    bar = Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )
    job, done = bar.add_task("", total=plan.calls), 0

    def advance(reply: CouncilReply) -> None:
        nonlocal done
        done += 1
        doing = f"{minutes.when(reply, plan)}: {minutes.STEPS[reply.step]}"
        bar.update(job, completed=done, description=doing)
        log.debug("%s: %s", reply.node, printable(reply.text or ""))
        if not console.is_terminal:
            log.info("[%d/%d] %s (%s)", done, plan.calls, doing, reply.node)

    with bar:
        yield advance


def _summary(result: Result) -> Iterator[str]:
    report = result.report
    config, metrics, convergence = report["config"], report["summary_metrics"], report["convergence"]
    if result.answer:
        yield "{}\n\n{}: {}\n".format(result.answer, *dissent_of(report))
    yield from ("{}: {}\n".format(*each) for each in cautions_of(report))
    if counted := first_answers_of(report):
        yield "{}: {}\n".format(*counted)
    yield f"Task: {report['task']}"
    yield f"Tree: depth {config['depth']} x {config['cpp']} children, {len(report['members'])} members"
    yield f"Model: {config['model']}"
    yield f"Rounds: {convergence['rounds_used']}. {ending_of(report)} {failures_of(report)}".rstrip()
    yield f"Converged: {'yes' if convergence['converged'] else 'no'}"
    scores = ", ".join(f"{score:.3f}" for score in convergence["score_trajectory"]) or "none"
    yield f"Scores: {scores} ({config['stop_similarity']}; it settles at {config['convergence_threshold']:g})"
    reached = [score >= config["convergence_threshold"] for score in convergence["score_trajectory"]]
    if any(reached[:-1]) or (any(reached) and convergence["stop_reason"] == "round_limit"):
        yield "A score that high did not count where only one of the two answers opened in the negative."
    estimated = " (partly estimated)" if metrics["tokens_estimated"] else ""
    yield f"Tokens: {metrics['prompt_tokens']:,} read, {metrics['completion_tokens']:,} written{estimated}"
    yield from findings_of(metrics["phase_analysis"])
    yield f"Folder: {result.folder}"


def _show_shape(settings: CouncilSettings, seats: Seats, folder: Path, shown: Shown) -> None:
    if shown.tree and not shown.as_json:
        _say("\n".join(["", *pictures.tree_lines(Tree(settings.depth, settings.children), seats)]))
    if shown.pictures:
        stored = {node: asdict(seat) for node, seat in seats.items()}
        (saved.make_folder(folder) / "tree.png").write_bytes(pictures.tree_picture(stored))
        (folder / "steps.png").write_bytes(pictures.steps_picture(settings))
        log.info("Drew %s and %s.", folder / "tree.png", folder / "steps.png")


def _say(text: str) -> None:
    print(printable(text), flush=True)
