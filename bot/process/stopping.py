"""Ends the process on SIGTERM or Ctrl-C, whatever it is doing.

A thread that is embedding or drawing cannot be cancelled, and Python would wait for it at exit. Leaving it
behind is safe: what matters is in the store, which is written to survive a SIGKILL.
"""

import asyncio
import logging
import os
import signal
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, NoReturn

GRACE_SECONDS = 3.5  # For closing connections and the store.

log = logging.getLogger(__name__)
_in_a_hurry = threading.Event()


def listen() -> None:
    """For the time before `run`, when imports take seconds and nothing is open yet."""
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda *_: _exit())


def run(program: Coroutine[Any, Any, None]) -> None:
    """As `asyncio.run`, but SIGTERM cancels the program and then ends the process with status 0."""
    if threading.current_thread() is not threading.main_thread():
        asyncio.run(program)
        return
    try:
        asyncio.run(_stoppably(program))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def leave_threads_behind() -> None:
    """When the program that `run` was given returns, the process ends as on SIGTERM."""
    _in_a_hurry.set()


async def _stoppably(program: Coroutine[Any, Any, None]) -> None:
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    deadline = threading.Timer(GRACE_SECONDS, _give_up)
    deadline.daemon = True
    asked = False
    _in_a_hurry.clear()

    def stop(*_: object) -> None:
        nonlocal asked
        if not asked:
            asked = True
            deadline.start()
            loop.call_soon_threadsafe(task.cancel)

    # The loop's own handler makes it wake, whichever thread the signal falls on. Ours needs no turn of it.
    with suppress(NotImplementedError):  # On Windows.
        loop.add_signal_handler(signal.SIGTERM, stop)
    signal.signal(signal.SIGTERM, stop)
    try:
        await program
    except asyncio.CancelledError:
        if not asked:  # By Ctrl-C. All is closed, and a thread may be in the middle of a long download.
            _exit(128 + signal.SIGINT)
        raise
    except Exception as error:
        if asked:
            log.warning("While stopping: %s", error)
        raise
    finally:
        if asked or _in_a_hurry.is_set():
            _exit()


def _give_up() -> None:
    try:
        log.warning("Stopped without waiting any longer for a connection to close. Nothing is lost.")
    finally:
        _exit()


def _exit(status: int = 0) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, RuntimeError):
            stream.flush()
    os._exit(status)
