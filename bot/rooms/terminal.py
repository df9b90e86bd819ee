"""The circle in a terminal: typed into by a person, or fed line by line from a pipe."""

import asyncio
import json
import os
import re
import sys
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

from markdown_it import MarkdownIt
from prompt_toolkit.formatted_text import StyleAndTextTuples
from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text

from bot.circle import Circle
from bot.commands import COMMANDS, Call, run_command, run_typed
from bot.commands.base import Reply
from bot.commands.following import following
from bot.commands.table import FILE, command_in, is_command, split_name
from bot.errors import Refusal, RoomError
from bot.rooms.base import CIRCLE, TERMINAL, YOU, DirectRoom, Incoming, Notice, SharedFile
from bot.rooms.keyboard import GREY, Keyboard
from bot.rooms.markdown import line_by_line, printable
from personas import Persona
from storage import Message, Post
from storage.exports import as_json

PREVIEW_CHARACTERS = 600

_parser = MarkdownIt().enable(["strikethrough", "table"]).use(line_by_line)


class TerminalRoom(DirectRoom):
    id = name = TERMINAL

    def __init__(self, circle: Circle, *, as_json: bool = False) -> None:
        self._circle = circle
        self._as_json = as_json
        self._console = Console(highlight=False)
        self.dialogue: Callable[[], int | None] = lambda: None
        self.writing: tuple[Persona, str] | None = None
        self.redraw: Callable[[], None] = lambda: None
        self.echoes = True  # What a person says is printed once it is stored.
        self.closed = asyncio.Event()  # Nobody reads the output any more.

    async def neighbour(self, reference: str) -> str:
        raise Refusal("The terminal is the only room here.")

    @asynccontextmanager
    async def composing(self, persona: Persona) -> AsyncIterator[Callable[[str], None]]:
        def show(draft: str) -> None:
            self.writing = persona, printable(draft)
            self.redraw()

        show("")
        try:
            yield show
        finally:
            self.writing = None
            self.redraw()

    def heard(self, message: Message) -> None:
        label = f"{message.speaker} (injection)" if message.kind == "injection" else message.speaker
        if self.echoes:
            self._print(message, _speech(label, "bold", message.text))

    async def post(
        self, persona: Persona, message: Message, *, answering: Post | None = None, again: bool = False
    ) -> Sequence[Post]:
        self._print(message, _speech(persona.name, f"bold {persona.colour}", message.text))
        return []

    async def notify(self, notice: Notice, *, again: bool = False) -> None:
        folder = self._circle.config.data_dir / "files"
        saved = [
            await asyncio.to_thread(_save, folder / each.name, each.content) for each in notice.attachments
        ]
        text = "\n".join([notice.text, *(f"Saved `{path}`" for path in saved)])
        message = Message(self.id, self.dialogue(), "notice", CIRCLE, text, self._circle.clock())
        self._print(message, _notice(text))

    def _print(self, message: Message, shown: Text | Markdown) -> None:
        if self._as_json:
            output = json.dumps(as_json(message))
        else:
            with self._console.capture() as capture:
                self._console.print(
                    shown, soft_wrap=isinstance(shown, Text) and not self._console.is_terminal
                )
            output = re.sub(r" +$", "", capture.get(), flags=re.MULTILINE)
        try:
            print(output, flush=True)
        except BrokenPipeError:
            self.closed.set()


class TerminalChat:
    """Reads a person's lines and hands them to the terminal room's coordinator."""

    def __init__(self, room: TerminalRoom, call: Call) -> None:
        self._room = room
        self._call = call
        self.coordinator = call.coordinator

    @classmethod
    async def open(
        cls,
        circle: Circle,
        provocation: str | None,
        *,
        turns: int | None,
        as_json: bool,
        paced: bool,
        files: Sequence[Path] = (),
        is_shown: bool = False,
    ) -> "TerminalChat":
        room = TerminalRoom(circle, as_json=as_json)
        coordinator = await circle.join(room, start=False, paced=paced, exact_turns=turns)
        room.dialogue = lambda: coordinator.dialogue.id if coordinator.dialogue else None
        chat = cls(room, Call(circle, coordinator, YOU))
        if provocation is not None or files:
            call = replace(chat._call, files=tuple(map(SharedFile.at, files)))
            room.echoes = not (is_shown and provocation)
            reply = await run_command(call, COMMANDS["provoke"], {"question": provocation})
            room.echoes = True
            if reply.helps:
                await coordinator.outbox.notify(reply.notice)
            elif reply.refused:
                raise Refusal(reply.text)
        circle.start(coordinator)
        return chat

    async def say(self, line: str) -> None:
        record = self.coordinator.record
        if is_command(line):
            reply = await self._run(line[1:])
            if not reply.repeats:
                await self.coordinator.outbox.notify(reply.notice)
        elif not record.enabled:
            await self.coordinator.outbox.notify(Notice("The circle is off here. `/enable` switches it on."))
        else:
            await self.coordinator.hear(Incoming(YOU, line))

    async def _run(self, line: str) -> Reply:
        """A terminal cannot attach a file, so a path alone stands for it."""
        (name, rest), command = split_name(line), command_in(line)
        path = await asyncio.to_thread(os.path.expanduser, rest.strip("\"' "))
        if command and FILE in command.parameters and await asyncio.to_thread(os.path.isfile, path):
            return await run_typed(replace(self._call, files=(SharedFile.at(Path(path)),)), name)
        return await run_typed(self._call, line)

    async def closed(self) -> None:
        await self._room.closed.wait()

    async def read_pipe(self) -> None:
        """Each line is answered in full before the next is read."""
        while True:
            await self.coordinator.rested()
            await self._call.circle.councils.finished(self._room.id)
            if not (line := await _next_line()):
                return
            if line := line.strip().removeprefix("\ufeff"):
                await self.say(line)

    async def read_keyboard(self) -> None:
        keyboard = Keyboard()
        await keyboard.beside(self.listen_to(keyboard))

    async def listen_to(self, keyboard: Keyboard) -> None:
        """One that is being read already, and may have lines waiting."""
        cast = self._call.cast
        self._room.redraw = keyboard.redraw
        greeting = (
            f"{', '.join(cast.names)} are listening. Ask anything, address one as `@{cast.names[-1]}`, "
            "or start a long dialogue with `/provoke QUESTION`. `/help` lists the commands; Ctrl-D leaves."
        )
        if followed := following(self._call):
            greeting += f"\n\n{followed}\nUntil `/follow off`, only a line that names a persona is answered."
        if self.coordinator.record.paused:
            greeting += " The circle is paused: `/resume` goes on."
        await self.coordinator.outbox.notify(Notice(greeting))
        words = [
            *(f"/{name}" for name, each in COMMANDS.items() if each.needs(self._room)),
            *(f"@{name}" for name in cast.names),
        ]
        await keyboard.pass_on(self.say, self._draft, words)

    def _draft(self) -> StyleAndTextTuples:
        if not self._room.writing:
            return []
        persona, draft = self._room.writing
        return [(persona.colour, f"{persona.name}: "), (GREY, f"{draft[-PREVIEW_CHARACTERS:]}…\n")]


async def _next_line() -> str:
    """Read in a daemon thread, since an ordinary one would hold up the exit until a line came."""
    loop = asyncio.get_running_loop()
    line: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        data = b""
        with suppress(OSError, ValueError):
            data = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer).readline()
        with suppress(RuntimeError):  # The loop has closed meanwhile.
            loop.call_soon_threadsafe(line.put_nowait, data)

    threading.Thread(target=read, daemon=True).start()
    return (await line.get()).decode(errors="replace")


def _speech(label: str, style: str, text: str) -> Text:
    return Text.assemble((f"{label}: ", style), printable(text))


def _notice(text: str) -> Markdown:
    shown = Markdown("", style="dim", code_theme="ansi_dark")
    # In chat a line break is a line break, which Markdown only grants after two spaces.
    shown.parsed = _parser.parse(printable(text).replace("\n", "  \n"))
    return shown


def _save(path: Path, content: bytes) -> Path:
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise RoomError(f"Cannot save {path}: {error.strerror}.") from None
    return path
