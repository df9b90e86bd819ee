"""What the people in a room are doing, so that the circle does not talk over them."""

from collections import deque
from datetime import datetime, timedelta

TYPING_LASTS = timedelta(seconds=10)
# After two people have spoken to each other, what follows within this time belongs to their exchange.
EXCHANGE_LASTS = timedelta(seconds=90)


class PeopleWatch:
    def __init__(self) -> None:
        self._busy_until: dict[str, datetime] = {}
        self._writers: deque[str] = deque(maxlen=3)  # Since someone last turned to the circle.
        self._exchange_until: datetime | None = None
        self.invited_until: datetime | None = None  # The circle has asked them something, and waits.

    @property
    def quiet_at(self) -> datetime | None:
        """When everyone will have stopped typing, and has had time to answer."""
        return max(filter(None, [*self._busy_until.values(), self.invited_until]), default=None)

    def typing(self, person: str, now: datetime) -> None:
        self._note(person, now, TYPING_LASTS)

    def wrote(self, person: str, now: datetime, settle_seconds: float, *, to_people: bool) -> bool:
        """Note a message that addresses no persona. Returns whether people are talking to each other."""
        self._note(person, now, timedelta(seconds=settle_seconds))
        self.invited_until = None
        if not self._writers or self._writers[-1] != person:
            self._writers.append(person)
        back_and_forth = person in list(self._writers)[:-1]
        if to_people or back_and_forth or (self._exchange_until and now < self._exchange_until):
            self._exchange_until = now + EXCHANGE_LASTS
            return True
        return False

    def turned_to_circle(self, person: str) -> None:
        self._busy_until.pop(person, None)
        self._exchange_until = self.invited_until = None
        self._writers.clear()

    def set_back(self, span: timedelta) -> None:
        """The clock was set back by this much."""
        self._busy_until = {person: until - span for person, until in self._busy_until.items()}
        self._exchange_until = self._exchange_until and self._exchange_until - span
        self.invited_until = self.invited_until and self.invited_until - span

    def _note(self, person: str, now: datetime, busy_for: timedelta) -> None:
        self._busy_until = {other: until for other, until in self._busy_until.items() if until > now}
        self._busy_until[person] = now + busy_for
