"""What the fake stores. Ids are integers, and objects compare by identity."""

import itertools
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

EPOCH_MS = 1420070400000
EPHEMERAL = 1 << 6
LOADING = 1 << 7
HAS_SNAPSHOT = 1 << 14
PUBLIC_THREAD, PRIVATE_THREAD, FORUM = 11, 12, 15
SLASH, USER_MENU, MESSAGE_MENU = 1, 2, 3
BUTTON = 2
POLL_RESULT = 46


class Snowflakes:
    def __init__(self):
        self._last = 0
        self._increments = itertools.count()

    def next(self, age_s=0):
        base = (int((time.time() - age_s) * 1000) - EPOCH_MS) << 22
        if age_s:
            return base + next(self._increments) % 4096
        self._last = max(self._last + 1, base)
        return self._last


def created_at(snowflake):
    return datetime.fromtimestamp(((snowflake >> 22) + EPOCH_MS) / 1000, UTC)


@dataclass(eq=False)
class User:
    id: int
    name: str
    global_name: str | None = None
    avatar: bytes | None = field(default=None, repr=False)

    @property
    def mention(self):
        return f"<@{self.id}>"


@dataclass(eq=False)
class Bot(User):
    """An application and its bot user, which share an id."""

    token: str = field(default="", repr=False)
    message_content: bool = True
    # guild id, or None for global -> list of command payloads
    commands: dict = field(default_factory=dict, repr=False)
    public: bool = False  # Anyone may add it to a server.


@dataclass(eq=False)
class Role:
    id: int
    guild: "Guild" = field(repr=False)
    name: str
    permissions: int = 0
    mentionable: bool = False
    position: int = 1
    color: int = 0
    hoist: bool = False
    bot: Bot | None = None

    @property
    def mention(self):
        return f"<@&{self.id}>"


@dataclass(eq=False)
class Member:
    user: User
    roles: list
    nick: str | None = None


@dataclass(eq=False)
class Guild:
    id: int
    name: str
    owner: User = field(repr=False)
    roles: dict = field(default_factory=dict, repr=False)
    members: dict = field(default_factory=dict, repr=False)
    commands_only: set = field(default_factory=set, repr=False)  # Applications added without their bot.

    @property
    def everyone(self):
        return self.roles[self.id]

    def role_named(self, name):
        found = [role for role in self.roles.values() if role.name == name]
        assert len(found) == 1, f"{len(found)} roles named {name!r} among {list(self.roles.values())}"
        return found[0]

    def role_of(self, bot):
        return next(role for role in self.roles.values() if role.bot is bot)


@dataclass(eq=False)
class Channel:
    """A text channel or a forum, or a thread if it has a parent."""

    id: int
    guild: Guild = field(repr=False)
    name: str
    parent: "Channel | None" = None
    archived: bool = False
    locked: bool = False
    # Role or User -> (allow, deny)
    overwrites: dict = field(default_factory=dict, repr=False)
    # oldest first, without deleted and ephemeral ones
    messages: list = field(default_factory=list, repr=False)
    forum: bool = False
    private: bool = False
    owner: "User | Webhook | None" = field(default=None, repr=False)
    members: list = field(default_factory=list, repr=False)
    auto_archive_minutes: int = field(default=1440, repr=False)

    @property
    def mention(self):
        return f"<#{self.id}>"

    def find(self, message_id):
        return next((message for message in self.messages if message.id == message_id), None)


@dataclass(eq=False)
class Webhook:
    id: int
    channel: Channel
    name: str
    token: str = field(repr=False)
    creator: User = field(repr=False)
    avatar: bytes | None = field(default=None, repr=False)


@dataclass(eq=False)
class File:
    filename: str
    data: bytes = field(repr=False)
    description: str | None = None
    id: int = 0
    claimed_size: int | None = None
    claimed_type: str | None = None


@dataclass(eq=False)
class Poll:
    question: str
    answers: list  # of texts; an answer's id is its place, from 1
    hours: int = 24
    multiple: bool = False
    votes: list = field(default_factory=list, repr=False)  # of (user, answer id)
    ended_at: datetime | None = None
    finalized: bool = False

    @property
    def ended(self):
        return self.ended_at is not None

    @property
    def tally(self):
        """Answer id -> votes."""
        chosen = [answer_id for _, answer_id in self.votes]
        return {answer_id: chosen.count(answer_id) for answer_id in range(1, len(self.answers) + 1)}

    @property
    def counts(self):
        """Answer text -> votes."""
        return dict(zip(self.answers, self.tally.values(), strict=True))


@dataclass(frozen=True)
class Pings:
    """Who was notified. False when nobody was."""

    users: frozenset = frozenset()
    roles: frozenset = frozenset()
    everyone: bool = False

    def __bool__(self):
        return bool(self.users or self.roles or self.everyone)


@dataclass(eq=False, repr=False)
class Message:
    id: int
    channel: Channel
    author: User | Webhook
    author_name: str
    content: str = ""
    embeds: list = field(default_factory=list)
    files: list = field(default_factory=list)
    components: list = field(default_factory=list)
    reference: "Message | None" = None
    pings: Pings = Pings()
    allowed_mentions: dict | None = None
    flags: int = 0
    nonce: str | int | None = None
    interaction: object = None
    edited_at: datetime | None = None
    deleted: bool = False
    forward: "Message | None" = None  # a copy of the original as it was then
    poll: Poll | None = None
    system_type: int | None = None  # set where Discord wrote the message under the author's name

    @property
    def webhook_id(self):
        """As on the wire: an answer to a command carries the application's id here."""
        return self.author.id if self.interaction or isinstance(self.author, Webhook) else None

    @property
    def ephemeral(self):
        return bool(self.flags & EPHEMERAL)

    @property
    def loading(self):
        return bool(self.flags & LOADING)

    @property
    def created_at(self):
        return created_at(self.id)

    @property
    def button_payloads(self):
        return [item for row in self.components for item in row["components"] if item["type"] == BUTTON]

    @property
    def buttons(self):
        """Label -> custom id, which is None for a link."""
        return {button_label(each): each.get("custom_id") for each in self.button_payloads}

    @property
    def text(self):
        """Everything a reader sees, embeds, a forward and a poll included."""
        parts = [self.content, *(text for embed in self.embeds for _, text in embed_texts(embed))]
        if self.forward:
            parts.append(self.forward.text)
        if self.poll:
            parts += [self.poll.question, *self.poll.answers]
        return "\n".join(part for part in parts if part)

    def __repr__(self):
        files = "".join(f" [{file.filename}]" for file in self.files)
        return f"<#{self.channel.name} {self.author_name}: {self.text[:200]!r}{files}>"


def button_label(button):
    return button.get("label") or button["emoji"]["name"]


def embed_texts(embed):
    """The parts of an embed that count towards its limits, as (path, text), in reading order."""
    yield "author.name", (embed.get("author") or {}).get("name") or ""
    yield "title", embed.get("title") or ""
    yield "description", embed.get("description") or ""
    for entry in embed.get("fields") or []:
        yield "fields.name", entry.get("name") or ""
        yield "fields.value", entry.get("value") or ""
    yield "footer.text", (embed.get("footer") or {}).get("text") or ""


@dataclass(frozen=True)
class Typing:
    bot: Bot
    channel: Channel


@dataclass(eq=False, repr=False)
class Request:
    """One REST call. `status` is None while it is held, and stays None if the connection was dropped."""

    method: str
    path: str
    query: dict
    route: str | None = None
    params: dict = field(default_factory=dict)
    bot: Bot | None = None
    body: dict | list | None = None
    files: dict = field(default_factory=dict)  # the n of files[n] -> File
    status: int | None = None
    error: dict | None = None

    @property
    def code(self):
        return (self.error or {}).get("code")

    def __repr__(self):
        return f"<{self.route or self.method + ' ' + self.path} -> {self.status} {self.error or ''}>"
