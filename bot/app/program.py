"""`circle run` and `circle chat`: opens everything, runs until told to stop, and closes everything."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from bot.app.data_lock import sole_use
from bot.app.reloading import following_edits
from bot.circle import Circle, Platform
from bot.commands.table import check_command_settings
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.config.secrets import secret
from bot.danger import classifier
from bot.errors import CircleError, NoUsableDraft
from bot.jobs.nightly import Nightly
from bot.jobs.upkeep import Upkeep
from bot.process import responsiveness
from bot.rooms.keyboard import Keyboard, someone_types
from bot.rooms.matrix.saved import Folder
from bot.rooms.terminal import TerminalChat
from bot.services import open_services
from bot.tasks import until_one_ends
from personas import Cast

log = logging.getLogger(__name__)


def configured_platforms(config: Config, cast: Cast) -> list[Platform]:
    platforms: list[Platform] = []
    if token := secret("DISCORD_TOKEN"):
        from bot.rooms.discord import DiscordPlatform

        platforms.append(DiscordPlatform(token, cast))
    if (saved := (folder := Folder(config.data_dir)).read()) and saved.logins:
        from bot.rooms.matrix.platform import MatrixPlatform

        platforms.append(MatrixPlatform(folder, saved, cast))
    return platforms


async def run(config: Config, beside: Sequence[Platform] = (), *, keyboard: Keyboard | None = None) -> None:
    """Join every configured platform, and those given `beside` them."""
    cast = assemble_cast(config.cast)
    platforms = [*configured_platforms(config, cast), *beside]
    if not platforms:
        log.info(
            "No chat platform is set up, so the circle opens here. "
            "To bring it to Discord, run `circle setup discord` or set DISCORD_TOKEN. "
            "For Matrix, run `circle setup matrix`."
        )
        await chat(config, nightly=True, keyboard=keyboard)
        return
    await serve(config, cast, platforms)


async def serve(config: Config, cast: Cast, platforms: list[Platform]) -> None:
    for platform in platforms:
        await platform.check()
    async with _open_circle(config, cast, patient=True) as circle:
        responsiveness.prepare()
        circle.platforms = platforms
        circle.warm_up()
        with Nightly(circle).scheduled():
            jobs = [circle.speaking(), *(platform.run(circle) for platform in platforms)]
            await until_stopped([*jobs, responsiveness.collect_in_lulls(), _wait_for_models(circle)])


async def chat(
    config: Config,
    provocation: str | None = None,
    *,
    turns: int | None = None,
    as_json: bool = False,
    nightly: bool = False,
    files: Sequence[Path] = (),
    keyboard: Keyboard | None = None,
    is_shown: bool = False,
) -> None:
    """The `keyboard` takes typing already. If the provocation `is_shown`, it is not shown again."""
    typed = someone_types()
    async with _open_circle(config, assemble_cast(config.cast)) as circle:
        terminal = await TerminalChat.open(
            circle, provocation, turns=turns, as_json=as_json, paced=typed, files=files, is_shown=is_shown
        )
        if typed and provocation is None:
            circle.warm_up()
        read = terminal.read_keyboard if typed else terminal.read_pipe
        with ExitStack() as stack:
            if nightly:
                stack.enter_context(Nightly(circle).scheduled())
            await until_stopped([terminal.listen_to(keyboard) if keyboard else read(), terminal.closed()])
        failure = terminal.coordinator.failure
    # A script must be able to tell that it got less than it asked for.
    if failure and not typed and not isinstance(failure, NoUsableDraft):
        raise CircleError("The last turn could not be had, for the reason above. What was said is stored.")


async def until_stopped(jobs: Sequence[Coroutine[Any, Any, Any]]) -> None:
    """Run until one job ends or fails, or SIGTERM comes."""
    stop = asyncio.Event()
    if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:  # The command line has its own handler.
        with suppress(NotImplementedError):  # Windows has no such signal.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    await until_one_ends([*jobs, stop.wait()])


async def _wait_for_models(circle: Circle) -> None:
    """Ends only in an error, as the jobs beside it do."""
    await circle.wait_for_models()
    await asyncio.Future()


@asynccontextmanager
async def _open_circle(config: Config, cast: Cast, *, patient: bool = False) -> AsyncIterator[Circle]:
    check_command_settings(config)
    with sole_use(config.data_dir):
        async with (
            open_services(config, cast, patient=patient) as services,
            Circle(services) as circle,
            following_edits(circle),
            Upkeep(circle).scheduled(),
        ):
            await asyncio.to_thread(classifier.load)
            yield circle
