"""What the people in a room are doing, so that the circle does not talk over them."""

from datetime import datetime, timedelta

TYPING_LASTS = timedelta(seconds=10)
EXCHANGE_LASTS = timedelta(seconds=90)  # A debate waits until members have been quiet for this long.
TALK_LASTS = timedelta(minutes=20)  # A line this soon after another member's may well be a reply to it.
LULL = timedelta(minutes=5)  # After so long, members who were talking have left a question to the circle.
LINES_A_GUESS = LINES_A_LULL = 20  # Together: one unasked post for ten lines.


class PeopleWatch:
    def __init__(self) -> None:
        self._busy_until: dict[str, datetime] = {}
        self._last_line: tuple[str, datetime] | None = None  # That addressed no persona: whose, and when.
        self._other_line_at: datetime | None = None  # The latest by anyone else than that.
        self._exchange_until: datetime | None = None
        self._talk_until: datetime | None = None
        self._lines_since_guess, self._lines_since_lull = LINES_A_GUESS, LINES_A_LULL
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

    def spoke_unasked(self) -> None:
        """That counts as a guess, or the lines after it would be taken for follow-ups."""
        self._lines_since_guess = 0

    def typing(self, person: str, now: datetime) -> None:
        self._note(person, now, TYPING_LASTS)

    def wrote(
        self, person: str, now: datetime, settle_seconds: float, *, to_people: bool, asks_all: bool = False
    ) -> bool:
        """Note a message that addresses no persona.

        Returns whether it `asks_all` in a room that is quiet, although others have written lately.
        """
        self._note(person, now, timedelta(seconds=settle_seconds))
        self.invited_until = None
        other, then = self._last_line or (person, now)
        self._last_line = person, now
        self._lines_since_guess += 1
        if other != person:
            self._other_line_at = then
            self._lines_since_lull += 1
        if asks_all and self._leaves_it_to_the_circle(now):
            return True
        gap = timedelta() if to_people else now - then if other != person else timedelta.max
        if gap < TALK_LASTS:
            self._talk_until = now + TALK_LASTS
        if gap < EXCHANGE_LASTS or (self._exchange_until and now < self._exchange_until):
            self._exchange_until = now + EXCHANGE_LASTS
        return False

    def turned_to_circle(self, person: str) -> None:
        self._busy_until.pop(person, None)
        self.invited_until = None

    def asked_for_talk(self, person: str) -> None:
        """Whoever asks for the circle's own turns is not kept waiting for an exchange that came before."""
        self.turned_to_circle(person)
        self._last_line = self._other_line_at = self._exchange_until = self._talk_until = None

    def set_back(self, span: timedelta) -> None:
        """The clock was set back by this much."""
        self._busy_until = {person: until - span for person, until in self._busy_until.items()}
        self._last_line = self._last_line and (self._last_line[0], self._last_line[1] - span)
        self._other_line_at = self._other_line_at and self._other_line_at - span
        self._exchange_until = self._exchange_until and self._exchange_until - span
        self._talk_until = self._talk_until and self._talk_until - span
        self.invited_until = self.invited_until and self.invited_until - span

    def _leaves_it_to_the_circle(self, now: datetime) -> bool:
        """A question to all answers nobody, so it starts no talk. In a talk, it must come in a lull."""
        silence = now - self._other_line_at if self._other_line_at else timedelta.max
        if not self.are_talking(now):
            return EXCHANGE_LASTS <= silence < TALK_LASTS
        # With no line since, the same member is asking on.
        if silence < LULL or 0 < self._lines_since_lull < LINES_A_LULL:
            return False
        self._lines_since_lull = 0
        return True

    def _note(self, person: str, now: datetime, busy_for: timedelta) -> None:
        self._busy_until = {other: until for other, until in self._busy_until.items() if until > now}
        self._busy_until[person] = now + busy_for
