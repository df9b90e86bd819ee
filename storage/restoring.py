"""Puts a backup in the place of a data directory's contents, without undoing what people had erased."""

import asyncio
import json
import shutil
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PureWindowsPath

from storage.added_personas import forgotten_key
from storage.backup import KEPT, SECRET, copy_whole
from storage.database import StoreError
from storage.erasure.files import ATTACHMENTS, DIGESTS, LOGS, REPLACED
from storage.erasure.forgotten import pseudonym
from storage.prompts import ERASED
from storage.records import SETTINGS, Message
from storage.snapshots import copy_database
from storage.store import FILE_NAME, Store

_STORE = (FILE_NAME, *(f"{FILE_NAME}{ending}" for ending in ("-wal", "-shm", ".before-upgrade")))
_MERGED = ("personas", "experiments")  # The operator's own work, of which what is newer must stay.
# Ids alone could match by chance, if the store was begun anew since the backup.
_SAME_MESSAGE = "replaced.messages AS now USING (id, room, time, kind) WHERE NOT old.erased"


@dataclass(frozen=True)
class Restored:
    set_aside: Path | None  # What it replaced.
    erased: list[Message]  # Those of the backup that had been erased since.
    trouble: str | None  # Why nothing could be carried over.


async def restore(backup: Path, data_dir: Path, now: datetime) -> Restored:
    """Nothing in the data directory changes until the restored store is ready."""
    source = backup / FILE_NAME if await asyncio.to_thread(backup.is_dir) else backup
    if not await asyncio.to_thread(source.is_file):
        raise StoreError(f"{backup} is no backup. Name a folder or a file that `circle backup` wrote.")
    if await asyncio.to_thread(lambda: source.resolve().parent == data_dir.resolve()):
        raise StoreError(f"{backup} is the data directory itself. Name a backup.")
    try:
        with tempfile.TemporaryDirectory(prefix="restoring-", dir=data_dir) as scratch:
            draft, replaced = Path(scratch, "data"), Path(scratch, "replaced")
            await asyncio.to_thread(_draft, source, draft, data_dir, is_whole=source != backup)
            trouble = await _upgraded_copy(data_dir / FILE_NAME, replaced)
            async with Store.open(draft) as store:
                has_one = await asyncio.to_thread(replaced.exists)
                erased = await _carry_over(store, replaced / FILE_NAME) if has_one and not trouble else []
            set_aside = await asyncio.to_thread(_swap, draft, data_dir, now)
    except OSError as error:
        raise StoreError(f"Cannot restore into {data_dir}: {error}. Check the free space.") from error
    return Restored(set_aside, erased, trouble)


def _draft(source: Path, draft: Path, data_dir: Path, *, is_whole: bool) -> None:
    draft.mkdir(mode=0o700)
    copy_database(source, draft / FILE_NAME)
    # Older keys may not open newer messages, so the secrets in place win.
    for name in (*KEPT, *(each for each in SECRET if not (data_dir / each).exists())) if is_whole else ():
        copy_whole(source.parent / name, draft / name)


async def _upgraded_copy(store: Path, folder: Path) -> str | None:
    """Returns what is wrong with it, if it cannot be read."""
    try:
        if await asyncio.to_thread(store.exists):
            await asyncio.to_thread(folder.mkdir, mode=0o700)
            await asyncio.to_thread(copy_database, store, folder / FILE_NAME)
            async with Store.open(folder):
                pass
    except StoreError as error:
        return str(error)
    return None


async def _carry_over(store: Store, replaced: Path) -> list[Message]:
    """Returns the messages that had been erased since the backup."""
    database = store.database
    await database.rows("ATTACH ? AS replaced", str(replaced))
    # It may be a stale copy, or begun anew. Its erasures count all the same, but nothing else does.
    is_later = await database.row(
        "SELECT 1 FROM main.messages JOIN replaced.messages USING (id, room, time) "
        "WHERE id = (SELECT max(id) FROM main.messages)"
    )
    changed = await database.rows(
        f"SELECT id, now.erased, now.text FROM main.messages AS old JOIN {_SAME_MESSAGE} "
        "AND (now.erased OR now.text != old.text)"
    )
    replies = await database.rows(
        "SELECT id FROM main.council_replies JOIN replaced.council_replies AS now USING (id, time) "
        "WHERE now.text = ?",
        ERASED,
    )
    setups = await database.value("SELECT group_concat(setup || own) FROM replaced.rooms") or ""
    async with database.transaction():
        if is_later:
            await database.write("DELETE FROM main.opt_outs")
        for rows in (
            "opt_outs",
            "forgotten",
            "platform_state WHERE key LIKE 'forgotten persona %'",
            *(["platform_state WHERE key LIKE 'cursor %'"] if is_later else []),  # So nothing is read again.
        ):
            await database.write(f"REPLACE INTO main.{rows.split()[0]} SELECT * FROM replaced.{rows}")
    await database.rows("DETACH replaced")

    erased = await store.messages.among(message for message, is_erased, _ in changed if is_erased)
    for setting in (each for each in erased if each.source in SETTINGS):  # It may only have been replaced.
        await store.people.discard(setting)
    await store.people.erase([each.id for each in erased])
    for message, is_erased, text in changed if is_later else ():
        if not is_erased and await store.messages.get(message):
            await store.people.edit(message, text)
    await store.people.erase_council_replies([row[0] for row in replies])
    await _forget_again(store, setups)
    await store.people.sweeps.sweep_pages(however_large=True)
    return erased


async def _forget_again(store: Store, later_setups: str) -> None:
    """The roles and the added personas of those who have asked to be forgotten."""
    rooms = await store.rooms.all()
    for person in {
        each for room in rooms for role in (room.setup.users, room.setup.hosts) for each in role or ()
    }:
        if pseudonym(person) in later_setups:
            await store.people.unname(person)
    for community, name, saved in await store.database.rows("SELECT community, name, persona FROM personas"):
        if await store.rooms.recall(forgotten_key(community, name)) is not None:
            await store.personas.remove(community, name)
            persona = json.loads(saved)
            await store.people.erase_wording([each.id for each in rooms], [persona["voice"], persona["lens"]])
            for picture in filter(None, [persona["avatar"]]):
                folder = store.database.path.parent / "personas" / "avatars"
                await asyncio.to_thread((folder / PureWindowsPath(picture).name).unlink, missing_ok=True)


def _swap(draft: Path, data_dir: Path, now: datetime) -> Path | None:
    """By name, since a data directory may be a mount, or share its folder with anything."""
    new = [each.name for each in draft.iterdir() if each.name not in _MERGED]
    old = [name for name in {*_STORE, LOGS, DIGESTS, ATTACHMENTS, *new} if (data_dir / name).exists()]
    for name in (each for each in _MERGED if (draft / each).exists()):
        shutil.copytree(draft / name, data_dir / name, dirs_exist_ok=True)
    aside = Path(tempfile.mkdtemp(prefix=f"{REPLACED}{now:%Y%m%d}-", dir=data_dir)) if old else None
    for name in old:
        shutil.move(data_dir / name, f"{aside}/{name}")
    for name in new:
        shutil.move(draft / name, data_dir / name)
    return aside
