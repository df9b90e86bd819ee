"""What the people in a room are doing, so that the circle does not talk over them."""

from datetime import datetime, timedelta

TYPING_LASTS = timedelta(seconds=10)
EXCHANGE_LASTS = timedelta(seconds=90)  # A debate waits until members have been quiet for this long.
TALK_LASTS = timedelta(minutes=20)  # A line this soon after another member's may well be a reply to it.
LINES_A_GUESS = 20


class PeopleWatch:
    def __init__(self) -> None:
        self._busy_until: dict[str, datetime] = {}
        self._last_line: tuple[str, datetime] | None = None  # That addressed no persona: whose, and when.
        self._exchange_until: datetime | None = None
        self._talk_until: datetime | None = None
        self._lines_since_guess = LINES_A_GUESS
        self.invited_until: datetime | None = None  # The circle has asked them something, and waits.

    @property
    def quiet_at(self) -> datetime | None:
        """When everyone will have stopped typing and answering each other, and has had time to answer us."""
        waits = [*self._busy_until.values(), self._exchange_until, self.invited_until]
        return max(filter(None, waits), default=None)

    def are_talking(self, now: datetime) -> bool:
        """To each other. A mention in between does not end that."""
        return bool(self._talk_until and now < self._talk_until)

    def allow_a_guess(self, now: datetime, *, is_likely: bool) -> bool:
        """That a line is for a persona. Among members' talk, an unlikely one is the last for some lines."""
        if not self.are_talking(now):
            return True
        if (is_due := self._lines_since_guess >= LINES_A_GUESS) and not is_likely:
            self._lines_since_guess = 0
        return is_due

    def typing(self, person: str, now: datetime) -> None:
        self._note(person, now, TYPING_LASTS)

    def wrote(self, person: str, now: datetime, settle_seconds: float, *, to_people: bool) -> None:
        """Note a message that addresses no persona."""
        self._note(person, now, timedelta(seconds=settle_seconds))
        self.invited_until = None
        other, then = self._last_line or (person, now)
        gap = timedelta() if to_people else now - then if other != person else timedelta.max
        if gap < TALK_LASTS or self.are_talking(now):
            self._talk_until = now + TALK_LASTS
        if gap < EXCHANGE_LASTS or (self._exchange_until and now < self._exchange_until):
            self._exchange_until = now + EXCHANGE_LASTS
        self._last_line = person, now
        self._lines_since_guess += 1

    def turned_to_circle(self, person: str) -> None:
        self._busy_until.pop(person, None)
        self.invited_until = None

    def asked_for_talk(self, person: str) -> None:
        """Whoever asks for the circle's own turns is not kept waiting for an exchange that came before."""
        self.turned_to_circle(person)
        self._last_line = self._exchange_until = self._talk_until = None

    def set_back(self, span: timedelta) -> None:
        """The clock was set back by this much."""
        self._busy_until = {person: until - span for person, until in self._busy_until.items()}
        self._last_line = self._last_line and (self._last_line[0], self._last_line[1] - span)
        self._exchange_until = self._exchange_until and self._exchange_until - span
        self._talk_until = self._talk_until and self._talk_until - span
        self.invited_until = self.invited_until and self.invited_until - span

    def _note(self, person: str, now: datetime, busy_for: timedelta) -> None:
        self._busy_until = {other: until for other, until in self._busy_until.items() if until > now}
        self._busy_until[person] = now + busy_for
