"""The real `circle run`, killed, stopped and doubled. One file, since its processes share their imports."""

import asyncio
import json
import sys

import pytest

from tests.faults.process import Bot
from tests.faults.run import Run, fault_run
from tests.faults.scenes import scene
from tests.support.launcher import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It limits another process's file size")


@pytest.mark.timeout(900)
async def test_with_every_kind_of_fault_nothing_is_lost_and_nothing_is_twice(tmp_path):
    run, findings = await fault_run(tmp_path, seed=1, mentions=70, rounds=1, patience_seconds=90)
    assert (dict(findings.faults), run.crashes) == ({}, [])
    assert findings.counts["mentions"] >= 70 and findings.counts["digests"] == 8
    assert findings.counts["answered"] > findings.counts["told"] > 0
    assert findings.counts["notices"] >= findings.counts["told"]
    assert len(run.injected) > sum(name.startswith("fault_") for name in vars(Run))
    assert "Traceback" not in run.bot.log.read_text()


async def test_a_second_circle_is_refused_reading_works_beside_and_sigterm_loses_no_question(tmp_path):
    async def beside(*arguments):
        other = Bot(tmp_path, opened.fake, DISCORD_TOKEN=opened.main.token)
        await other.start(*arguments, log=(log := tmp_path / f"{arguments[0]}.log"))
        return await other.ended(), log.read_text()

    async with scene(tmp_path) as opened:
        await opened.while_the_model_hangs()
        for command in ("run", "chat"):
            code, output = await beside(command)
            assert code == 1 and "Another Circle is running" in output
        code, output = await beside("export", "--format", "jsonl")
        assert code == 0 and json.loads(output)["text"] == "@Luma hello"
        code, output = await beside("digest", "--out", "out")
        assert code == 0 and list((tmp_path / "out").glob("*.png")), output

        assert (await opened.bot.terminate())[0] == 0
        assert "Traceback" not in opened.bot.log.read_text()
        await opened.while_loading_the_models()
        assert (await opened.bot.terminate())[0] == 0
        await opened.start()
        await opened.until(lambda: opened.fake.messages(opened.channel, by="Luma"))


@pytest.mark.parametrize(
    ("busy", "cleans_up"),
    [
        ("await asyncio.to_thread(forever)", True),  # As an embedding or a digest is.
        ("forever()", False),
        (
            "with contextlib.suppress(BaseException): await asyncio.to_thread(forever)\n        await never",
            False,
        ),
    ],
)
async def test_sigterm_ends_a_program_that_would_never_end(busy, cleans_up):
    script = f"""
import asyncio, contextlib, threading
from bot.process import stopping
def forever():
    print("busy", flush=True)
    threading.Event().wait()
async def program():
    never = asyncio.Future()
    try:
        {busy}
    finally:
        print("closed")
stopping.run(program())
"""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", script, cwd=ROOT, stdout=pipe)
    await process.stdout.readline()
    process.terminate()
    assert ((await process.communicate())[0] == b"closed\n", process.returncode) == (cleans_up, 0)
