"""Signs an account's device with the account's own identity, which nio cannot do.

Element marks the messages of an unsigned device with a warning, and in its strict mode hides them.
"""

import hashlib
import logging
import re
from functools import partial

import nio
import vodozemac

from bot.errors import SetupError
from bot.rooms.matrix.account import Account
from bot.rooms.matrix.client import Json, Refused, Revoked, api
from bot.rooms.matrix.events import field

USAGES = ("master", "self_signing", "user_signing")
_APPROVAL_STAGES = ("m.oauth", "org.matrix.cross_signing_reset")

log = logging.getLogger(__name__)


def new_keys(pickle_key: str) -> dict[str, str]:
    """To be saved before they are published: replacing published keys takes a password or a browser."""
    return {usage: vodozemac.Account().pickle(_secret(pickle_key)) for usage in USAGES}


async def sign_device(account: Account, pickled: dict[str, str], pickle_key: str, password: str) -> str:
    """Publishes only what the homeserver does not have yet. Returns the link, if that waits for approval."""
    keys = {usage: vodozemac.Account.from_pickle(pickled[usage], _secret(pickle_key)) for usage in USAGES}
    user = account.user_id
    known = await _published(account)
    if _name(keys["master"]) not in known.get("master_keys", {}).get(user, {}).get("keys", {}):
        try:
            await _publish(account, keys, password)
        except Revoked:
            raise
        except Refused as refusal:
            if link := _approval_link(refusal):
                remedy = f"To allow that, sign in as {user} at {link} and approve. That holds for 10 minutes."
            else:
                remedy = f"{refusal} Give its password or allow a reset on its page, and run set-up again."
            log.warning(
                "%s has an encryption identity from another client. Until Circle may replace it, Element "
                "marks or hides its messages. %s",
                *(user, remedy),
            )
            return link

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
    return ""


async def _published(account: Account) -> Json:
    """The account's keys as others see them, once this device's are among them."""
    assert account.olm
    query = partial(account.request, "POST", api("keys", "query"), {"device_keys": {account.user_id: []}})
    if account.olm_account_shared:
        known: Json = await query()
        if field(known, "device_keys", account.user_id, str(account.device_id), "keys", kind=dict):
            return known
        account.olm.account.shared = False  # The device was signed out, and then given a new token.
    await account.publish_keys()
    return dict(await query())


def _approval_link(challenge: Refused) -> str:
    """It is printed, so it must be a web address and nothing else."""
    links = (field(challenge.body, "params", stage, "url", kind=str) for stage in _APPROVAL_STAGES)
    return next((link for link in links if re.fullmatch(r"https?://[!-~]+", link)), "")


async def _publish(account: Account, keys: dict[str, vodozemac.Account], password: str) -> None:
    user, path = account.user_id, api("keys", "device_signing", "upload")
    identity = {}
    for usage, key in keys.items():
        public = {"user_id": user, "usage": [usage], "keys": {_name(key): key.ed25519_key.to_base64()}}
        identity[f"{usage}_key"] = _signed(public, keys["master"], user)
    try:
        await account.request("POST", path, identity)
    except Refused as challenge:
        # A challenge to approve in a browser has a session too.
        flows = [field(flow, "stages", kind=list) for flow in field(challenge.body, "flows", kind=list)]
        if not (password and ["m.login.password"] in flows and "session" in challenge.body):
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
