"""Signs an account's device with the account's own identity, which nio cannot do.

Element marks the messages of an unsigned device with a warning, and in its strict mode hides them.
"""

import hashlib
import logging

import nio
import vodozemac

from bot.errors import SetupError
from bot.rooms.matrix.account import Account
from bot.rooms.matrix.client import Json, Refused, Revoked, api

USAGES = ("master", "self_signing", "user_signing")

log = logging.getLogger(__name__)


def new_keys(pickle_key: str) -> dict[str, str]:
    """To be saved before they are published: replacing published keys takes a password or a browser."""
    return {usage: vodozemac.Account().pickle(_secret(pickle_key)) for usage in USAGES}


async def sign_device(account: Account, pickled: dict[str, str], pickle_key: str, password: str) -> None:
    """Publishes only what the homeserver does not have yet."""
    keys = {usage: vodozemac.Account.from_pickle(pickled[usage], _secret(pickle_key)) for usage in USAGES}
    user = account.user_id
    if not account.olm_account_shared:
        await account.publish_keys()
    known = await account.request("POST", api("keys", "query"), {"device_keys": {user: []}})
    if _name(keys["master"]) not in known.get("master_keys", {}).get(user, {}).get("keys", {}):
        try:
            await _publish(account, keys, password)
        except Revoked:
            raise
        except Refused:
            log.warning(
                "%s has an encryption identity that Circle may not replace, so Element will mark its "
                "messages as unverified. Allow a reset on the account's page, then run set-up again.",
                user,
            )
            return

    device = known["device_keys"].get(user, {}).get(account.device_id, {})
    assert account.olm
    if (
        device.get("keys", {}).get(f"ed25519:{account.device_id}")
        != account.olm.account.identity_keys["ed25519"]
    ):
        raise SetupError(f"The homeserver shows other keys for {user} than Circle's. Sign that device out.")
    if _name(keys["self_signing"]) not in device["signatures"][user]:
        signed = {user: {account.device_id: _signed(device, keys["self_signing"], user)}}
        if (await account.request("POST", api("keys", "signatures", "upload"), signed)).get("failures"):
            raise SetupError(f"The homeserver did not accept the signature on the device of {user}.")


async def _publish(account: Account, keys: dict[str, vodozemac.Account], password: str) -> None:
    user, path = account.user_id, api("keys", "device_signing", "upload")
    identity = {}
    for usage, key in keys.items():
        public = {"user_id": user, "usage": [usage], "keys": {_name(key): key.ed25519_key.to_base64()}}
        identity[f"{usage}_key"] = _signed(public, keys["master"], user)
    try:
        await account.request("POST", path, identity)
    except Refused as challenge:
        if not (password and "session" in challenge.body):
            raise
        proof = {
            "type": "m.login.password",
            "identifier": {"type": "m.id.user", "user": user},
            "password": password,
            "session": challenge.body["session"],
        }
        await account.request("POST", path, identity | {"auth": proof})
        log.info("%s had an encryption identity from another client. Circle's own has replaced it.", user)


def _signed(thing: Json, key: vodozemac.Account, user: str) -> Json:
    bare = {name: value for name, value in thing.items() if name not in ("signatures", "unsigned")}
    signature = key.sign(nio.Api.to_canonical_json(bare).encode()).to_base64()
    return bare | {"signatures": {user: {_name(key): signature}}}


def _name(key: vodozemac.Account) -> str:
    return f"ed25519:{key.ed25519_key.to_base64()}"


def _secret(pickle_key: str) -> bytes:
    return hashlib.sha256(pickle_key.encode()).digest()
