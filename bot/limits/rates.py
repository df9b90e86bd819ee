"""Counts what happened lately. Whoever has been quiet for long enough takes up no memory."""

from collections import OrderedDict, deque
from collections.abc import Hashable
from datetime import datetime, timedelta


class Rates:
    def __init__(self) -> None:
        self._ends: OrderedDict[Hashable, deque[datetime]] = OrderedDict()  # The longest quiet first.
        self._latest: datetime | None = None

    def __len__(self) -> int:
        return len(self._ends)

    def wait(self, key: Hashable, most: int, now: datetime) -> timedelta | None:
        """How long until `key` has fewer than `most` acts that count. None if it has already."""
        self._follow(now)
        ends = self._ends.get(key, ())
        return ends[-most] - now if len(ends) >= most and ends[-most] > now else None

    def count(self, key: Hashable, most: int, now: datetime, span: timedelta) -> None:
        """Note an act, which counts for `span`."""
        self._follow(now)
        while self._ends and next(iter(self._ends.values()))[-1] <= now:
            self._ends.popitem(last=False)
        ends = self._ends.setdefault(key, deque())
        self._ends.move_to_end(key)
        ends.append(now + span)
        while len(ends) > most:
            ends.popleft()

    def _follow(self, now: datetime) -> None:
        """If the clock was set back, nobody waits the longer for it."""
        if self._latest and now < self._latest:
            for key, ends in self._ends.items():
                self._ends[key] = deque(end - (self._latest - now) for end in ends)
        self._latest = now
