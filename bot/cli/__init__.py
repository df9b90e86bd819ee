"""The command line. Commands parse, call and print, and import what is heavy only when they run."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli import (
    analysis,
    backup,
    console,
    council,
    doctor,
    experiment,
    export,
    housekeeping,
    setup,
    simulate,
    talk,
)
from bot.cli.logs import print_error
from bot.cli.options import Options
from bot.errors import InDanger

app = typer.Typer(
    name="circle",
    help="Seven AI personas share a chat room with people. A force model decides who speaks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (
    talk,
    council,
    console,
    experiment,
    simulate,
    analysis,
    export,
    backup,
    setup,
    doctor,
    housekeeping,
):
    app.add_typer(commands.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"circle {version('circle')}")
        raise typer.Exit


@app.callback()
def _global_options(
    context: typer.Context,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings. Default: ./config.yaml if there is one.")
    ] = None,
    data_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The store, logs and saved secrets. Default: ./data.")
    ] = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="ensemble or classic.")] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log more.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    context.obj = Options(config, data_dir, preset, verbose)


def main() -> None:
    # PyTorch's threads spin while they wait, which on a busy machine makes it tens of times slower.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # The libraries make a million objects as they load, which Python would keep searching for garbage.
    gc.set_threshold(100_000)
    # At exit Python would search them again, several times over.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Whatever the locale: names, paths and talk come in any script.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        app(prog_name="circle")
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InDanger as answer:
        print(answer)
        sys.exit(1)
    except MemoryError:
        print_error(
            "Error: This machine has too little memory for that. Give Circle more, or a smaller file."
        )
        sys.exit(1)
    except Exception as error:
        if not isinstance(error, _explained_errors()):
            raise
        print_error(f"Error: {error}")
        sys.exit(1)


def _explained_errors() -> tuple[type[Exception], ...]:
    """The errors whose message names the cause and the fix, so that a traceback would add nothing."""
    from analysis.embeddings import EmbeddingError
    from bot.errors import CircleError
    from storage import StoreError
    from storage.importing import TranscriptError
    from storage.settings.files import DocumentError

    return CircleError, DocumentError, EmbeddingError, StoreError, TranscriptError, OSError
