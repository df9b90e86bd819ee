"""The process that parses: how many there are, what each is given, and how each ends."""

import asyncio
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from bot.documents import read_file
from bot.documents.child import MEMORY_BYTES
from tests.documents.samples import page, pdf, picture, refusal, word


@pytest.fixture
def children(monkeypatch):
    """The real children, as they start. Each is held still until the test resumes it."""
    started = asyncio.Queue()
    start = asyncio.create_subprocess_exec

    async def held(*arguments, **options):
        child = await start(*arguments, **options)
        process = psutil.Process(child.pid)
        process.suspend()
        started.put_nowait(process)
        return child

    monkeypatch.setattr(asyncio, "create_subprocess_exec", held)
    return started


def reading(**options):
    return asyncio.create_task(read_file("a", b"Words. " * 40_000, **options))  # Over a pipeful.


def python(code, given=b""):
    return subprocess.run([sys.executable, "-c", code], input=given, capture_output=True, check=True).stdout


async def test_a_slow_child_is_killed(children):
    assert await refusal(reading(seconds=0.05)) == "too slow"
    assert not children.get_nowait().is_running()


async def test_cancelling_kills_the_child(children):
    task = reading()
    child = await children.get()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert not child.is_running()


async def test_a_child_that_dies_is_a_damaged_file(children):
    task = reading()
    (await children.get()).kill()
    assert await refusal(task) == "damaged"


async def test_a_third_file_waits_for_one_of_two(children):
    tasks = [reading() for _ in range(3)]
    first, second = await children.get(), await children.get()
    first.resume()
    third = await children.get()
    assert not first.is_running()
    second.resume()
    third.resume()
    assert len({each.text for each in await asyncio.gather(*tasks)}) == 1


async def test_the_child_gets_no_tokens(children, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "made-up")
    task = reading()
    child = await children.get()
    names = set(child.environ())
    child.resume()
    await task
    assert "PYTHONPATH" in names and "DISCORD_TOKEN" not in names


async def test_the_working_folder_cannot_shadow_a_module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    Path("json.py").write_text("raise SystemExit(1)")
    assert (await read_file("a", b"Words.")).text == "Words."


if sys.platform == "linux":

    async def test_the_child_caps_its_memory(children):
        task = reading()
        child = await children.get()
        child.resume()
        while child.rlimit(psutil.RLIMIT_AS) != (MEMORY_BYTES, MEMORY_BYTES):
            assert not task.done()
            await asyncio.sleep(0)
        await task


def test_importing_the_package_loads_no_library():
    loaded = set(python("import sys, bot.documents; print(*sys.modules)").decode().split())
    assert loaded.isdisjoint({"aiohttp", "PIL", "pdfplumber", "anydoc", "lxml", "storage"})


def test_parsing_loads_neither_torch_nor_the_rest_of_the_bot():
    code = (
        "import sys; from bot.documents.child import parse\n"
        "for line in sys.stdin: parse(bytes.fromhex(line), None)\n"
        "print(*sys.modules)"
    )
    letter = word("<w:p><w:r><w:t>Words</w:t></w:r></w:p>")
    files = [page("Words.").encode(), pdf(["An exam-", "ple."]), letter, picture("PNG")]
    loaded = python(code, "\n".join(file.hex() for file in files).encode()).decode().split()
    assert "torch" not in loaded
    assert {name.split(".")[1] for name in loaded if name.startswith("bot.")} == {"documents"}
