"""Turns Matrix's messages and people into ours."""

import html
import re
from dataclasses import replace
from datetime import datetime
from urllib.parse import unquote

from bot.rooms.base import CIRCLE, Incoming, Person
from bot.rooms.matrix import attachments
from bot.rooms.matrix.client import Json
from bot.rooms.matrix.content import AUTOMATED
from bot.rooms.matrix.events import Event, field
from bot.rooms.matrix.room import MatrixRoom
from storage.text.markup import from_matrix, spoken

_USER_LINK = r"https://matrix\.to/#/(?P<user>(?:@|%40)[^\s\"'?)<>]{1,300})[^\s\"')<>]{0,300}"
_PILL = re.compile(
    rf"<a\s[^<>]{{0,200}}?href=[\"']{_USER_LINK}[\"'][^<>]{{0,200}}>(?P<label>[^<]{{1,300}})</a>"
)
_LINK_OR_ID = re.compile(
    rf"\[[^\]\n]{{0,300}}\]\({_USER_LINK}\)|(?<![\w/])(?P<id>@[\w.=/+-]{{1,255}}:[\w.-]*\w(?::\d+)?)"
)
_QUOTED_REPLY = re.compile(r"\A> (?:\* )?<@[^\n]*\n(?:>[^\n]*\n)*\n?")
_CIRCLE = re.compile(rf"(?<!\w)@{CIRCLE}\b(?![.:-]\w)", re.IGNORECASE)
MOST_PILLS = 50


def person_id(user: str) -> str:
    return f"matrix:{user}"


def person_of(user: str, room: MatrixRoom, *, moderator: bool = False) -> Person:
    return Person(
        person_id(user), room.member_name(user), moderator, (person_id(f"*:{user.partition(':')[2]}"),)
    )


def text_of(content: Json, room: MatrixRoom) -> str:
    """What a person wrote, with each mention as `@Name`. Empty for a bot's message or a bare file."""
    kind, body = content.get("msgtype"), field(content, "body", kind=str)
    is_caption = kind in attachments.WITH_A_FILE and content.get("filename", body) != body
    if content.get(AUTOMATED) or not (kind in ("m.text", "m.emote") or is_caption):
        return ""
    body = from_matrix(_QUOTED_REPLY.sub("", body), field(content, "formatted_body", kind=str))
    body = body.encode(errors="replace").decode()
    body = _LINK_OR_ID.sub(lambda link: _mention(unquote(link["user"] or link["id"]), room), body)
    # In the plain body a pill is only its label. The HTML says whom it means.
    for user, label in _pills(content):
        pattern = rf"(?<![\w@/-]){re.escape(label)}(?!\w)"
        body = re.sub(pattern, _mention(user, room).replace("\\", r"\\"), body, count=1)
    return body.strip()


def said_in(event: Event, text: str, room: MatrixRoom, now: datetime) -> Incoming:
    """Without whom it addresses."""
    files = attachments.files_of(event.content, room.identities.main)
    author, post = person_of(event.sender, room), room.post_of(event.id)
    return Incoming(
        author,
        text,
        post,
        event.time(now),
        event.reply_to,
        files=files,
        quotations=attachments.quotations_of(event),
    )


async def incoming_of(event: Event, text: str, room: MatrixRoom, now: datetime) -> Incoming:
    ours = room.identities
    mentioned = [user for user, _ in _pills(event.content)]
    listed = [
        user for user in field(event.content, "m.mentions", "user_ids", kind=list) if isinstance(user, str)
    ]
    if event.follows:
        # Older clients copy the mentions of the message before, so here only those in the text count.
        listed = [user for user in listed if room.member_name(user).casefold() in text.casefold()]
    mentioned += listed
    if _CIRCLE.search(spoken(text)):
        mentioned.append(ours.main.user_id)
    if event.reply_to:
        mentioned.insert(0, (await room.origin(event.reply_to)).sender)
    elif event.thread and not mentioned and not room.addressing.find(text):
        # A thread goes on with the persona who spoke last in it, or else the one who began it.
        senders = [(await room.origin(each)).sender for each in (event.follows, event.thread) if each]
        mentioned = [sender for sender in senders if ours.persona_of(sender)][:1]
    return replace(
        said_in(event, text, room, now),
        mentions=tuple(
            name for user in mentioned if (name := ours.persona_of(user)) and room.cast.find(name)
        ),
        to_circle=ours.main.user_id in mentioned,
        to_people=any(user and user != event.sender and not ours.is_ours(user) for user in mentioned),
    )


def _pills(content: Json) -> list[tuple[str, str]]:
    """Each one's user and label, leaving out those in the quotation that a reply may begin with."""
    own_words = field(content, "formatted_body", kind=str).rpartition("</mx-reply>")[2]
    pills = [(unquote(pill["user"]), html.unescape(pill["label"])) for pill in _PILL.finditer(own_words)]
    return pills[:MOST_PILLS]


def _mention(user: str, room: MatrixRoom) -> str:
    """Only a persona gets to be `@Persona`, whatever a person calls themselves."""
    ours = room.identities
    if ours.is_ours(user):
        return f"@{ours.persona_of(user) or CIRCLE}"
    name = room.member_name(user)
    words = (name, *re.findall(r"\w+", name))
    if any(room.cast.find(word) or word.casefold() == CIRCLE.casefold() for word in words):
        return f"@user-{'-'.join(words[1:])}"
    return f"@{name}"
