"""`circle console`."""

from typing import Annotated

import typer

from bot.cli.options import configure
from bot.process import stopping

app = typer.Typer()

Port = Annotated[
    int | None, typer.Option(min=0, max=65535, metavar="P", help="The console's port. Default: 8765.")
]
Host = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Where it listens. Default: 127.0.0.1."),
]


@app.command()
def console(
    context: typer.Context,
    port: Port = None,
    host: Host = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Watch and browse, with no language model.")
    ] = False,
) -> None:
    """Serve the research console: talk, watch the forces, browse what is stored.

    Beside a Circle that is running on the same data directory, it opens read-only.
    """
    config = configure(context)
    stopping.listen()
    from bot.console.program import run_console

    stopping.run(run_console(config, host, port, read_only=read_only))
