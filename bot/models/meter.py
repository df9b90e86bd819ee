"""Counts the calls to a model and their tokens, for whoever is paying.

The payer follows the work into the tasks that it starts, so retries, summaries and a council's many calls
are all counted without being handed anything.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

from bot.errors import ModelError, ModelUnavailable


class BudgetSpent(ModelUnavailable):
    """The day's tokens are used up. The message is fit to show in the room."""


class Payer(Protocol):
    def check(self) -> None:
        """Raise BudgetSpent if no more calls may be made."""

    def pay(self, tokens: int) -> None: ...


@dataclass
class Bill:
    tokens: int


_payer: ContextVar[Payer | None] = ContextVar("payer", default=None)


@contextmanager
def paid_by(payer: Payer) -> Iterator[None]:
    reset = _payer.set(payer)
    try:
        yield
    finally:
        _payer.reset(reset)


@contextmanager
def metered(estimate: int) -> Iterator[Bill]:
    """Around one call. If it is cancelled or breaks off, the server reports nothing and `estimate` stands."""
    payer, bill = _payer.get(), Bill(estimate)
    if payer is not None:
        payer.check()
    try:
        yield bill
    except ModelError as error:
        if isinstance(error, ModelUnavailable) or error.status == 429:  # The prompt was never read.
            bill.tokens = 0
        raise
    finally:
        if payer is not None:
            payer.pay(bill.tokens)
