"""Access tokens that the operator gives, for accounts that Circle can neither register nor sign in to."""

import re

from bot.config.secrets import secret
from bot.errors import SetupError
from bot.rooms.base import CIRCLE
from bot.rooms.matrix.client import Client, Refused, api
from bot.rooms.matrix.events import field
from bot.rooms.matrix.saved import Folder, Login
from storage.redaction import conceal

ACCESS_TOKEN = "MATRIX_ACCESS_TOKEN"
ISSUE = "`mas-cli manage issue-compatibility-token NAME`"


def variable(prefix: str, persona: str) -> str:
    return f"{prefix}_" + re.sub(r"\W+", "_", persona or CIRCLE).upper()


def given_for(persona: str) -> str:
    name = variable(ACCESS_TOKEN, persona)
    conceal(token := (secret(name) or "").strip("\"'").removeprefix("Bearer ").strip())
    if not re.fullmatch(r"[!-~]*", token):
        raise SetupError(f"{name} must hold the token alone, and has spaces or other characters in it.")
    return token


async def look_up(client: Client, folder: Folder, persona: str, token: str) -> Login:
    """Whose it is. Changes nothing, so that a person's own token does no harm."""
    name = variable(ACCESS_TOKEN, persona)
    client.access_token = token
    try:
        me = await client.request("GET", api("account", "whoami"))
    except Refused as refusal:
        reason = Refused(refusal.status, refusal.body)  # In the homeserver's own words.
        raise SetupError(f"{name} does not work. {reason} Give a new token, or unset it.") from None
    login = Login(user=field(me, "user_id", kind=str), device=field(me, "device_id", kind=str), token=token)
    if not (login.user and login.device):
        raise SetupError(f"{name} has no device, which encryption needs. Give one from a login, or {ISSUE}.")
    known = await client.request("POST", api("keys", "query"), {"device_keys": {login.user: []}})
    in_use = field(known, "device_keys", login.user, login.device, "keys", kind=dict)
    if in_use and not folder.key_store(login).exists():
        raise SetupError(
            f"{name} is for the device {login.device} of {login.user}, whose encryption keys Circle does not "
            f"have. A token copied from Element is like that. Give one for a new device, as {ISSUE} makes."
        )
    return login


async def has_an_account_service(client: Client) -> bool:
    """Whether the accounts are kept by the Matrix Authentication Service, or the like."""
    for path in ("v1/auth_metadata", "unstable/org.matrix.msc2965/auth_metadata"):
        try:
            if field(await client.request("GET", f"/_matrix/client/{path}"), "issuer", kind=str):
                return True
        except Refused:
            continue
    return False
