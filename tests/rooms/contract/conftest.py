"""Each platform behind the same few verbs, as its moderator sees it."""

import json
from dataclasses import dataclass

import pytest

from bot.rooms.terminal import TerminalChat
from tests.console.place import ConsolePlace
from tests.fakes.discord import FakeDiscord
from tests.rooms.discord.conftest import Server
from tests.rooms.matrix.conftest import QUIET, SMALL_CAST, Home, answered
from tests.rooms.matrix.member import eventually


@dataclass(frozen=True)
class Shown:
    speaker: str
    text: str


class Discord:
    def __init__(self, server):
        self.server = server

    async def open(self):
        await self.server.enabled(room=QUIET, cast={"members": SMALL_CAST})

    async def restart(self):
        await self.server.connect()

    @property
    def coordinator(self):
        return self.server.harness.circle.joined(f"discord:{self.server.channel.id}")

    async def say(self, text):
        await self.server.heard(self.server.say(text, self.server.mod))

    async def command(self, name, **arguments):
        return (await self.server.command(name, **arguments)).content

    async def act(self, name, **arguments):
        await self.command(name, **arguments)

    async def turns(self):
        return [Shown(turn.author_name, turn.content) for turn in self.server.turns()]

    async def notices(self):
        return [notice.content for notice in self.server.notices()]

    async def files(self):
        return {file.filename: file.data for notice in self.server.notices() for file in notice.files}


class Matrix:
    def __init__(self, home):
        self.home = home

    async def open(self):
        await (await self.home.set_up(encrypted=True)).connect(room=QUIET)

    async def restart(self):
        await self.home.connect()

    @property
    def coordinator(self):
        return self.home.coordinator

    async def say(self, text):
        await self.home.say(text)

    async def command(self, name, **arguments):
        return await self.home.command(typed("!", name, arguments))

    async def act(self, name, **arguments):
        event = await self.home.write(typed("!", name, arguments))

        async def stored():
            return await self.home.harness.store.messages.knows(self.coordinator.room.id, event)

        await eventually(stored)

    async def turns(self):
        names = {user: name for name, user in self.home.ids.items()}
        return [Shown(names[turn["sender"]], turn["content"]["body"]) for turn in await self.home.turns()]

    async def notices(self):
        notices = (await self.home.notices())[1:]  # After the greeting.
        return [
            each["content"]["body"] for each in notices if not (answered(each) or "file" in each["content"])
        ]

    async def files(self):
        contents = [notice["content"] for notice in await self.home.notices()]
        return {
            each["filename"]: await self.home.mod.open(each["file"]) for each in contents if "file" in each
        }


class Terminal:
    def __init__(self, harness, capsys):
        self.harness, self._capsys, self._lines = harness, capsys, []

    async def open(self):
        await self.harness.start(room=QUIET, cast={"members": SMALL_CAST})
        self._chat = await TerminalChat.open(self.harness.circle, None, turns=None, as_json=True, paced=False)
        self.coordinator = self._chat.coordinator

    restart = open

    async def say(self, text):
        await self._chat.say(text)
        await self.coordinator.conductor.rested()

    async def command(self, name, **arguments):
        before = len(await self.notices())
        await self.act(name, **arguments)
        return (await self.notices())[before]

    async def act(self, name, **arguments):
        await self._chat.say(typed("/", name, arguments))

    async def turns(self):
        return [Shown(line["speaker"], line["text"]) for line in self._printed("persona")]

    async def notices(self):
        return [line["text"] for line in self._printed("notice")]

    async def files(self):
        return {path.name: path.read_bytes() for path in (self.harness.config.data_dir / "files").iterdir()}

    def _printed(self, kind):
        self._lines += map(json.loads, self._capsys.readouterr().out.splitlines())
        return [line for line in self._lines if line["kind"] == kind]


def typed(prefix, name, arguments):
    return " ".join([prefix + name, *map(str, arguments.values())])


@pytest.fixture
async def discord(harness):
    async with FakeDiscord() as fake:
        yield Discord(Server(fake, harness))
        await harness.stop()


@pytest.fixture
async def matrix(synapse, harness, tmp_path):
    home = Home(synapse, harness, tmp_path / "data")
    yield Matrix(home)
    await home.close()


@pytest.fixture
def terminal(harness, capsys):
    return Terminal(harness, capsys)


@pytest.fixture
async def console(harness):
    async with ConsolePlace(harness, Shown, room=QUIET, cast={"members": SMALL_CAST}) as place:
        yield place


@pytest.fixture(params=["discord", "matrix", "terminal", "console"])
def platform(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
async def place(platform):
    """`command` returns the answer; `act` is for those that the personas answer."""
    await platform.open()
    return platform
