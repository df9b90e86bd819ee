"""How far an experiment is and how long it will take: a bar on a terminal, else a line now and then."""

import logging
import time
from collections.abc import Callable
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

LINE_SECONDS = 60

log = logging.getLogger(__name__)


class Meter:
    """Work is counted in runs and parts of them."""

    def __init__(self, total: int, done: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._total, self._done, self._clock = total, float(done), clock
        self._timed_from = (clock(), self._done)
        self._is_timing = False
        self._said: tuple[float, str] = (0, "")
        console = Console(stderr=True)
        columns = BarColumn(20), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._task = self._bar.add_task("", total=total, completed=done)

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def reach(self, done: float, doing: str, *, live: bool) -> None:
        """Until a model has had to work, turns are replays and say nothing of the pace."""
        now, self._done = self._clock(), done
        if not self._is_timing:
            self._timed_from, self._is_timing = (now, done), live
        line = f"{doing}: {done / self._total:.0%} done, {self.time_left()}"
        self._bar.update(self._task, completed=done, description=line)
        if self._bar.disable and (doing != self._said[1] or now - self._said[0] >= LINE_SECONDS):
            self._said = (now, doing)
            log.info("%s", line)

    def time_left(self) -> str:
        since, then = self._timed_from
        if self._done <= then:
            return "time left not known yet"
        minutes = round((self._clock() - since) / (self._done - then) * (self._total - self._done) / 60)
        if minutes >= 60:
            return f"about {minutes // 60} h {minutes % 60} min left"
        return f"about {minutes} min left" if minutes else "under a minute left"
