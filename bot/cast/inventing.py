"""Makes a persona of what a moderator gives in chat: one line, a character card or a persona file."""

import asyncio
import logging
import secrets
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import regex
from pydantic import ValidationError

from bot import documents
from bot.cast.card_sheets import EXAMPLE, ask_for_sheet, draft_of, is_the_example, sheet_of
from bot.config.loading import IMPORTED
from bot.errors import ModelError, Refusal, RoomError
from bot.locale import say
from bot.rooms.base import CIRCLE, SharedFile
from bot.rooms.markdown import plain
from bot.safeguard import Guard, is_child, is_sexual
from bot.safeguard.children import describes_a_child
from bot.services import Services
from personas import Persona
from personas.cards import Card, adapt, read_card
from personas.loading import parse_persona
from personas.persona import fold
from storage.settings.files import DocumentError

MOST_TOPICS, LONGEST_TOPIC, MOST_ALIASES = 40, 80, 5
# A file from chat may not choose a model server, a key or a path, nor outweigh the others.
FROM_A_FILE = {
    "name",
    "aliases",
    "lens",
    "topics",
    "looks_for",
    "openers",
    "voice",
    "traits",
    "child",
    "tone",
    "colour",
    "caveat",
}
COLOURS = ("#c2574a", "#d08a2e", "#5c9e4f", "#2f9c95", "#4a7fc2", "#8a63c2", "#c25a9a")
_PERSONA_FILES = (".md", ".markdown", ".txt")
_CARDS_AS_TEXT = (".json.txt", ".yaml.txt", ".yml.txt")  # Notepad adds the last ending by itself.

TASK = """\
Invent a member of a discussion group from this description, in its language: "{description}"
{naming}
Write four lines, as in this example for "a ferry pilot who trusts only experience":
Name: Marit
{example}"""
NAMING = "If it gives no name, choose one that is none of these: {taken}."

_NAME = r"(?P<name>\p{Lu}[\p{L}'’.-]*(?: \p{Lu}[\p{L}'’.-]*){0,2})"
_NAMED = regex.compile(
    rf"^(?!(?:An?|The|Una?|Eine?|Une|Someone|Somebody) ){_NAME}(?:(?:,| is| es| ist| est) (?:an?|the|our|"
    rf"who|una?|"
    rf"el|la|eine?|une|le|\d+)\b|: | [-–—] )|\b(?:named|called|llamad[oa]|namens) {_NAME}"
)

log = logging.getLogger(__name__)


async def from_description(description: str, taken: Sequence[str], services: Services) -> Persona:
    if Guard(services.cast).sexualises(description):
        raise _unfit()
    name = named["name"].rstrip(".") if (named := _NAMED.search(description)) else None
    if name and fold(name) in map(fold, taken):
        raise DocumentError(say("The name {name} is taken. Choose another.", name=name))
    naming = f"The name is {name}." if name else NAMING.format(taken=", ".join(taken))
    task = TASK.format(description=" ".join(description.split())[:400], naming=naming, example=EXAMPLE)
    colour = COLOURS[zlib.crc32(description.encode()) % len(COLOURS)]

    def make(fields: dict[str, str]) -> Persona | None:
        if name:  # A small model chooses its own all the same.
            own = rf"\b{regex.escape(fields.get('name') or name)}\b"
            is_part = fold(fields.get("name", "")) in fold(name)
            fields = fields if is_part else {key: regex.sub(own, name, each) for key, each in fields.items()}
            fields = fields | {"name": name}
        try:
            persona = Persona.model_validate(fields | {"colour": colour})
        except ValidationError:
            return None
        if (
            not persona.topics
            or fold(persona.name) in map(fold, taken)
            or is_the_example(fields, description)
        ):
            return None
        topics = tuple(dict.fromkeys(persona.topics))  # A small model repeats itself in a list.
        return persona.model_copy(
            update={"topics": topics, "child": describes_a_child(persona, [description])}
        )

    return await ask_for_sheet(services.models, task, make)


async def from_file(file: SharedFile, data_dir: Path, services: Services) -> Persona:
    """Raises DocumentError, in words that name no path of this machine."""
    try:
        if (file.size or 0) > documents.MAX_FILE_BYTES:
            raise documents.Unreadable("too large")
        content = await file.read()
    except (documents.Unreadable, RoomError):
        raise DocumentError(
            say("{name} could not be fetched. It may have 10 MB at most.", name=file.name)
        ) from None
    if file.name.casefold().endswith(_PERSONA_FILES) and not file.name.casefold().endswith(_CARDS_AS_TEXT):
        persona, picture = await asyncio.to_thread(parse_persona, content, file.name), None
    else:
        card = await asyncio.to_thread(_card, file.name, content)
        persona, picture = await _from_card(card, services), card.picture
    persona = Persona.model_validate(persona.model_dump(include=FROM_A_FILE))
    try:
        avatar = await documents.read_file("avatar", picture) if picture else None
    except documents.Unreadable:
        avatar = None
    if not isinstance(avatar, documents.Picture):
        return persona
    path = await asyncio.to_thread(data_dir.absolute) / IMPORTED / "avatars" / f"{secrets.token_hex(8)}.jpg"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    await asyncio.to_thread(path.write_bytes, avatar.jpeg)
    return persona.model_copy(update={"avatar": path})


def require_within_limits(persona: Persona) -> None:
    """For what a person has typed, which `vetted` must not cut short. Raises Refusal."""
    topics = persona.topics
    if len(persona.aliases) > MOST_ALIASES:
        raise Refusal(say("A persona may have {most} aliases at most.", most=MOST_ALIASES))
    if len(topics) > MOST_TOPICS or any(len(each) > LONGEST_TOPIC for each in topics):
        raise Refusal(
            say(
                "A persona may have {most} topics of {longest} characters each.",
                most=MOST_TOPICS,
                longest=LONGEST_TOPIC,
            )
        )


def vetted(persona: Persona, others: Sequence[Persona]) -> Persona:
    """Raises Refusal. A persona that was once a child stays one, however it is edited."""
    taken = {fold(CIRCLE), *(fold(name) for each in others for name in each.names)}
    if name := next((name for name in persona.names if fold(name) in taken), None):
        raise Refusal(say("Someone here already answers to {name}. Choose another name.", name=plain(name)))
    short = [phrase[:LONGEST_TOPIC] for phrase in persona.topics[:MOST_TOPICS]]
    changes = {"child": is_child(persona), "topics": tuple(short), "aliases": persona.aliases[:MOST_ALIASES]}
    persona = persona.model_copy(update=changes | {"lens": " ".join(persona.lens.split())})
    texts = [
        *persona.names,
        persona.lens,
        persona.voice,
        *persona.topics,
        persona.looks_for or "",
        *persona.openers,
        persona.caveat or "",
    ]
    # Every persona reads the others' names and lenses, a child among them.
    public = [*persona.names, persona.lens]
    if any(map(is_sexual, texts if persona.child else public)) or any(map(Guard(others).sexualises, texts)):
        raise _unfit()
    return persona


def _card(name: str, content: bytes) -> Card:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "card")).write_bytes(content)
        try:
            return read_card(path, lambda warning: None)
        except DocumentError as error:
            raise DocumentError(str(error).replace(str(path), name)) from None


async def _from_card(card: Card, services: Services) -> Persona:
    if not (draft := await asyncio.to_thread(draft_of, card)):
        raise _unfit()
    # A model's summary would hide from the filter what the card says.
    if await asyncio.to_thread(Guard(services.cast).sexualises, draft.voice):
        raise _unfit()
    try:
        sheet = None if services.models.absent else await sheet_of(draft, services.models)
    except ModelError as error:
        log.info("A card was read without the model: %s", error)
        sheet = None
    persona = await asyncio.to_thread(adapt, card, lambda warning: None, sheet=sheet)
    return persona.model_copy(update={"child": draft.child})


def _unfit() -> Refusal:
    return Refusal(
        say("The word filter that protects child personas does not pass this persona. It can be wrong.")
    )
