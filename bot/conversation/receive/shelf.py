"""Puts documents on a room's shelf. They are stored as messages, so that erasing reaches them."""

from dataclasses import replace

from bot.conversation.receive.context import Context, words_of
from bot.conversation.receive.sharing import Part, parts_of
from bot.conversation.state import RoomState
from bot.documents.search import characters_for, search
from bot.errors import Refusal
from bot.locale import say
from bot.rooms.base import Incoming
from storage import Message

MOST_DOCUMENTS = 50
MOST_CHARACTERS = 5_000_000


async def read_for_shelf(state: RoomState, given: Incoming) -> list[Part]:
    """Its files and links. Raises Refusal if none of them can be read."""
    parts = await parts_of(replace(given, quotations=()), state.config, sees=True, follow_links=True)
    if any(each.source == "picture" for each in parts):
        raise Refusal(say("The shelf keeps only text, and no pictures."))
    if all(each.source == "unread" for each in parts):
        told = "\n".join(each.why_unread or "" for each in parts)
        raise Refusal(told or say("Attach a file, or give a link."))
    return parts


async def shelve(state: RoomState, room: str, given: Incoming, parts: list[Part]) -> list[Message]:
    """Inside `state.changing()`. Returns the documents of the same names, which the new ones replace."""
    store, new = (
        state.store,
        {each.name: replace(each, source="shelf") for each in parts if each.source != "unread"},
    )
    standing = await store.shared.of_source("shelf", room)
    texts = [*(each.text for each in standing if each.speaker not in new), *(e.text for e in new.values())]
    if len(texts) > MOST_DOCUMENTS or sum(map(len, texts)) > MOST_CHARACTERS:
        raise Refusal(
            say(
                "A shelf holds {most} documents and {characters:,} characters. Take something off it first.",
                most=MOST_DOCUMENTS,
                characters=MOST_CHARACTERS,
            )
        )
    name = await state.names.of(given.author, state.cast)
    carrier = Message(state.room.id, None, "material", name, words_of(given), state.clock())
    carrier = await store.messages.add(replace(carrier, author=given.author.id, source="shelving"))
    await store.messages.mark_posted(carrier, [given.post] if given.post else [])
    await Context(state).keep_parts(replace(carrier, room=room), list(new.values()))
    return [each for each in standing if each.speaker in new]


async def bearing_on(state: RoomState, question: str) -> list[Message]:
    if not (shelf := await state.store.shared.shelf(state.room.id)):
        return []
    most = characters_for(state.models.main.context_tokens)
    passages = await search(shelf, question, await state.embed(question), state.services.embedder, most)
    return [each for each in shelf if any(passage.message is each for passage in passages)]
