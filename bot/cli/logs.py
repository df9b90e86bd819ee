"""Everything that goes to standard error unasked: log lines, warnings and tracebacks. None shows a secret."""

import logging
import sys
import threading
import traceback
from contextlib import suppress
from types import TracebackType


def log_to_standard_error(verbose: bool) -> None:
    # Only our own loggers get more talkative: discord.py's debug log holds tokens and message text.
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=[_StandardError()])
    for package in ("analysis", "bot", "personas", "storage"):
        logging.getLogger(package).setLevel(logging.DEBUG if verbose else logging.INFO)
    logging.captureWarnings(True)
    sys.excepthook = _print_crash
    threading.excepthook = lambda crash: _print_crash(crash.exc_type, crash.exc_value, crash.exc_traceback)


def print_error(text: str) -> None:
    """Looks the stream up each time, since the terminal's prompt swaps it while it is shown."""
    from storage.redaction import redact  # The store's package would slow `circle --help`.

    with suppress(OSError, ValueError):  # A full disk must not end the task that reports it.
        print(redact(text), file=sys.stderr, flush=True)


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_error(self.format(record))


def _print_crash(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
    if kind is not SystemExit:
        print_error("".join(traceback.format_exception(kind, error, trace)).rstrip())
