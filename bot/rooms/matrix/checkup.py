"""What `circle doctor` checks on Matrix: the accounts, their encryption keys, and each room.

It never syncs, which would take keys that are meant for a running circle, and only reads the key stores.
"""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence

import vodozemac
from nio.crypto import OlmAccount

from bot.config.findings import Finding, failure, fine, warning
from bot.errors import RoomError, SetupError
from bot.rooms.matrix import members
from bot.rooms.matrix.client import Client, Json, Refused, Revoked, api
from bot.rooms.matrix.home import ENCRYPTION
from bot.rooms.matrix.saved import MAIN, Folder, Login, Saved
from storage import StoreError
from storage.snapshots import reading

CONNECT_SECONDS = 15


async def check_matrix(
    folder: Folder, saved: Saved, personas: Sequence[str], rooms: Mapping[str, str]
) -> AsyncIterator[Finding]:
    """`rooms` are the enabled ones, by id with their names."""
    async with Client(saved.homeserver) as client:
        if reached := await _answers(client):
            yield fine(f"The homeserver at {saved.homeserver} answers.")
        else:
            yield failure(
                f"No homeserver answers at {saved.homeserver}. Start it, or if it has moved, change its "
                f"address in {folder.file}."
            )
        signed_in: dict[str, Login] = {}
        for name in (MAIN, *personas):
            try:
                if not ((login := saved.logins.get(name)) and login.token):
                    raise SetupError(
                        f"{name or 'The circle'} has no Matrix account yet. Run {saved.command}."
                    )
                if reached:
                    await _sign_in(client, login, saved)
                    signed_in[name] = login
                own_key = await asyncio.to_thread(_own_key, folder, saved, login)
                if reached:
                    yield await _check_published_keys(client, saved, login, own_key)
            except SetupError as error:
                yield failure(error)
            except RoomError as error:
                yield failure(f"{name or 'The circle'}'s account: {error} See the homeserver's log.")

        if not saved.room:
            yield failure(f"Matrix set-up was not finished. Run {saved.command}.")
        if main := signed_in.get(MAIN):
            await _sign_in(client, main, saved)
            joined = (await client.request("GET", api("joined_rooms")))["joined_rooms"]
            enabled = {room.partition(":")[2]: name for room, name in rooms.items()}
            # Before the first start, the store knows no room.
            for room, name in (enabled or ({saved.room: saved.room} if saved.room else {})).items():
                if room in joined:
                    yield await _check_room(client, room, [login.user for login in signed_in.values()])
                else:
                    yield failure(
                        f"{main.user} is no longer in {name}. Invite it again, or run {saved.command}."
                    )


async def _answers(client: Client) -> bool:
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            return "versions" in (await client.lookup("/_matrix/client/versions") or {})
    except (RoomError, TimeoutError):
        return False


async def _sign_in(client: Client, login: Login, saved: Saved) -> None:
    client.user_id, client.access_token = login.user, login.token
    try:
        me = await client.request("GET", api("account", "whoami"))
    except Revoked:
        raise SetupError(
            f"The homeserver no longer accepts the token of {login.user}. Run {saved.command}."
        ) from None
    if (me.get("user_id"), me.get("device_id", login.device)) != (login.user, login.device):
        raise SetupError(
            f"The saved token of {login.user} belongs to another account or device. "
            f"Delete it from accounts.json and run {saved.command}."
        )


def _own_key(folder: Folder, saved: Saved, login: Login) -> str:
    if not (path := folder.key_store(login)).exists():
        raise SetupError(f"The encryption keys of {login.user} are gone. Run {saved.command}.")
    try:
        with reading(path) as store:
            [(pickled,)] = store.execute("SELECT account FROM accounts").fetchall()
        return str(OlmAccount.from_pickle(pickled, saved.pickle_key).identity_keys["ed25519"])
    except (StoreError, ValueError, vodozemac.PickleException, vodozemac.LibolmPickleException):
        raise SetupError(
            f"The keys in {path} are damaged. Delete that file and run {saved.command}."
        ) from None


async def _check_published_keys(client: Client, saved: Saved, login: Login, own_key: str) -> Finding:
    user = login.user
    known: Json = await client.request("POST", api("keys", "query"), {"device_keys": {user: []}})
    device = known.get("device_keys", {}).get(user, {}).get(login.device, {})
    if not device:
        return failure(f"The homeserver has no encryption keys of {user}. Run {saved.command}.")
    if device.get("keys", {}).get(f"ed25519:{login.device}") != own_key:
        return failure(
            f"The homeserver shows other keys for {user} than Circle's. Sign its device {login.device} out, "
            f"and run {saved.command}."
        )
    signers = known.get("self_signing_keys", {}).get(user, {}).get("keys", {})
    if set(signers).isdisjoint(device.get("signatures", {}).get(user, {})):
        approve = f"Sign in as {user} at {login.approval} and approve. " if login.approval else ""
        return warning(
            f"The device of {user} is not cross-signed, so Element marks or hides its encrypted messages. "
            f"{approve}Run {saved.command}."
        )
    return fine(f"{user} is signed in, and its encryption keys are published and cross-signed.")


async def _check_room(main: Client, room: str, users: Sequence[str]) -> Finding:
    try:
        events: list[Json] = await main.request("GET", api("rooms", room, "state"))
    except Refused as refusal:
        return failure(f"{room} cannot be read. {refusal} Invite {main.user_id} again.")
    state = {(event["type"], event["state_key"]): event for event in events}

    def content(kind: str, key: str = "") -> Json:
        return dict(state.get((kind, key), {}).get("content", {}))

    name, encryption = content("m.room.name").get("name") or room, content("m.room.encryption")
    powers = members.Powers(state["m.room.create", ""], content("m.room.power_levels") or None)
    needed = powers.to_send("m.room.encrypted" if encryption else "m.room.message")
    faults = []
    if successor := content("m.room.tombstone").get("replacement_room"):
        faults.append(f"It was replaced by {successor}. Invite {main.user_id} there.")
    if absent := [user for user in users if content("m.room.member", user).get("membership") != "join"]:
        faults.append(f"Not in it: {', '.join(absent)}. Lift any ban, then write `!enable` there.")
    if mute := [user for user in users if powers.of(user) < needed]:
        faults.append(f"Writing there takes power level {needed}. Give that to {', '.join(mute)}.")
    if encryption and encryption.get("algorithm") != ENCRYPTION["algorithm"]:
        faults.append("It is encrypted in a way that Circle does not know. Use another room.")
    if faults:
        return failure("\n".join(f"{name}: {fault}" for fault in faults))
    return fine(
        f"{name} is {'' if encryption else 'not '}encrypted, and all {len(users)} accounts may write there."
    )
