"""`personas`, `models` and `init`."""

import asyncio
from pathlib import Path

import typer

from bot.cli.options import configure
from bot.errors import SetupError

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


@app.command()
def models(context: typer.Context) -> None:
    """List each server's models, and who uses which. Nothing is downloaded."""
    from bot.config.loading import assemble_cast
    from bot.models import Models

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
                    print(f"  {name}{missing}" + (f": used by {', '.join(names)}" if names else ""))

    asyncio.run(show())


@app.command()
def init(context: typer.Context) -> None:
    """Write a commented config.yaml with every setting."""
    from bot.config.reference import reference_config

    path: Path = context.obj.config or Path("config.yaml")
    if path.exists():
        raise SetupError(f"{path} already exists, and is left as it is. Move it away to get a fresh one.")
    path.write_text(reference_config(), encoding="utf-8")
    print(f"Wrote {path}.")
