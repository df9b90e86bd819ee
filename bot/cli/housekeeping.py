"""`personas`, `models` and `init`."""

import asyncio
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import configure
from bot.errors import SetupError

MOST_WARNINGS = 20

app = typer.Typer()
personas = typer.Typer(help="The cast.", no_args_is_help=True)
app.add_typer(personas, name="personas")


@personas.command("list")
def list_personas(context: typer.Context) -> None:
    """Show who takes part."""
    from bot.config.loading import assemble_cast

    cast = assemble_cast(configure(context).cast)
    width = max(map(len, cast.names))
    for persona in cast:
        print(
            f"{persona.name:{width}}  {persona.lens}"
            + (f" [{persona.model.name}]" if persona.model.name else "")
        )


@personas.command("import")
def import_persona(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", show_default=False)],
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Instead of the card's.")] = None,
    voice_size: Annotated[
        int | None,
        typer.Option(min=400, max=4000, metavar="BYTES", help="Keep this much of the card's own words."),
    ] = None,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Ask no model for the lens, voice and topics.")
    ] = False,
) -> None:
    """Add a character card (JSON, YAML, PNG, WebP or CHARX) to the cast of this data directory."""
    from bot.cast.card_sheets import sheet_from_a_server
    from bot.cast.importing import import_card

    warnings: list[str] = []
    config = configure(context)
    write = None if no_model else partial(sheet_from_a_server, config.model, warnings.append)
    # Without a locale, Python leaves an argument's accents undecoded.
    name = name and name.encode(errors="surrogateescape").decode(errors="replace")
    persona, saved = import_card(config, file, warnings.append, name=name, voice_size=voice_size, write=write)
    for warning in list(dict.fromkeys(warnings))[:MOST_WARNINGS]:
        print(f"Warning: {file.name}: {warning}", file=sys.stderr)
    if not saved.changed:
        print(f"{persona.name} is already imported, as {saved.path}.")
        return
    print(f"Imported {persona.name}: {persona.lens}")
    if saved.earlier:
        print(f"The files that this replaces are kept in {saved.earlier}.")
    print(f"Edit {saved.path} to tune the voice and topics. A running circle follows without a restart.")


@app.command()
def models(context: typer.Context) -> None:
    """List each server's models, and who uses which. Nothing is downloaded."""
    from bot.config.loading import assemble_cast
    from bot.models import Models
    from bot.models.pool import cloud_warning

    config = configure(context)

    async def show() -> None:
        async with Models.open(config.model, assemble_cast(config.cast)) as pool:
            for backend in dict.fromkeys(each.backend for each in pool.assignments.values()):
                installed = await pool.installed(backend)
                users: dict[str, list[str]] = {name: [] for name in installed}
                for persona, used in pool.assignments.items():
                    if used.backend is backend:
                        tagged = f"{used.name}:latest"
                        users.setdefault(tagged if tagged in users else used.name, []).append(persona)
                print(f"{backend.kind} at {backend.where}")
                for name, names in users.items():
                    missing = "" if name in installed else " (not there yet)"
                    cloud = (
                        " (in the cloud: talk leaves this machine)" if cloud_warning(backend, name) else ""
                    )
                    print(f"  {name}{cloud or missing}" + (f": used by {', '.join(names)}" if names else ""))

    asyncio.run(show())


@app.command()
def init(context: typer.Context) -> None:
    """Write a commented config.yaml with every setting."""
    from bot.config.reference import reference_config

    path: Path = context.obj.config or Path("config.yaml")
    if path.exists():
        raise SetupError(f"{path} already exists, and is left as it is. Move it away to get a fresh one.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(reference_config(), encoding="utf-8")
    print(f"Wrote {path}.")
