"""The rooms of a run as their members see them. Nothing here reads Circle's store."""

import asyncio
import re
from dataclasses import dataclass

from tests.rooms.matrix.conftest import answered

CAST = ("Luma", "Orin", "Tala")

_LINK = re.compile(r"\A-# \[in reply to this\]\(\S+/(\d+)\)\n")


@dataclass(frozen=True)
class Shown:
    """A message of the circle's. Without a `persona` it is a notice."""

    persona: str | None
    text: str
    reply_to: str | None = None
    files: tuple[str, ...] = ()


class DiscordChannel:
    def __init__(self, fake, channel, bot, people):
        self.id = f"discord:{channel.id}"
        self.channel = channel
        self._fake, self._bot, self._people = fake, bot, people

    async def mention(self, persona, words, rng):
        roles = [role.mention for role in self.channel.guild.roles.values() if role.name == persona]
        name = rng.choice([*roles[:1], f"@{persona}"])
        return str(self._fake.say(rng.choice(self._people), self.channel, f"{name} {words}").id)

    async def shown(self):
        found = []
        for message in self._fake.messages(self.channel):
            if message.interaction or not (message.author_name in CAST or message.author is self._bot):
                continue
            link = _LINK.match(message.content)
            target = link[1] if link else message.reference and str(message.reference.id)
            found.append(
                Shown(
                    None if message.author is self._bot else message.author_name,
                    _LINK.sub("", message.content),
                    target,
                    tuple(file.filename for file in message.files),
                )
            )
        return found


class MatrixRoom:
    def __init__(self, home, address, member):
        self.id = f"matrix:{address}"
        self.address = address
        self._home, self._member = home, member
        self._names = {user: name for name, user in home.ids.items()} | {home.circle_id: None}

    async def mention(self, persona, words, rng):
        content = rng.choice(
            [
                self._home.pill(self._home.ids[persona], persona, f": {words}"),
                {"body": f"@{persona} {words}"},
                {"body": f"!ask {persona} {words}"},
            ]
        )
        return await self._member.send(self.address, {"msgtype": "m.text", **content})

    async def shown(self):
        await self._member.sync()
        events, token = [], None
        wanted = {"senders": list(self._names), "types": ["m.room.message", "m.room.encrypted"]}
        while True:
            page = await self._member.client.room_messages(
                self.address, token, limit=500, message_filter=wanted
            )
            events += [event.source for event in page.chunk]
            if not (page.chunk and (token := page.end)):
                break
            await asyncio.sleep(0)
        return [
            Shown(
                self._names[event["sender"]],
                event["content"].get("body", "(cannot be decrypted)"),
                answered(event),
                tuple(filter(None, [event["content"].get("filename")])),
            )
            for event in reversed(events)
        ]
