"""Shows a person at a terminal that slow work goes on. Quick work, and a pipe or a log, get nothing."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

AFTER_SECONDS = 1.0
_COUNTED, _TIMED = "{desc}: {bar:20} {n:,}/{total:,}, {remaining} left", "{desc}… {elapsed}"

Item = TypeVar("Item")

_open: list[object] = []  # They share one line, which the newest has.


@contextmanager
def progress(what: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """Yields a function that counts steps as done. Without a `total`, the time so far is shown."""
    form, done = _COUNTED if total else _TIMED, threading.Event()
    bar = tqdm(
        desc=what,
        total=total,
        bar_format=form,
        delay=AFTER_SECONDS,
        miniters=0,
        smoothing=0,
        position=0,
        leave=False,
        disable=None,
    )

    def tick() -> None:
        while not done.wait(AFTER_SECONDS / 4):
            if _open[-1] is done:
                bar.update(0)

    ticker = threading.Thread(target=tick, daemon=True)
    with bar:
        if bar.disable:
            yield bar.update
            return
        _open.append(done)
        ticker.start()
        try:
            yield bar.update
        finally:
            done.set()
            ticker.join()
            _open.remove(done)


def counted(items: Sequence[Item], what: str) -> Iterator[Item]:
    with progress(what, len(items)) as advance:
        for item in items:
            yield item
            advance(1)
