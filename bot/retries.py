"""Trying again, with growing pauses and a line in the log for each."""

import logging
import math
from collections.abc import Callable

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    stop_after_delay,
)

from bot.tasks import Backoff

log = logging.getLogger(__name__)


def retrying(
    despite: type[BaseException] | tuple[type[BaseException], ...],
    pauses: Backoff | Callable[[BaseException | None], float],
    subject: str | None = None,
    *,
    for_seconds: float = math.inf,
    attempts: int = 2**62,
) -> AsyncRetrying:
    """`pauses` may go by the error. The last error is raised. Without a `subject`, nothing is logged."""

    def pause(state: RetryCallState) -> float:
        return (
            pauses(state.outcome.exception() if state.outcome else None)
            if callable(pauses)
            else pauses.pause()
        )

    def report(state: RetryCallState) -> None:
        if subject and state.outcome:
            log.warning(
                "%s: %s Trying again in %.0f s.", subject, state.outcome.exception(), state.upcoming_sleep
            )

    return AsyncRetrying(
        retry=retry_if_exception_type(despite),
        wait=pause,
        stop=stop_after_delay(for_seconds) | stop_after_attempt(attempts),
        before_sleep=report,
        reraise=True,
    )
