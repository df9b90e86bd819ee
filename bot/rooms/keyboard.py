"""The terminal's prompt. It needs no circle, so it takes typing while Circle and its models load."""

import asyncio
import re
import sys
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import redirect_stderr, suppress
from typing import Any, TextIO, cast

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.patch_stdout import patch_stdout

from bot.process import stopping
from bot.tasks import until_one_ends

GREY = "#888888"
LOADING = "The models are loading. What you type is sent once they are ready."

_CONTROL = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


def someone_types() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


class Keyboard:
    def __init__(self) -> None:
        self._session: PromptSession[str] = PromptSession(
            self._prompt,
            complete_while_typing=False,
            reserve_space_for_menu=0,
            erase_when_done=True,  # The room prints the line once it is stored.
        )
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        self._early: list[str] = []
        self._bar = ""
        self._above: Callable[[], StyleAndTextTuples] | None = None

    def redraw(self) -> None:
        """From any thread."""
        self._session.app.invalidate()

    async def beside(self, job: Coroutine[Any, Any, None]) -> None:
        """Take lines until the job ends or the person leaves. What is printed appears above the prompt."""
        with patch_stdout(raw=True), redirect_stderr(cast(TextIO, _Bars(sys.stderr, self._show_bar))):
            await until_one_ends([self._read(), job])
        if not self._above:  # A model is still loading, for nobody.
            stopping.leave_threads_behind()

    async def pass_on(
        self,
        say: Callable[[str], Awaitable[None]],
        above: Callable[[], StyleAndTextTuples],
        words: Sequence[str],
    ) -> None:
        """Each line, in order, until cancelled. `above` stands over the prompt, and Tab offers `words`."""
        self._above, self._early = above, []
        self._session.completer = WordCompleter(list(words), ignore_case=True, WORD=True)
        self.redraw()
        while True:
            await say(await self._lines.get())
            self._lines.task_done()

    async def _read(self) -> None:
        """Ctrl-D first lets through the lines that wait. Ctrl-C does not."""
        with suppress(KeyboardInterrupt):
            with suppress(EOFError):
                while (line := (await self._session.prompt_async()).strip()) not in ("/quit", "/exit"):
                    if line:
                        self._lines.put_nowait(line)
                        self._early += [] if self._above else [line]
            await self._lines.join()

    def _prompt(self) -> StyleAndTextTuples:
        notes = [self._bar, *(() if self._above else (LOADING, *(f"> {line}" for line in self._early)))]
        shown: StyleAndTextTuples = [(GREY, f"{note}\n") for note in notes if note]
        return [*shown, *(self._above() if self._above else ()), ("bold", "> ")]

    def _show_bar(self, bar: str) -> None:
        self._bar = bar
        self.redraw()


class _Bars:
    """A download's bar draws over its own line, which the prompt would wipe. So the prompt shows it."""

    def __init__(self, stream: TextIO, show: Callable[[str], None]) -> None:
        self._stream, self._show = stream, show
        self._line_is_open = False

    def write(self, text: str) -> int:
        plain = _CONTROL.sub("", text)
        if plain.startswith("\r") and not plain.endswith("\n"):
            self._show(plain.rpartition("\r")[2].strip())
        elif plain.strip() or self._line_is_open:
            self._stream.write(plain.lstrip("\r"))
            self._line_is_open = not plain.endswith("\n")
        if plain.endswith("\n"):
            self._show("")
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
