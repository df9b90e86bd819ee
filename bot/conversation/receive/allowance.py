"""Applies the `limits` settings to one room: rates, the queue of questions, and the day's tokens."""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import chain
from typing import Protocol

from bot.config import Config
from bot.config.limits import LimitSettings
from bot.conversation.dialogue import Dialogue
from bot.errors import Refusal
from bot.limits import Limits
from bot.limits.ledger import Usage
from bot.locale import say
from bot.models.meter import BudgetSpent, paid_by
from bot.rooms.base import Person
from storage import RoomRecord


class _Room(Protocol):
    record: RoomRecord
    dialogue: Dialogue | None
    limits: Limits

    @property
    def config(self) -> Config: ...
    def clock(self) -> datetime: ...


class LimitHit(Refusal):
    def __init__(self, text: str, person: str | None = None, *, for_today: bool = False) -> None:
        super().__init__(text)
        self.person = person  # None: it holds for the whole room.
        self.for_today = for_today


class Allowance:
    def __init__(self, state: _Room, *, limited: bool) -> None:
        self._state = state
        self._room = state.record.id
        self._limits = state.limits
        self._limited = limited

    def count_line(self) -> None:
        """Update the shared count of waiting questions. Those of a paused room do not count."""
        if not self._state.record.paused and (waiting := self._waiting()):
            self._limits.lines[self._room] = waiting
        else:
            self._limits.lines.pop(self._room, None)

    def admit(self, person: Person, *, tokens: bool = True, answer: bool = False) -> None:
        """Count a request for work, or raise LimitHit. It may need `tokens`, and a place in line."""
        if not (settings := self._in_force):
            return
        if tokens and (spent := self.spent(person)):
            raise spent
        if answer:
            self._check_line(person, settings)
        rates, now, span = self._limits.rates, self._state.clock(), timedelta(minutes=settings.minutes)
        if wait := rates.wait(("room", self._room), settings.room_requests, now):
            raise LimitHit(
                say("This room is asking faster than the circle may answer. {wait}", wait=_try_again(wait))
            )
        if wait := rates.wait(("requests", person.id), settings.person_requests, now):
            raise LimitHit(
                say("You are asking faster than the circle may answer. {wait}", wait=_try_again(wait)),
                person.id,
            )
        rates.count(("room", self._room), settings.room_requests, now, span)
        rates.count(("requests", person.id), settings.person_requests, now, span)
        if answer:  # The place is held while the message is embedded.
            self._limits.lines.setdefault(self._room, []).append(person.id)

    def admit_message(self, person: str) -> None:
        """Count something that asks for no answer, or raise LimitHit."""
        if settings := self._in_force:
            rates, now, key = self._limits.rates, self._state.clock(), ("messages", person)
            if wait := rates.wait(key, settings.person_messages, now):
                raise LimitHit(
                    say("You are writing faster than the circle may read. {wait}", wait=_try_again(wait)),
                    person,
                )
            rates.count(key, settings.person_messages, now, timedelta(minutes=settings.minutes))

    def spent(self, person: Person | None = None) -> LimitHit | None:
        """Why no more tokens may be used today, if that is so."""
        if not (settings := self._in_force):
            return None
        usage, until = (
            self._usage,
            say("until midnight ({timezone})", timezone=self._state.config.room.timezone),
        )
        for whose, used, most in (
            (say("The circle"), usage.rooms.total(), settings.daily_tokens),
            (say("This room"), usage.rooms[self._room], settings.room_daily_tokens),
        ):
            if most is not None and used >= most:
                text = say(
                    "{whose} has used today's token budget. Nothing more is answered {until}.",
                    whose=whose,
                    until=until,
                )
                return LimitHit(text, for_today=True)
        budgets = [most for most in (settings.daily_tokens, settings.room_daily_tokens) if most is not None]
        share = settings.person_share * min(budgets, default=math.inf)
        if person and not person.moderator and usage.people[person.id] >= share:
            text = say(
                "You have used your share of today's token budget. The rest is kept for others {until}.",
                until=until,
            )
            return LimitHit(text, person.id, for_today=True)
        return None

    def is_news(self, hit: LimitHit) -> bool:
        """Whether to post a notice: once a day for tokens, and once for a flood however long it lasts."""
        key = (self._room, hit.person)
        if not hit.for_today:
            return self._is_first(("told", *key))
        told = self._usage.told
        known = key in told
        told.add(key)
        return not known

    def is_first_refusal(self, person: Person) -> bool:
        """The same for commands, whose refusals the rest of the room may not see."""
        return self._is_first(("refused", self._room, person.id))

    def paying(self, person: str | None = None) -> AbstractContextManager[None]:
        """Calls to a model in here, and in tasks started in here, count for this room and person.

        Once the room's or the day's tokens are gone, they raise BudgetSpent.
        """
        return paid_by(_Payer(self, person))

    def pay(self, person: str | None, tokens: int) -> None:
        self._limits.ledger.add(self._today, self._room, person, tokens)

    def describe(self) -> str:
        """One line for `status`."""
        usage, settings = self._usage, self._in_force
        here = _of(usage.rooms[self._room], settings.room_daily_tokens if settings else None)
        in_all = _of(usage.rooms.total(), settings.daily_tokens if settings else None)
        return say(
            "Tokens today: {here} here, {in_all} in all rooms. {spent}",
            here=here,
            in_all=in_all,
            spent=self.spent() or "",
        ).rstrip()

    def _waiting(self) -> list[str | None]:
        requests = self._state.dialogue.requests if self._state.dialogue else ()
        return list({request.message.id: request.message.author for request in requests}.values())

    def _check_line(self, person: Person, settings: LimitSettings) -> None:
        here = self._waiting()
        line = [*here, *chain.from_iterable((self._limits.lines | {self._room: []}).values())]
        if len(here) >= settings.room_waiting or len(line) >= settings.total_waiting:
            raise LimitHit(
                say("Too many questions are waiting. Please ask again when some have been answered.")
            )
        if line.count(person.id) >= settings.person_waiting:
            raise LimitHit(
                say("Please wait for the answers that you are owed before you ask again."), person.id
            )

    def _is_first(self, key: tuple[str | None, ...]) -> bool:
        rates, now = self._limits.rates, self._state.clock()
        first = not rates.wait(key, 1, now)
        rates.count(key, 1, now, timedelta(minutes=self._state.config.limits.minutes))
        return first

    @property
    def _in_force(self) -> LimitSettings | None:
        settings = self._state.config.limits
        return settings if self._limited and settings.enabled else None

    @property
    def _today(self) -> date:
        return self._state.clock().astimezone(self._state.config.room.zone).date()

    @property
    def _usage(self) -> Usage:
        return self._limits.ledger.on(self._today)


@dataclass(frozen=True)
class _Payer:
    allowance: Allowance
    person: str | None

    def check(self) -> None:
        if spent := self.allowance.spent():
            raise BudgetSpent(str(spent))

    def pay(self, tokens: int) -> None:
        self.allowance.pay(self.person, tokens)


def _try_again(wait: timedelta) -> str:
    minutes = math.ceil(wait / timedelta(minutes=1))
    return (
        say("Please try again in a minute.")
        if minutes == 1
        else say("Please try again in {minutes} minutes.", minutes=minutes)
    )


def _of(used: int, most: int | None) -> str:
    return f"{used:,}" if most is None else say("{used:,} of {most:,}", used=used, most=most)
