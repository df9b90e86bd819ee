"""`circle setup matrix`. Each step looks before it acts, so a second run only mends what is missing."""

import asyncio
import logging
import mimetypes
import re
from collections.abc import Coroutine, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from bot.config import Config
from bot.errors import SetupError
from bot.rooms.base import AVATAR, CIRCLE
from bot.rooms.matrix import cross_signing, home
from bot.rooms.matrix.account import Account
from bot.rooms.matrix.client import Client, Refused, Unreachable, api
from bot.rooms.matrix.enrolment import Enrolment
from bot.rooms.matrix.events import field
from bot.rooms.matrix.saved import MAIN, Folder, Saved
from personas import Cast
from storage.settings.spelling import suggest

_USER = re.compile(r"@?(?P<name>[!-9;-?A-~]+)(?::(?P<server>[\w.:\[\]-]+))?", re.ASCII)

log = logging.getLogger(__name__)


async def set_up(
    config: Config, cast: Cast, address: str, invited: Sequence[str], *, encrypted: bool
) -> Saved:
    for user in invited:
        if not _USER.fullmatch(user):
            raise SetupError(f"--invite takes a Matrix user id such as @you:example.org, and not '{user}'.")
    chosen_names = _chosen_names(config.matrix.accounts, cast)
    homeserver = await _find_homeserver(address)
    folder = Folder(config.data_dir)
    folder.make()
    async with AsyncExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder.path / "setup.lock", mode=0o600).acquire(timeout=0))
        except Timeout:
            raise SetupError(f"Another set-up is at work in {folder.path}. Let it finish.") from None
        saved = _saved_for(folder, homeserver)
        enrolment = Enrolment(folder, saved, chosen_names, [*invited, *saved.moderators])

        async def ready(persona: str, avatar: Path | None) -> Account:
            login = await enrolment.sign_in(persona)
            account = await stack.enter_async_context(Account(folder, saved, login))
            if not login.signing_keys:
                login.signing_keys = cross_signing.new_keys(saved.pickle_key)
                folder.write(saved)
            password = enrolment.password(persona)
            link = await cross_signing.sign_device(account, login.signing_keys, saved.pickle_key, password)
            if link != login.approval:
                login.approval = link
                folder.write(saved)
            await _dress(account, persona or CIRCLE, avatar)
            return account

        main = await ready(MAIN, AVATAR)
        people = [await _find_person(main, user) for user in invited]
        personas = await _together(ready(persona.name, persona.avatar) for persona in cast)
        if ours := {account.user_id for account in (main, *personas)}.intersection(people):
            raise SetupError(f"{ours.pop()} is one of Circle's own accounts. Give --invite your own.")

        room = await home.find(main, saved.room) or await home.create(main, personas, encrypted=encrypted)
        moderators = list(dict.fromkeys([*saved.moderators, *people]))
        if (room, moderators) != (saved.room, saved.moderators):
            saved.room, saved.moderators = room, moderators
            folder.write(saved)
        await home.furnish(main, room, personas, people, encrypted=encrypted)
    return saved


async def _together(jobs: Iterable[Coroutine[Any, Any, Account]]) -> list[Account]:
    """The first failure stops the others, and is the one reported."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]


def _saved_for(folder: Folder, homeserver: str) -> Saved:
    saved = folder.read()
    if saved and saved.homeserver == homeserver:
        return saved
    if saved and any(login.token for login in saved.logins.values()):  # Never to be sent to another server.
        raise SetupError(
            f"This data directory has accounts on {saved.homeserver}. If that server has moved, change its "
            f"address in {folder.file}. To use another, move {folder.path} away or give another --data-dir."
        )
    return Saved(homeserver=homeserver)


def _chosen_names(accounts: Mapping[str, str], cast: Cast) -> dict[str, str]:
    names: dict[str, str] = {}
    for name, user in accounts.items():
        if not ((persona := cast.find(name)) or name.casefold() == CIRCLE.casefold()):
            hint = suggest(name, [CIRCLE, *cast.names])
            raise SetupError(f"'matrix.accounts' names '{name}', who is not in the cast. {hint}")
        if user in names.values():
            raise SetupError(f"'matrix.accounts' gives {user} twice. Each needs an account of its own.")
        names[persona.name if persona else MAIN] = user
    return names


async def _find_homeserver(address: str) -> str:
    """People know their server by the name in their user id, which may only point to it."""
    url = _checked_url(address)
    async with Client(url) as client:
        try:
            if await _speaks_matrix(client):
                return url
            pointer = await client.lookup("/.well-known/matrix/client")
            client.homeserver = _checked_url(field(pointer, "m.homeserver", "base_url", kind=str) or url)
            if await _speaks_matrix(client):
                return client.homeserver
        except (Unreachable, Refused) as error:
            raise SetupError(
                f"No Matrix homeserver answers at {client.homeserver}. {error} Check --homeserver."
            ) from None
    raise SetupError(f"{url} is no Matrix homeserver. Give the address that your Matrix client uses.")


async def _speaks_matrix(client: Client) -> bool:
    return "versions" in (await client.lookup("/_matrix/client/versions") or {})


def _checked_url(address: str) -> str:
    url = (address if "://" in address else f"https://{address}").strip().rstrip("/")
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in url:
            return url
    except ValueError:
        pass
    raise SetupError(
        "--homeserver takes an address such as https://matrix.example.org or http://localhost:8008."
    )


async def _find_person(main: Account, given: str) -> str:
    """Synapse would invite a user who does not exist, and the mistake would show as silence."""
    user = f"@{given.removeprefix('@')}"
    if ":" not in user:
        user += f":{main.user_id.partition(':')[2]}"
    try:
        if await main.lookup(api("profile", user)) is None:
            raise SetupError(f"There is no user {user}. Check --invite: your Matrix client shows your id.")
    except (Refused, Unreachable):
        log.warning("The homeserver cannot tell whether %s exists.", user)
    return user


async def _dress(account: Account, name: str, avatar: Path | None) -> None:
    profile = await account.lookup(api("profile", account.user_id)) or {}
    try:
        if profile.get("displayname") != name:
            await account.set_displayname(name)
        if avatar and not profile.get("avatar_url"):
            picture = await asyncio.to_thread(avatar.read_bytes)
            await account.set_avatar(
                await account.put_file(picture, mimetypes.guess_type(avatar)[0] or "image/png")
            )
    except Refused as refusal:
        log.warning("%s goes without its name or picture. %s", account.user_id, refusal)
