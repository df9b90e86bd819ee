"""Puts a backup in the place of a data directory's contents, without undoing what people had erased."""

import asyncio
import shutil
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from storage.backup import KEPT, SECRET, copy_whole
from storage.database import StoreError
from storage.erasure._forgotten import pseudonym
from storage.erasure.files import ATTACHMENTS, DIGESTS, LOGS, REPLACED
from storage.prompts import ERASED
from storage.snapshots import copy_database
from storage.store import FILE_NAME, Store

_STORE = (FILE_NAME, *(f"{FILE_NAME}{ending}" for ending in ("-wal", "-shm", ".before-upgrade")))
# Ids alone could match by chance, if the store was begun anew since the backup.
_SAME_MESSAGE = "replaced.messages AS now USING (id, room, time, kind) WHERE NOT old.erased"


@dataclass(frozen=True)
class Restored:
    set_aside: Path | None  # What it replaced.
    erased: int  # Messages of the backup that had been erased since.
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
                erased = await _carry_over(store, replaced / FILE_NAME) if has_one and not trouble else 0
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


async def _carry_over(store: Store, replaced: Path) -> int:
    """Opt-outs, erasures and edits, and how far each room was read, so that nothing is read again."""
    database, people = store.database, store.people
    await database.rows("ATTACH ? AS replaced", str(replaced))
    changed = await database.rows(
        f"SELECT id, now.erased, now.text, old.source FROM main.messages AS old JOIN {_SAME_MESSAGE} "
        "AND (now.erased OR now.text != old.text)"
    )
    is_its_own = await database.row(
        "SELECT 1 FROM main.messages JOIN replaced.messages USING (id, room, time)"
    )
    named = await database.rows(
        "SELECT DISTINCT atom.key FROM main.rooms, json_tree(json_array(json(setup), json(own))) AS atom "
        "WHERE atom.path LIKE '%.hosts' OR atom.path LIKE '%.users'"
    )
    unnamed = [
        row[0]
        for row in named
        if await database.row("SELECT 1 FROM replaced.rooms WHERE instr(setup || own, ?)", pseudonym(row[0]))
    ]
    replies = await database.rows(
        "SELECT id FROM main.council_replies JOIN replaced.council_replies AS now USING (id, time) "
        "WHERE now.text = ?",
        ERASED,
    )
    async with database.transaction():
        if is_its_own:  # Else the store was begun anew, and lacks what the backup has for no such reason.
            await database.write("DELETE FROM main.opt_outs")
            await database.write(
                "DELETE FROM main.personas WHERE author IN (SELECT author FROM main.personas "
                "EXCEPT SELECT author FROM replaced.personas)"
            )
        await database.write("REPLACE INTO main.opt_outs SELECT * FROM replaced.opt_outs")
        await database.write("REPLACE INTO main.forgotten SELECT * FROM replaced.forgotten")
        await database.write(
            "REPLACE INTO main.platform_state SELECT * FROM replaced.platform_state WHERE key LIKE 'cursor %'"
        )
    await database.rows("DETACH replaced")
    # A brief that was only replaced took nothing with it.
    for setting in await store.messages.among(
        row[0] for row in changed if row[1] and row[3] in ("brief", "queued")
    ):
        async with database.transaction():
            await people.discard(setting)
    erased = [row[0] for row in changed if row[1]]
    await people.erase(erased)
    for message, _, text, _ in (row for row in changed if not row[1]):
        if await store.messages.get(message):
            await people.edit(message, text)
    for author in unnamed:
        await people.unname(author)
    await people.erase_council_replies([row[0] for row in replies])
    await people.sweeps.sweep_pages(however_large=True)
    return len(erased)


def _swap(draft: Path, data_dir: Path, now: datetime) -> Path | None:
    """By name, since a data directory may be a mount, or share its folder with anything."""
    new = [each.name for each in draft.iterdir()]
    old = [name for name in {*_STORE, LOGS, DIGESTS, ATTACHMENTS, *new} if (data_dir / name).exists()]
    aside = Path(tempfile.mkdtemp(prefix=f"{REPLACED}{now:%Y%m%d}-", dir=data_dir)) if old else None
    for name in old:
        shutil.move(data_dir / name, f"{aside}/{name}")
    for name in new:
        shutil.move(draft / name, data_dir / name)
    return aside
