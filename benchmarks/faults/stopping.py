"""python -m benchmarks.faults.stopping: how long SIGTERM takes while `circle run` is busy."""

import asyncio
import tempfile
import time
from pathlib import Path

from tests.faults.scenes import Scene, scene
from tests.support.launcher import launch

REPEATS = 3


async def cold_start(opened, after_seconds):
    """A process of its own from the first import, since a fork has made its imports already."""
    arguments = ("--config", opened.folder / "config.yaml", "--data-dir", opened.folder / "data", "run")
    process = await launch(*arguments, discord=opened.fake, DISCORD_TOKEN=opened.main.token)
    await asyncio.sleep(after_seconds)
    began = time.monotonic()
    process.terminate()
    log = (await process.communicate())[1].decode()
    return process.returncode, time.monotonic() - began, log


async def measure(name, repeat):
    with tempfile.TemporaryDirectory() as folder:
        async with scene(Path(folder)) as opened:
            if name == "while_importing":
                return await cold_start(opened, 4 + 2 * repeat)
            await getattr(opened, name)()
            return *await opened.bot.terminate(), opened.bot.log.read_text()


async def main():
    for name in ("while_importing", *(name for name in vars(Scene) if name.startswith("while_"))):
        codes, seconds, logs = zip(*[await measure(name, repeat) for repeat in range(REPEATS)], strict=True)
        unclean = sum("Traceback" in log or "without waiting" in log for log in logs)
        print(f"{name.replace('_', ' '):28} {max(seconds):5.2f} s at most; exits {codes}; {unclean} unclean")


if __name__ == "__main__":
    asyncio.run(main())
