"""Commands that set up a room."""

from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from bot.commands.base import Call, Reply
from bot.commands.help import what_it_sees
from bot.commands.table import PERSONA, Parameter, command
from bot.config import RoomSettings
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain
from personas import Persona
from personas.persona import fold
from storage import RoomRecord
from storage.settings.spelling import explain

_WHERE = Parameter(
    "where", "forum: every post of this forum", "word", required=False, choices=("here", "forum")
)


@command("enable", later("Switch the circle on here"), _WHERE, who="moderators", anywhere=True)
async def enable(call: Call, where: str | None) -> Reply:
    advice, prefix = [*await call.coordinator.room.prepare()], call.prefix
    forum = await _forum(call) if where == "forum" else None
    for room in (call.coordinator.record, forum):
        if room and not room.enabled and call.skip_history:
            await call.skip_history(room.id)
    if forum:
        await call.circle.update_room(forum, enabled=True)
    elif call.coordinator.room.place.in_forum:
        advice.append(
            say("`{prefix}enable forum` brings the circle to every post of this forum.", prefix=prefix)
        )
    await call.coordinator.update_room(enabled=True)
    names = call.cast.names
    welcome = say(
        "The circle is here: {names}. Open a dialogue with `{prefix}provoke`, or mention one of them, "
        "as in `@{example}`. They speak only after a person does.",
        names=plain(", ".join(names)),
        prefix=prefix,
        example=names[-1],
    )
    privacy = say(
        "`{prefix}optout` keeps your words from it, and `{prefix}forget` erases them.", prefix=prefix
    )
    return Reply("\n\n".join([f"{welcome} {what_it_sees(call)} {privacy}", *advice]))


@command("disable", later("Switch the circle off here"), _WHERE, who="moderators", unlimited=True)
async def disable(call: Call, where: str | None) -> Reply:
    await call.circle.switch_off((await _forum(call) if where == "forum" else call.coordinator.record).id)
    return Reply(
        say(
            "The circle is off here and reads nothing until `{prefix}enable`. What was said is kept.",
            prefix=call.prefix,
        )
    )


async def _forum(call: Call) -> RoomRecord:
    place = call.coordinator.room.place
    if not (place.in_forum and place.parent):
        raise Refusal(say("This is no post of a forum."))
    return await call.store.rooms.get(place.parent) or RoomRecord(
        place.parent, "forum", community=place.community
    )


@command("mute", later("Silence one persona"), PERSONA, who="hosts", examples=("{persona}",))
async def mute(call: Call, persona: Persona) -> Reply:
    room = await call.configured()
    await call.circle.update_room(room, muted=tuple(dict.fromkeys([*room.muted, persona.name])))
    return Reply(say("{name} is muted.", name=plain(persona.name)))


@command(
    "unmute",
    later("Let a persona speak again"),
    replace(PERSONA, or_muted=True),
    who="hosts",
    examples=("{persona}",),
)
async def unmute(call: Call, persona: Persona | str) -> Reply:
    room, name = await call.configured(), persona if isinstance(persona, str) else persona.name
    await call.circle.update_room(room, muted=tuple(each for each in room.muted if fold(each) != fold(name)))
    if call.cast.find(name):
        return Reply(say("{name} may speak again.", name=plain(name)))
    return Reply(say("{name} may speak again, once back in the cast.", name=plain(name)))


@command(
    "settings",
    later("Show or change this room's settings"),
    Parameter("setting", "Which one", "word", required=False, choices=tuple(RoomSettings.model_fields)),
    Parameter("value", "Its new value, or default", required=False),
    who="moderators",
    private=True,
    anywhere=True,
    examples=("language es",),
)
async def settings(call: Call, setting: str | None, value: str | None) -> Reply:
    room = call.coordinator
    if setting is None:
        if value is not None:
            raise Refusal(
                say("Say which setting is to change. `{prefix}settings` lists them.", prefix=call.prefix)
            )
        lines = [_described(room.settings, name) for name in RoomSettings.model_fields]
        return Reply(
            "\n".join(
                [*lines, "", say("Change one with `{prefix}settings SETTING VALUE`.", prefix=call.prefix)]
            )
        )
    if value is not None:
        record = await call.configured()
        own = {name: kept for name, kept in record.settings.items() if name != setting}
        if value.casefold() != "default":
            own[setting] = await _checked(call, setting, value)
        await call.circle.update_room(record, settings=own)
    return Reply(_described(room.settings, setting))


async def _checked(call: Call, setting: str, value: str) -> Any:
    if setting == "digest_room":
        return await call.coordinator.room.neighbour(value)
    try:
        changed = call.coordinator.settings.with_changes({setting: value})
    except ValidationError as error:
        raise Refusal(plain(explain(error.errors()[0], RoomSettings))) from None
    return changed.model_dump(mode="json")[setting]


def _described(settings: RoomSettings, name: str) -> str:
    value = getattr(settings, name)
    if isinstance(value, float):
        value = f"{value:g}"
    elif isinstance(value, bool):
        value = str(value).lower()
    elif name == "digest_time":
        value = f"{value:%H:%M}"
    shown = "unset" if value is None else value
    return f"`{name} = {shown}` {RoomSettings.model_fields[name].description}"
