"""Prints what people and programs can name outside Python: flags, chat commands, routes and settings."""

from importlib import import_module
from importlib.util import find_spec

import typer

from bot.cli import app
from bot.commands import COMMANDS
from bot.config import Config


def flags(command, path):
    yield path
    yield from (f"{path} {flag}" for parameter in command.params for flag in parameter.opts)
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, f"{path} {name}")


def settings(values, path):
    for key, value in values.items():
        yield f"{path}{key}"
        yield from settings(value, f"{path}{key}.") if isinstance(value, dict) else ()


if __name__ == "__main__":
    print(*flags(typer.main.get_command(app), "circle"), sep="\n")
    print(*(f"/{name}" for name in COMMANDS), sep="\n")
    console = "bot.console" if find_spec("bot.console") else "bot.rooms.web"  # Where the releases have it.
    routes = import_module(f"{console}.routes").ROUTES
    print(*(f"{route.method} {route.path}" for route in routes), sep="\n")
    print(*settings(Config().model_dump(), "config "), sep="\n")
