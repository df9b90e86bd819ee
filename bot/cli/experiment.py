"""`experiment run`, `list`, `show` and `report`."""

import asyncio
import logging
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from bot.cli.options import configure

app = typer.Typer()
experiment = typer.Typer(help="Matched-pair experiments.", no_args_is_help=True)
app.add_typer(experiment, name="experiment")

Name = Annotated[str, typer.Argument(metavar="NAME", help="A built-in's name, or a YAML file.")]
# Each run would announce its models and its trimmed prompts anew.
CHATTY = ("bot.models.pool", "bot.conversation", "bot.council")

log = logging.getLogger(__name__)


@experiment.command()
def run(
    context: typer.Context,
    name: Name,
    pairs: Annotated[int | None, typer.Option(min=1, max=1000, metavar="N", help="Matched pairs.")] = None,
    turns: Annotated[int | None, typer.Option(min=1, max=1000, metavar="N", help="Turns a dialogue.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: experiments/NAME in the data directory.")
    ] = None,
    models: Annotated[
        str | None, typer.Option(metavar="A,B", help="Models in place of those that the experiment lists.")
    ] = None,
) -> None:
    """Run an experiment, or go on with an interrupted one."""
    from bot.experiments.design import DesignFile

    config = configure(context)
    file = DesignFile.find(name).changed(pairs, turns, models)
    if turns and file.design.kind == "council":
        log.warning("--turns is left out: a council has rounds, which 'council.max_rounds' sets.")
    from bot.experiments.runner import run_experiment

    hushed = [] if context.obj.verbose else [logging.getLogger(each) for each in CHATTY]
    for logger in hushed:
        logger.setLevel(logging.ERROR)
    try:
        _print(*asyncio.run(run_experiment(file, config, out)))
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from the last finished turn.", file=sys.stderr)
        raise typer.Exit(130) from None
    finally:
        for logger in hushed:
            logger.setLevel(logging.NOTSET)


@experiment.command("list")
def list_experiments(context: typer.Context) -> None:
    """Show the built-in experiments, and the reports in the data directory."""
    from bot.experiments import archive
    from bot.experiments.design import BUILT_IN, DesignFile

    data_dir = configure(context).data_dir
    width = max(map(len, BUILT_IN))
    for name in BUILT_IN:
        print(f"{name:{width}}  {DesignFile.find(name).design.question}")
    for report in archive.list_reports(data_dir):
        pairs = "{finished} of {planned} pairs".format_map(report["pairs"])
        print(f"\n{archive.folders(data_dir)[report['id']]} ({pairs})\n  {report['summary']}")


@experiment.command()
def show(name: Name) -> None:
    """Print an experiment's YAML, to read or to start your own from."""
    from bot.experiments.design import DesignFile
    from storage.settings.files import read_text

    print(read_text(DesignFile.find(name).path), end="")


@experiment.command()
def report(folder: Annotated[Path, typer.Argument(metavar="DIR", help="An experiment's folder.")]) -> None:
    """Write the report again from the runs that are finished. No model is called."""
    from bot.experiments.folder import Folder, sole_use
    from bot.experiments.report import write_report

    found = Folder.read(folder)
    with sole_use(folder):
        _print(folder, write_report(found))


def _print(folder: Path, report: dict[str, Any]) -> None:
    sentences = [comparison["sentence"] for comparison in report["comparisons"]]
    means = "\n".join(
        f"  {each['name']}: {'no value' if each['mean'] is None else format(each['mean'], '.3g')}"
        for each in report["conditions"]
    )
    measured = "Mean {name} ({about}):\n".format_map(report["measure"]) + means
    print("\n\n".join(filter(None, [report["question"], measured, *sentences, "\n".join(report["notes"])])))
    print(f"\nWrote report.json, report.md and the charts in {folder}.")
