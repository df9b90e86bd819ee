"""`circle console`."""

import typer

app = typer.Typer()
