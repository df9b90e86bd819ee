"""A thread is as its parent is, but for what was changed in the thread itself.

Its record holds the outcome, so that everything else reads it as any room's. `own` holds the differences.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bot.rooms.base import Place
from storage import RoomRecord


def placed(record: RoomRecord, place: Place, *, is_new: bool) -> RoomRecord:
    """A thread that was a room of its own in an earlier release keeps all that was set in it."""
    own = record.own
    if place.parent and not record.parent and not is_new:
        own = {"enabled": record.enabled, "settings": record.settings}
        own |= {"muted": dict.fromkeys(record.muted, True)} | ({"paused": True} if record.paused else {})
    own = own | {"private": True} if place.private else own
    return replace(record, community=place.community, parent=place.parent, own=own)


def changed(record: RoomRecord, parent: RoomRecord | None, changes: Mapping[str, Any]) -> RoomRecord:
    """The record with these changes. With none, a thread's is brought into line with its parent's.

    Of `setup`, only the given keys change, so that two who change it at once lose nothing.
    """
    if "setup" in changes:
        changes = {**changes, "setup": replace(record.setup, **changes["setup"])}
    if not record.parent:
        return replace(record, **changes)
    base, own = _handed_down(record, parent), dict(record.own)
    for field, value in changes.items():
        inherited = getattr(base, field)
        if field == "muted":
            own[field] = {name: name in value for name in {*value} ^ {*inherited}}
        elif field == "setup":
            own[field] = {key: each for key, each in vars(value).items() if getattr(inherited, key) != each}
        elif field == "settings":
            own[field] = {key: each for key, each in value.items() if inherited.get(key) != each}
        elif value == inherited:
            own.pop(field, None)
        else:
            own[field] = value
    muted = dict.fromkeys(base.muted, True) | own.get("muted", {})
    return replace(
        record,
        enabled=own.get("enabled", base.enabled),
        paused=own.get("paused", base.paused),
        muted=tuple(name for name, is_muted in muted.items() if is_muted),
        settings=base.settings | own.get("settings", {}),
        setup=replace(base.setup, **own.get("setup", {})),
        own=own,
    )


def _handed_down(thread: RoomRecord, parent: RoomRecord | None) -> RoomRecord:
    parent = parent or RoomRecord("", "")
    parent = replace(parent, setup=replace(parent.setup, schedule=None))
    if thread.own.get("private"):  # It is heard only once it is enabled, and its digest stays in it.
        return replace(parent, enabled=False, settings=parent.settings | {"digest_room": None})
    return parent
