import itertools
import os

import pytest

from bot.config import Config
from bot.config.loading import assemble_cast
from bot.rooms.matrix.platform import MatrixPlatform
from bot.rooms.matrix.saved import MAIN, Folder
from bot.rooms.matrix.setup import set_up
from tests.rooms.matrix.member import Member, eventually
from tests.rooms.matrix.proxy import Proxy
from tests.support.harness import until

SMALL_CAST = ("Luma", "Orin", "Tala")
QUIET = {"follow_up_turns": 0, "reaction_turns": 0}

_numbers = itertools.count(1)


def reply_to(event):
    return {"m.relates_to": {"m.in_reply_to": {"event_id": event}}}


def in_thread(root, after=None):
    latest = {"m.in_reply_to": {"event_id": after or root}, "is_falling_back": True}
    return {"m.relates_to": {"rel_type": "m.thread", "event_id": root, **latest}}


def edit_of(event, text):
    new = {"msgtype": "m.text", "body": text}
    relation = {"rel_type": "m.replace", "event_id": event}
    return {"msgtype": "m.text", "body": f"* {text}", "m.new_content": new, "m.relates_to": relation}


def answered(message):
    return message["content"].get("m.relates_to", {}).get("m.in_reply_to", {}).get("event_id")


def bodies(messages):
    return [message["content"]["body"] for message in messages]


class Home:
    """The room that set-up makes, with its moderator Mo. Each test has accounts of its own."""

    def __init__(self, synapse, harness, data_dir):
        self.synapse, self.harness = synapse, harness
        self.folder = Folder(data_dir)
        self.number = next(_numbers)
        self.address = synapse.url  # Where the circle looks for the homeserver.
        self._members = []

    async def member(self, name, *, joins=True):
        login = self.synapse.register(f"{name.lower()}-{self.number}-{len(self._members)}")
        member = await self.device(login)
        member.call("PUT", "profile", member.id, "displayname", body={"displayname": name})
        if joins:
            self.mod.call("POST", "rooms", self.room, "invite", body={"user_id": member.id})
            member.call("POST", "rooms", self.room, "join", body={})
        return member

    async def device(self, login):
        self._members.append(member := Member(self.synapse, login))
        await member.client.keys_upload()
        return member

    async def set_up(self, *, encrypted=False, cast=SMALL_CAST):
        os.environ["MATRIX_SHARED_SECRET"] = self.synapse.secret
        if not self._members:
            self.mod = await self.member("Mo", joins=False)
        self.cast_settings = {"members": list(cast)}
        names = {name: f"{name.lower()}{self.number}" for name in ("Circle", *cast)}
        config = Config(data_dir=self.folder.data_dir, cast=self.cast_settings, matrix={"accounts": names})
        await set_up(config, assemble_cast(config.cast), self.address, [self.mod.id], encrypted=encrypted)
        return self.join()

    def join(self):
        self.saved = self.folder.read()
        self.room = self.saved.room
        self.ids = {name: login.user for name, login in self.saved.logins.items() if name != MAIN}
        self.circle_id = self.saved.logins[MAIN].user
        self.mod.call("POST", "rooms", self.room, "join", body={})
        return self

    async def connect(self, **sections):
        """Start Circle, or start it again."""
        await self.harness.start(cast=self.cast_settings, **sections)
        return await self.attach()

    async def attach(self):
        self.platform = MatrixPlatform(self.folder, self.folder.read(), self.harness.cast)
        await self.platform.check()
        self.running = self.harness.run(self.platform)
        await self.arrived()
        return self

    async def arrived(self):
        async def greeted():
            if self.running.done():
                self.running.result()
            return self.coordinator and await self._cursor()

        await until(greeted, 60)

    async def move_to(self, **wanted):
        """Mo makes another room and invites the circle to it."""
        self.room = self.mod.call("POST", "createRoom", body=wanted)["room_id"]
        await self.invite_circle()

    async def invite_circle(self):
        self.mod.call("POST", "rooms", self.room, "invite", body={"user_id": self.circle_id})
        await self.arrived()

    @property
    def coordinator(self):
        return self.harness.circle.joined(f"matrix:{self.room}")

    def pill(self, user, label, rest):
        """A mention as Element writes it."""
        return {
            "body": f"{label}{rest}",
            "format": "org.matrix.custom.html",
            "formatted_body": f'<a href="https://matrix.to/#/{user}">{label}</a>{rest}',
            "m.mentions": {"user_ids": [user]},
        }

    async def write(self, text="", by=None, **content):
        return await (by or self.mod).send(self.room, {"msgtype": "m.text", "body": text, **content})

    async def say(self, text="", by=None, **content):
        return await self.heard(await self.write(text, by, **content))

    async def heard(self, event):
        """Wait until Circle has dealt with a person's latest event and has nothing more to say."""

        async def read():
            return await self._cursor() == event

        await until(read, 120)
        await self.coordinator.conductor.rested()
        return event

    async def command(self, line="", by=None, **content):
        """The text of the notice that answers it."""
        event = await self.write(line, by, **content)

        async def answer():
            return [notice for notice in await self.notices() if answered(notice) == event]

        return bodies(await eventually(answer))[0]

    async def turns(self, count=0, reader=None):
        """With a count, once there are that many."""

        async def enough():
            turns = await (reader or self.mod).messages(self.room, self.ids.values())
            return len(turns) >= count and [turns]

        return (await eventually(enough))[0]

    async def speakers(self, count=0):
        names = {user: name for name, user in self.ids.items()}
        return [names[turn["sender"]] for turn in await self.turns(count)]

    async def notices(self):
        return await self.mod.messages(self.room, [self.circle_id])

    async def stored(self):
        return [message.text for message in await self.harness.stored("human")]

    async def close(self):
        await self.harness.stop()
        for member in self._members:
            await member.client.close()

    async def _cursor(self):
        return await self.harness.store.rooms.recall(f"cursor matrix:{self.room}")


@pytest.fixture
async def home(synapse, harness, tmp_path):
    opened = Home(synapse, harness, tmp_path / "data")
    yield opened
    await opened.close()


@pytest.fixture
async def quiet(home):
    """Running, and nobody adds to an answer."""
    return await (await home.set_up()).connect(room=QUIET)


@pytest.fixture
async def secret(home):
    """The same in an encrypted room, without Tala."""
    return await (await home.set_up(encrypted=True, cast=SMALL_CAST[:2])).connect(room=QUIET)


@pytest.fixture
async def proxy(home):
    """Stands between the circle and the homeserver. Ask for it before `quiet` or `secret`."""
    async with Proxy(home.synapse.url) as opened:
        home.address = opened.url
        yield opened
        await home.harness.stop()
