"""Commands with which moderators add, correct and remove the personas of their own server."""

import asyncio
from typing import Any

from pydantic import ValidationError

from bot.cast import inventing
from bot.cast.ensembles import home_of
from bot.commands.base import Call, Reply
from bot.commands.table import Parameter, command
from bot.errors import ModelError, Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain
from personas import Persona
from personas.persona import MAX_CAST, fold
from storage import RoomRecord
from storage.settings.files import DocumentError
from storage.settings.spelling import explain

FIELDS = ("name", "lens", "voice", "topics", "aliases", "colour")
MOST_ADDED = 30


@command(
    "persona add",
    later("Add a persona, from one line or from a card or persona file"),
    Parameter("description", "A retired judge who loves precedent", required=False),
    Parameter("file", "A character card or a persona file", "file", required=False),
    who="moderators",
    private=True,
    examples=(later("Hilda, a cautious treasurer"),),
)
async def add(call: Call, description: str | None) -> Reply:
    if not (description or call.files):
        raise Refusal(say("Describe the persona in one line, or attach a character card or a persona file."))
    await call.coordinator.require_consent(call.person)
    room = await _with_a_place(call)
    try:
        if call.files:
            call.coordinator.allowance.admit(call.person, tokens=False)  # A file can do without the model.
            with call.coordinator.allowance.paying(call.person.id):
                data_dir = call.circle.config.data_dir
                persona = await inventing.from_file(call.files[0], data_dir, call.coordinator.services)
        else:
            call.coordinator.allowance.admit(call.person)
            with call.coordinator.allowance.paying(call.person.id):
                taken = [each.name for each in await call.circle.casts.available(room)]
                persona = await inventing.from_description(
                    description or "", taken, call.coordinator.services
                )
    except DocumentError as error:
        raise Refusal(plain(str(error))) from None
    except ModelError:
        raise Refusal(
            say("The model could not fill that out. Try other words, or attach a persona file.")
        ) from None
    return await welcome(call, persona)


async def welcome(call: Call, persona: Persona) -> Reply:
    """Store a new persona, and have it join the room."""
    room = await _with_a_place(call)
    persona = await _vetted(call, persona)
    await call.store.personas.add(home_of(room), persona.name, persona.model_dump_json(), call.person.id)
    if room.setup.cast:
        await call.update_setup(cast=[*room.setup.cast, persona.name])
    else:
        await call.update_setup(guests=[*(room.setup.guests or ()), persona.name])
    return Reply("\n".join([_shown(call, persona), *await call.coordinator.room.prepare()]))


@command(
    "persona edit",
    later("Show or correct a persona that was added here"),
    Parameter("name", "Which persona", "name"),
    Parameter("field", "What to change", "word", required=False, choices=FIELDS),
    Parameter("value", "Its new value", required=False),
    who="moderators",
    private=True,
    examples=(later("Hilda lens What things cost over twenty years"),),
)
async def edit(call: Call, name: str, field: str | None, value: str | None) -> Reply:
    persona = await _added(call, name)
    return await revise(call, persona, {field: value}) if field and value else Reply(_shown(call, persona))


async def revise(call: Call, before: Persona, changes: dict[str, Any]) -> Reply:
    persona, home = await _vetted(call, written(dict(before), changes), before), await _home(call, before)
    await call.store.personas.change(home, before.name, persona.name, persona.model_dump_json())
    await call.circle.persona_changed(home, before, persona)
    await call.coordinator.room.prepare()
    return Reply(_shown(call, persona))


def written(before: dict[str, Any], changes: dict[str, Any]) -> Persona:
    """A persona with these changes. A new name takes the old one's place in the voice. Raises Refusal."""
    fields = before | changes
    if before and fields["voice"] == before["voice"]:
        fields["voice"] = before["voice"].replace(before["name"], fields["name"])
    try:
        persona = Persona.model_validate(fields)
    except ValidationError as error:
        raise Refusal(plain(explain(error.errors()[0], Persona))) from None
    inventing.require_within_limits(persona)
    return persona


@command(
    "persona remove",
    later("Remove a persona that was added here"),
    Parameter("name", "Which persona"),
    who="moderators",
    private=True,
    examples=("Hilda",),
)
async def remove(call: Call, name: str) -> Reply:
    persona = await _added(call, name)
    await call.circle.persona_changed(await _home(call, persona), persona, None)
    return Reply(say("{name} is removed. What they said is kept.", name=plain(persona.name)))


async def _with_a_place(call: Call) -> RoomRecord:
    room = await call.configured()
    if len(call.cast) >= MAX_CAST or len(await call.circle.casts.added(room)) >= MOST_ADDED:
        raise Refusal(
            say(
                "A cast has {max_cast} personas at most, and a server may add {most_added}.",
                max_cast=MAX_CAST,
                most_added=MOST_ADDED,
            )
        )
    return room


async def _added(call: Call, name: str) -> Persona:
    added = await call.circle.casts.added(await call.configured())
    if persona := next(
        (each for each in added if fold(name.removeprefix("@")) in map(fold, each.names)), None
    ):
        return persona
    names = plain(", ".join(each.name for each in added)) or "-"
    raise Refusal(say("Only personas that were added in chat can be changed here: {names}", names=names))


async def _home(call: Call, persona: Persona) -> str:
    room = await call.configured()
    return (
        home_of(room) if persona in await call.circle.casts.of(home_of(room)) else room.community or room.id
    )


async def _vetted(call: Call, persona: Persona, replacing: Persona | None = None) -> Persona:
    others = [
        each for each in await call.circle.casts.available(await call.configured()) if each != replacing
    ]
    return await asyncio.to_thread(inventing.vetted, persona, others)


def _shown(call: Call, persona: Persona) -> str:
    lines = [
        f"**{plain(persona.name)}**: {plain(persona.lens)}",
        f"`voice` {plain(' '.join(persona.voice.split()))}",
        f"`topics` {plain(', '.join(persona.topics))}",
    ]
    lines += (
        [say("{name} counts as a child, and is kept out of adult talk.", name=plain(persona.name))]
        if persona.child
        else []
    )
    return "\n".join(
        [
            *lines,
            say(
                "To correct it: `{prefix}persona edit {name} voice …`", prefix=call.prefix, name=persona.name
            ),
        ]
    )
