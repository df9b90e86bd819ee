"""`circle council`. It also takes strange-mca's spellings of its flags."""

import logging
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from bot.cli.options import Seed, configure
from bot.errors import SetupError

LOG_LEVELS = ("debug", "info", "warning", "error", "critical")
ALIASES = {
    "--child-per-parent": "--children",
    "--threshold": "--convergence-threshold",
    "--similarity-method": "--similarity",
    "--enable-downward-signals": "--downward-signals",
    "--no-signals": "--no-downward-signals",
    "--domain-specific-instructions": "--domain-instructions",
    "--budget": "--max-calls",
}

app = typer.Typer()


def respelled(arguments: list[str]) -> list[str]:
    """With hyphens and our names, and `--perspectives` before each of the values that follow it."""
    result: list[str] = []
    listing = False
    for index, argument in enumerate(arguments):
        if argument == "--":
            return [*result, *arguments[index:]]
        if flag := re.fullmatch(r"(--[\w-]+)(=.*)?", argument, re.DOTALL):
            name = flag[1].replace("_", "-")
            result.append(ALIASES.get(name, name) + (flag[2] or ""))
            listing = result[-1] == "--perspectives"
        elif listing and result[-1] != "--perspectives" and not argument.startswith("-"):
            result += ["--perspectives", argument]
        else:
            result.append(argument)
    return result


class _Respelling(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, respelled(args))


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


@app.command(cls=_Respelling)
def council(
    context: typer.Context,
    task: Annotated[str | None, typer.Argument(metavar="TASK", help="What is to be decided.")] = None,
    files: Annotated[
        list[Path] | None,
        typer.Option("--file", metavar="FILE", exists=True, dir_okay=False, help="A document to decide on."),
    ] = None,
    depth: Annotated[int | None, _option("D", "Levels, the integrator's included (2).")] = None,
    children: Annotated[
        int | None, _option("C", "Members below each parent (3). 150 members at most.")
    ] = None,
    model: Annotated[str | None, _option("NAME", "One model for every member.")] = None,
    members: Annotated[str | None, _option("WHO", "personas, or perspectives: eight plain angles.")] = None,
    perspectives: Annotated[list[str] | None, _option("A B ...", "Your own angles, as the members.")] = None,
    integrator: Annotated[str | None, _option("PERSONA", "Who writes the answer.")] = None,
    max_rounds: Annotated[int | None, _option("R", "Rounds at most (3).")] = None,
    convergence_threshold: Annotated[
        float | None, _option("T", "Stop when two answers are this alike (0.85 for jaccard).")
    ] = None,
    similarity: Annotated[str | None, _option("HOW", "jaccard or embedding, to stop and to report.")] = None,
    stop_similarity: Annotated[str | None, _option("HOW", "Another one for stopping only.")] = None,
    downward_signals: Annotated[
        bool | None,
        typer.Option("--downward-signals/--no-downward-signals", help="Advice between rounds (on)."),
    ] = None,
    lateral_pressure: Annotated[
        str | None, _option("HOW", "maintain, balanced or integrate (balanced).")
    ] = None,
    strange_loop_count: Annotated[int | None, _option("S", "Passes of self-critique (0).")] = None,
    domain_instructions: Annotated[str | None, _option("TEXT", "For one more pass, the last.")] = None,
    words: Annotated[int | None, _option("N", "The length asked of a reply (60).")] = None,
    max_calls: Annotated[int | None, _option("N", "The budget, retries included (1000).")] = None,
    seed: Seed = None,
    out: Annotated[Path | None, _option("DIR", "For the files. Default: a new one in DATA/councils.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Do not go on with an unfinished run.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the settings and calls; make none.")
    ] = False,
    print_tree: Annotated[bool, typer.Option("--print-tree", help="Print who sits where.")] = False,
    print_details: Annotated[bool, typer.Option("--print-details", help="Print the final state.")] = False,
    viz: Annotated[bool, typer.Option("--viz", help="Draw tree.png and steps.png.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as one JSON object.")] = False,
    rescore: Annotated[
        Path | None, _option("DIR", "Score a saved run by the other similarity, with no model call.")
    ] = None,
    log_level: Annotated[str | None, _option("LEVEL", f"{', '.join(LOG_LEVELS)} (info).")] = None,
    local_logs_only: Annotated[bool, typer.Option("--local-logs-only", help="Hide libraries' logs.")] = False,
    task_flag: Annotated[str | None, typer.Option("--task", hidden=True)] = None,
) -> None:
    """Have the cast deliberate as a tree, and reach one answer.

    Defaults, in brackets, come from the config's council section. After a kill, the same command goes on
    where it stopped.
    """
    config = configure(context)
    _set_logging(log_level, local_logs_only)
    from bot.council import printing

    if rescore:
        printing.show_rescored(rescore, similarity, config, as_json=as_json)
        return
    task, angles = task if task is not None else task_flag, list(perspectives or ())
    if task is None and len(angles) > 1 and " " in angles[-1]:  # `--perspectives a b "The task"`
        task = angles.pop()
    if task is None:
        raise SetupError('The task is missing. Write: circle council "Should we build the tram line?"')
    given = {
        "depth": depth,
        "children": children,
        "members": members,
        "perspectives": angles[0] if len(angles) == 1 else angles or None,  # One value may hold commas.
        "integrator": integrator,
        "max_rounds": max_rounds,
        "convergence_threshold": convergence_threshold,
        "similarity": similarity,
        "stop_similarity": stop_similarity,
        "downward_signals": downward_signals,
        "lateral_pressure": lateral_pressure,
        "strange_loop_count": strange_loop_count,
        "domain_instructions": domain_instructions,
        "words": words,
        "max_calls": max_calls,
        "seed": seed,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    shown = printing.Shown(print_tree, print_details, viz, as_json)
    if dry_run:
        printing.show_plan(task, config, changes, model, out, shown)
        return
    try:
        printing.show_council(task, config, changes, model, out, shown, fresh=fresh, files=files or ())
    except KeyboardInterrupt:
        same = "Without --fresh, the same command" if fresh else "The same command"
        print(f"Stopped. {same} goes on from the last finished call.", file=sys.stderr)
        raise typer.Exit(130) from None


def _set_logging(level: str | None, local_only: bool) -> None:
    if level is not None and level.lower() not in LOG_LEVELS:
        raise SetupError(f"There is no --log-level '{level}'. Choose from: {', '.join(LOG_LEVELS)}.")
    if local_only:
        logging.getLogger().setLevel(logging.CRITICAL)
    for package in ("analysis", "bot", "personas", "storage") if level else ():
        logging.getLogger(package).setLevel(str(level).upper())
