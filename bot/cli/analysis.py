"""`digest`, `analyze` and `import`."""

import asyncio
import json
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.options import configure, find_room
from bot.errors import SetupError

if TYPE_CHECKING:
    from bot.rooms.base import Notice

app = typer.Typer()

Brief = Annotated[
    bool, typer.Option("--brief", help="Print the short note that a room gets, not the report.")
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="For a file that is not Unicode: cp1251.")]


@app.command()
def digest(
    context: typer.Context,
    day: Annotated[
        str, typer.Option("--date", metavar="DATE", help="today, yesterday or like 2026-01-31.")
    ] = "today",
    room: Annotated[
        str | None, typer.Option("--room", metavar="ROOM", help="An id or name. Default: all that talked.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: DATA_DIR/digests.")] = None,
    week: Annotated[bool, typer.Option("--week", help="The seven days that end on DATE.")] = False,
    brief: Brief = False,
) -> None:
    """Make a day's digest as Markdown, PNG and JSON. Dates are those of the room's time zone."""
    from analysis.embeddings import Embedder
    from bot.config.loading import assemble_cast
    from bot.locale import speaking
    from bot.reports.files import write_files
    from bot.services import reports_for
    from storage import Store

    config = configure(context)
    wanted = _date(day, datetime.now(config.room.zone).date())

    async def make() -> None:
        async with Store.open(config.data_dir) as store:
            cast = assemble_cast(config.cast)
            names: set[str] = set()
            for each in [await find_room(store, room)] if room else await store.rooms.all():
                settings = config.room.with_changes(each.settings)
                reports = reports_for(
                    config, store, cast, Embedder(config.embedding.model_for(settings.language))
                )
                zone = settings.zone
                last = _date(day, datetime.now(zone).date())
                with speaking(partial(str, settings.language)):
                    made = await reports.digest_with_contents(
                        each, last - timedelta(6 if week else 0), last, zone
                    )
                if made:
                    notice, contents = made
                    name = f"{each.id}-{'week-to-' if week else ''}{last}"
                    data = {"room": each.id, "date": last.isoformat()} | contents.to_json()
                    write_files(out or config.data_dir / "digests", name, notice, data, names)
                    print(_markdown(notice, brief), flush=True)
            if not names:
                print(f"No digest: there was no talk {'in the week to' if week else 'on'} {wanted}.")

    asyncio.run(make())


@app.command()
def analyze(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", show_default=False)],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a file.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write each file's Markdown, PNG and JSON.")
    ] = None,
    brief: Brief = False,
    encoding: Encoding = None,
) -> None:
    """Analyse transcripts, each as one dialogue. Nothing is stored."""
    from storage.importing import read_transcript

    config = configure(context)
    transcripts = [
        read_transcript(file, encoding) for file in files
    ]  # A broken one stops us before any work.

    from analysis.embeddings import ALONE_AT_ONCE, Embedder
    from bot.config.loading import assemble_cast
    from bot.reports.files import write_files
    from bot.reports.reports import notice_of
    from bot.reports.transcripts import TranscriptAnalyst
    from bot.services import judge_for

    analyst = TranscriptAnalyst(
        assemble_cast(config.cast), Embedder(config.embedding.model, at_once=ALONE_AT_ONCE), judge_for(config)
    )
    names: set[str] = set()
    for file, lines in zip(files, transcripts, strict=True):
        contents, data = analyst.analyze(file, lines)
        notice = notice_of(contents, file.stem) if out or not as_json else None
        if notice and out:
            write_files(out, f"{file.stem}-analysis", notice, data, names)
        print(_markdown(notice, brief) if notice and not as_json else json.dumps(data), flush=True)


@app.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", show_default=False)],
    dates: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How to read dates like 03/04/2026.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Add a transcript to the store. Importing it again adds nothing."""
    from bot.config.loading import assemble_cast
    from storage import Store
    from storage.importing import Imported, Line, read_transcript, save_transcript
    from storage.progress import progress

    config = configure(context)
    cast = assemble_cast(config.cast)

    async def save(lines: Sequence[Line]) -> Imported:
        async with Store.open(config.data_dir) as store:
            return await save_transcript(
                store,
                file,
                lines,
                is_persona=lambda name: cast.find(name) is not None,
                zone=config.room.zone,
                now=datetime.now(UTC),
                silence=timedelta(minutes=config.room.silence_minutes),
                dates=dates,
            )

    with progress(f"Importing {file.name}"):
        imported = asyncio.run(save(read_transcript(file, encoding)))
    print(imported.describe(config.room.zone))


def _markdown(notice: "Notice", brief: bool) -> str:
    return f"{notice.text}\n" if brief else notice.attachments[-1].content.decode()


def _date(text: str, today: date) -> date:
    try:
        found = {"today": today, "yesterday": today - timedelta(1)}.get(text.lower()) or date.fromisoformat(
            text
        )
    except ValueError:
        found = None
    if found is None or not 1970 < found.year < 3000:
        raise SetupError(f"--date cannot be '{text}'. Write it as today, yesterday or like {today}.")
    return found
