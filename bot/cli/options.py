"""The options that stand before every command, and what commands make of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.errors import SetupError

if TYPE_CHECKING:
    from bot.config import Config
    from storage import RoomRecord, Store

Seed = Annotated[int | None, typer.Option(min=0, max=2**63 - 1, metavar="S", help="Repeats a run.")]


@dataclass(frozen=True)
class Options:
    config: Path | None
    data_dir: Path | None
    preset: str | None
    verbose: bool


def configure(context: typer.Context, seed: int | None = None) -> "Config":
    """Set up logging, and read the config and the secrets."""
    from bot.cli.logs import log_to_standard_error
    from bot.config import load_config
    from bot.config.secrets import conceal_environment, load_secrets, secret

    options: Options = context.obj
    log_to_standard_error(options.verbose)
    conceal_environment()
    config = load_config(options.config, options.data_dir, options.preset)
    load_secrets(config.data_dir)
    secret(config.model.api_key_env)  # Whatever its name, it is concealed from here on.
    if seed is None:
        return config
    return config.model_copy(update={"forces": config.forces.model_copy(update={"seed": seed})})


async def find_room(store: "Store", wanted: str) -> "RoomRecord":
    """The room that --room means: by its id, its id on the platform, or its name."""
    rooms = await store.rooms.all()
    name = wanted.removeprefix("#").casefold()
    found = [room for room in rooms if wanted in (room.id, room.id.partition(":")[2])] or [
        room for room in rooms if room.name.removeprefix("#").casefold() == name
    ]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(f"{room.id} ({room.name})" for room in found or rooms) or "none yet"
    problem = f"Several rooms are called '{wanted}'" if found else f"There is no room '{wanted}'"
    raise SetupError(f"{problem}. Give --room one of these ids: {listed}.")
