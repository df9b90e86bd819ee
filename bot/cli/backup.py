"""`circle backup` and `circle restore`."""

import asyncio
import logging
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import configure

app = typer.Typer()

log = logging.getLogger(__name__)


@app.command()
def backup(
    context: typer.Context,
    place: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PLACE]",
            help="A new folder; an existing one, which gets a dated folder; or FILE.db for the store alone. "
            "Default: the current folder.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="PLACE", help="The same as PLACE.")] = None,
    secrets: Annotated[
        bool, typer.Option("--secrets", help="Include the saved tokens and the Matrix accounts and keys.")
    ] = False,
) -> None:
    """Copy the data directory, and print where to. Safe while Circle runs."""
    from storage.backup import SECRET, back_up
    from storage.progress import progress

    data_dir = configure(context).data_dir
    with progress("Copying"):
        made = back_up(data_dir, (place or out or Path()).expanduser(), datetime.now(UTC), secrets=secrets)
    print(made)
    if not secrets and (left_out := [name for name in SECRET if (data_dir / name).exists()]):
        log.info("Left out: %s. --secrets includes that.", ", ".join(left_out))
    log.info("Nothing that is erased from now on is erased from this copy. Delete it when it has served.")


@app.command()
def restore(
    context: typer.Context,
    place: Annotated[Path, typer.Argument(metavar="BACKUP", help="A folder or FILE.db that `backup` wrote.")],
) -> None:
    """Put a backup in place, keeping the opt-outs and erasures made since. Stop Circle first."""
    from bot.app.data_lock import sole_use
    from storage.progress import progress
    from storage.restoring import restore

    data_dir = configure(context).data_dir
    with sole_use(data_dir), progress("Restoring"):
        done = asyncio.run(restore(place.expanduser(), data_dir, datetime.now(UTC)))
    print(f"Restored {place} into {data_dir}, without {len(done.erased)} messages that were erased since.")
    if rooms := sorted({each.room for each in done.erased if each.source == "brief"}):
        log.warning(
            "The backup's brief had since been changed or erased in %s. Set it again.", ", ".join(rooms)
        )
    if done.trouble or not done.set_aside:
        log.warning(
            "No opt-out or erasure since the backup could be carried over. Tell your members its date. %s",
            done.trouble or "There was no store to take them from.",
        )
    if done.set_aside:
        log.info("What it replaced is in %s, until the next erasure or until you delete it.", done.set_aside)
