"""`export`."""

import asyncio
import io
import sys
from contextlib import nullcontext
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, Literal

import typer

from bot.cli.options import configure, find_room
from bot.errors import SetupError

app = typer.Typer()


@app.command()
def export(
    context: typer.Context,
    format: Annotated[
        Literal["csv", "chat", "full", "jsonl"],
        typer.Option(case_sensitive=False, help="full adds each prompt and raw reply."),
    ] = "chat",
    room: Annotated[str | None, typer.Option("--room", metavar="ROOM", help="A room's id or name.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="From this date or time on.")] = None,
    until: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Through this date, or up to this time.")
    ] = None,
) -> None:
    """Write stored talk to standard output.

    Dates and times are ISO 8601, in the room's time zone unless they name one.
    """
    from storage import Store, exports
    from storage.progress import progress

    config = configure(context)

    async def write() -> None:
        async with Store.open(config.data_dir) as store:
            found = await find_room(store, room) if room else None
            zone = config.room.with_changes(found.settings if found else {}).zone
            start, end = _moment("--since", since, zone), _moment("--until", until, zone, end_of_day=True)
            if start and end and start >= end:
                raise SetupError("--since is later than --until. Swap them.")
            messages = store.messages.stream(room=found.id if found else None, since=start, until=end)
            async for entry in exports.export(store, messages, format):
                sys.stdout.write(entry)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    with nullcontext() if sys.stdout.isatty() else progress("Exporting"):  # The talk itself shows progress.
        asyncio.run(write())


def _moment(option: str, text: str | None, zone: tzinfo, *, end_of_day: bool = False) -> datetime | None:
    if text is None:
        return None
    try:
        if len(text) <= len("2026-01-31"):
            moment = datetime.combine(date.fromisoformat(text) + timedelta(days=end_of_day), time(), zone)
        else:
            moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError):
        raise SetupError(
            f"{option} cannot be '{text}'. Write it like 2026-01-31 or 2026-01-31T18:30."
        ) from None
