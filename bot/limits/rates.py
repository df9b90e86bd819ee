"""Counts what happened lately. Whoever has been quiet for long enough takes up no memory."""

from collections import OrderedDict, deque
from collections.abc import Hashable
from datetime import datetime, timedelta


class Rates:
    def __init__(self) -> None:
        self._ends: OrderedDict[Hashable, deque[datetime]] = OrderedDict()  # The longest quiet first.

    def __len__(self) -> int:
        return len(self._ends)

    def wait(self, key: Hashable, most: int, now: datetime) -> timedelta | None:
        """How long until `key` has fewer than `most` acts that count. None if it has already."""
        ends = self._ends.get(key, ())
        return ends[-most] - now if len(ends) >= most and ends[-most] > now else None

    def count(self, key: Hashable, most: int, now: datetime, span: timedelta) -> None:
        """Note an act, which counts for `span`."""
        while self._ends and next(iter(self._ends.values()))[-1] <= now:
            self._ends.popitem(last=False)
        ends = self._ends.setdefault(key, deque())
        self._ends.move_to_end(key)
        ends.append(now + span)
        while len(ends) > most:
            ends.popleft()
