"""Reads each file in a process of its own, so that none can stall the event loop or take the bot down.

Plain text goes there too: telling it from HTML means decoding it, which can take seconds.
"""

import asyncio
import base64
import json
import logging
import os
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from weakref import WeakValueDictionary

from bot.documents.results import MAX_FILE_BYTES, Document, Picture, Unreadable

log = logging.getLogger(__name__)

PARSE_SECONDS = 120.0
AT_ONCE = 2
# What Python needs to start. The rest of the environment holds tokens.
_INHERITED = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
# A semaphore serves one event loop only.
_slots: WeakValueDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakValueDictionary()


async def read_file(name: str, content: bytes, *, seconds: float = PARSE_SECONDS) -> Document | Picture:
    """Reads a file, or raises `Unreadable`. Names mislead, so the content alone decides its kind."""
    return await read_content(content, None, seconds)


async def read_content(
    content: bytes, charset: str | None, seconds: float = PARSE_SECONDS
) -> Document | Picture:
    if len(content) > MAX_FILE_BYTES:
        raise Unreadable("too large")
    async with _slots.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(AT_ONCE)):
        answer = json.loads(await _ask_child(json.dumps(charset).encode() + b"\n" + content, seconds))
    if "error" in answer:
        log.info("A shared file could not be parsed: %s", answer["error"])
    if "reason" in answer:
        raise Unreadable(answer["reason"])
    return Picture(base64.b64decode(answer["jpeg"])) if "jpeg" in answer else Document(**answer)


async def _ask_child(request: bytes, seconds: float) -> bytes:
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "bot.documents.child"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,  # Parsers quote the file in their warnings.
        env=_environment(),
        start_new_session=True,  # Ctrl-C is for the bot, which then ends the child itself.
    )
    try:
        async with asyncio.timeout(seconds):
            answer, _ = await child.communicate(request)
    except TimeoutError:
        raise Unreadable("too slow") from None
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate()  # `wait` alone would hang on output that nobody has read.
    if child.returncode:
        log.warning("The process that parses shared files ended with status %s.", child.returncode)
        raise Unreadable("damaged")
    return answer


def _environment() -> dict[str, str]:
    return {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "OPENBLAS_NUM_THREADS": "1",  # If a parser loads NumPy, each thread counts against the memory cap.
    }
