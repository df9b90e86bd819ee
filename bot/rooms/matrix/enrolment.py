"""Gets each account its token: as given, by its password, by the shared secret or by a registration token.

The file is written before and after each step that cannot be repeated, so set-up can be stopped at any time.
"""

import asyncio
import hashlib
import hmac
import logging
import re
import secrets
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress

from bot.config.secrets import secret
from bot.errors import SetupError
from bot.rooms.base import CIRCLE
from bot.rooms.matrix import tokens
from bot.rooms.matrix.client import Client, Json, Refused, Revoked, api
from bot.rooms.matrix.saved import Folder, Login, Saved
from bot.rooms.matrix.tokens import ACCESS_TOKEN

SHARED_SECRET = "MATRIX_SHARED_SECRET"
REGISTRATION_TOKEN = "MATRIX_REGISTRATION_TOKEN"
PASSWORD = "MATRIX_PASSWORD"
DEVICE_NAME = "Circle"
# For a name that someone else has.
SUFFIXES = ("", ".circle", *(f".circle{number}" for number in range(2, 10)))

log = logging.getLogger(__name__)


def user_name(name: str) -> str:
    """The nearest name that Matrix allows. Other scripts are spelt in the specification's `=xx` form."""
    unaccented = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    spelt = re.sub(
        r"[^a-z0-9.-]",
        lambda other: "".join(f"={byte:02x}" for byte in other[0].encode()),
        re.sub(r"[\s_'’]+", "-", unaccented),
    )
    return f"persona-{spelt}" if spelt.isdecimal() else spelt[:120]


def password_variable(persona: str) -> str:
    return tokens.variable(PASSWORD, persona)


def _is_named(user: str, name: str) -> bool:
    """Whether a user id is the one that a person means, who may leave out the @ and the server."""
    return name.removeprefix("@") in (user[1:], user[1:].partition(":")[0])


class Enrolment:
    def __init__(
        self, folder: Folder, saved: Saved, chosen_names: Mapping[str, str], people: Sequence[str] = ()
    ) -> None:
        self._folder = folder
        self._saved = saved
        self._chosen_names = chosen_names
        self._people = people
        self._one_by_one = asyncio.Lock()  # A homeserver limits these requests by address.

    def password(self, persona: str) -> str:
        login = self._saved.logins.get(persona)
        given = secret(password_variable(persona))
        return given or (login and login.password) or secret(PASSWORD) or ""

    async def sign_in(self, persona: str) -> Login:
        async with self._one_by_one, Client(self._saved.homeserver) as client:
            login = self._saved.logins.get(persona)
            if (token := tokens.given_for(persona)) and not (login and login.token == token):
                return self._adopt(persona, await tokens.look_up(client, self._folder, persona, token))
            if login and login.token:
                return await self._renew(client, persona, login)
            if login:  # Set-up was stopped while it registered, which may have got through.
                with suppress(SetupError):
                    return await self._log_in(client, persona, login)
                del self._saved.logins[persona]
            name = self._chosen_names.get(persona) or user_name(persona or CIRCLE)
            if self.password(persona):
                return await self._log_in(client, persona, Login(user=name))
            return await self._register(client, persona, name)

    def _adopt(self, persona: str, given: Login) -> Login:
        """Set-up renames the account and may replace its identity, so a misplaced token is refused."""
        accounts = {name: login for name, login in self._saved.logins.items() if login.token}
        before = accounts.pop(persona, None)
        said = f"{tokens.variable(ACCESS_TOKEN, persona)} belongs to {given.user}"
        if any(_is_named(given.user, name) for name in self._people):
            raise SetupError(
                f"{said}, who is to be invited. {persona or CIRCLE} needs an account of its own."
            )
        if owners := [name or CIRCLE for name, login in accounts.items() if login.user == given.user]:
            raise SetupError(f"{said}, which is {owners[0]}'s. Each needs an account of its own.")
        wanted = before.user if before else self._chosen_names.get(persona)
        if wanted and not _is_named(given.user, wanted):
            raise SetupError(f"{said}, but {persona or CIRCLE} is {wanted}. Give a token of that account.")
        answer = {"user_id": given.user, "device_id": given.device, "access_token": given.token}
        return self._keep(persona, before or given, answer)

    async def _renew(self, client: Client, persona: str, login: Login) -> Login:
        """A device is of use only while both the homeserver and we still have its keys."""
        has_keys, expired = self._folder.key_store(login).exists(), False
        client.user_id, client.access_token = login.user, login.token
        try:
            await client.request("GET", api("account", "whoami"))
            if has_keys:
                return login
            if self.password(persona):
                await client.request("POST", api("logout"), {})
        except Revoked as revoked:
            expired = bool(revoked.body.get("soft_logout"))
        except Refused as refusal:
            raise _cannot_sign_in(persona, login.user, refusal) from None
        client.access_token = ""
        device = login.device if has_keys and expired else ""
        return await self._log_in(client, persona, login.model_copy(update={"device": device}))

    async def _log_in(self, client: Client, persona: str, login: Login) -> Login:
        client.user = login.user
        if not (password := self.password(persona)):
            raise SetupError(f"{login.user} must sign in again. {_ways_in(persona)}")
        body = {
            "type": "m.login.password",
            "identifier": {"type": "m.id.user", "user": login.user},
            "password": password,
            "initial_device_display_name": DEVICE_NAME,
            **({"device_id": login.device} if login.device else {}),
        }
        try:
            return self._keep(persona, login, await client.request("POST", api("login"), body))
        except Refused as refusal:
            raise _cannot_sign_in(persona, login.user, refusal) from None

    async def _register(self, client: Client, persona: str, name: str) -> Login:
        register = _register_by_secret if secret(SHARED_SECRET) else _register_as_a_user
        for suffix in SUFFIXES[: 1 if persona in self._chosen_names else None]:
            login = Login(user=name.removeprefix("@").partition(":")[0] + suffix, password=_new_password())
            self._saved.logins[persona], client.user = login, login.user
            self._folder.write(self._saved)
            try:
                return self._keep(persona, login, await register(client, login))
            except Refused as refusal:
                del self._saved.logins[persona]
                self._folder.write(self._saved)
                if refusal.code not in ("M_USER_IN_USE", "M_EXCLUSIVE"):
                    if await tokens.has_an_account_service(client):
                        raise _must_be_made(persona, login.user) from None
                    raise _cannot_register(persona, login.user, refusal) from None
                log.info("The name %s is taken.", login.user)
        raise SetupError(
            f"There is no free name for {persona or CIRCLE}. Choose one in 'matrix.accounts', or if {name} "
            f"is yours, put its password in {password_variable(persona)}."
        )

    def _keep(self, persona: str, login: Login, answer: Json) -> Login:
        given = {"user": answer["user_id"], "device": answer["device_id"], "token": answer["access_token"]}
        self._saved.logins[persona] = login = login.model_copy(update=given)
        self._folder.key_store(login).touch(mode=0o600)  # Its absence means that the keys were lost.
        self._folder.write(self._saved)
        log.info("Signed in as %s.", login.user)
        return login


async def _register_by_secret(client: Client, login: Login) -> Json:
    path = "/_synapse/admin/v1/register"
    if not (nonce := (await client.request("GET", path)).get("nonce")):
        raise Refused(404, {})
    signed = "\0".join([nonce, login.user, login.password, "notadmin"])
    mac = hmac.new((secret(SHARED_SECRET) or "").encode(), signed.encode(), hashlib.sha1).hexdigest()
    body = {"nonce": nonce, "username": login.user, "password": login.password, "mac": mac}
    answer: Json = await client.request("POST", path, body)
    return answer


async def _register_as_a_user(client: Client, login: Login) -> Json:
    """The homeserver names the stages it wants, and each request passes one."""
    proofs: dict[str, Json] = {"m.login.dummy": {}}
    if token := secret(REGISTRATION_TOKEN):
        proofs["m.login.registration_token"] = {"token": token}
    body: Json = {
        "username": login.user,
        "password": login.password,
        "initial_device_display_name": DEVICE_NAME,
    }
    while True:
        try:
            answer: Json = await client.request("POST", api("register"), body)
            return answer
        except Refused as challenge:
            passed = challenge.body.get("completed", [])
            flows = [
                [s for s in flow["stages"] if s not in passed] for flow in challenge.body.get("flows", [])
            ]
            if not (stages := next((flow for flow in flows if flow and set(flow) <= proofs.keys()), None)):
                raise
            # Each proof is offered once, so that a wrong one ends the loop.
            body["auth"] = {"type": stages[0], "session": challenge.body["session"], **proofs.pop(stages[0])}


def _ways_in(persona: str) -> str:
    token = tokens.variable(ACCESS_TOKEN, persona)
    return (
        f"Put its password in {password_variable(persona)}, or an access token for a new device in {token}."
    )


def _cannot_sign_in(persona: str, user: str, refusal: Refused) -> SetupError:
    """A wrong password, a policy and too many devices all have one code, so the homeserver's words matter."""
    if refusal.code in ("M_USER_LOCKED", "M_USER_SUSPENDED", "M_USER_DEACTIVATED"):
        advice = "Only the homeserver's admin can undo that."
    else:
        advice = f"{_ways_in(persona)} If the account has another name, give that in 'matrix.accounts'."
    return SetupError(f"Cannot sign in as {user}. {refusal} {advice}")


def _cannot_register(persona: str, user: str, refusal: Refused) -> SetupError:
    if refusal.code == "M_INVALID_USERNAME":
        advice = "Choose another name in 'matrix.accounts'."
    elif secret(SHARED_SECRET) and "HMAC" in str(refusal):
        advice = f"{SHARED_SECRET} must be the registration_shared_secret in Synapse's homeserver.yaml."
    elif secret(SHARED_SECRET):
        advice = (
            f"{SHARED_SECRET} works only where Synapse has a registration_shared_secret and /_synapse/admin "
            f"can be reached; proxies often hide it. Give Synapse's own address, or use {REGISTRATION_TOKEN}."
        )
    elif secret(REGISTRATION_TOKEN):
        advice = f"Check that {REGISTRATION_TOKEN} is right and has a use left for each account."
    else:
        advice = (
            f"Set {SHARED_SECRET} to the registration_shared_secret in Synapse's homeserver.yaml, or "
            f"{REGISTRATION_TOKEN} to a token from its admin, or make the accounts and set {PASSWORD}, "
            f"or {tokens.variable(ACCESS_TOKEN, persona)} and the like."
        )
    reason = f"{refusal} " if refusal.code else ""
    return SetupError(f"Cannot register {user}. {reason}{advice}")


def _must_be_made(persona: str, user: str) -> SetupError:
    return SetupError(
        f"Cannot register {user}: this homeserver uses the Matrix Authentication Service. Make an account "
        f"for {CIRCLE} and each persona, on its sign-up page or with `mas-cli manage register-user`. "
        f"Then put the password in {PASSWORD} or {password_variable(persona)}, with any other name in "
        f"'matrix.accounts'; or put a token from {tokens.ISSUE} in "
        f"{tokens.variable(ACCESS_TOKEN, persona)}. Do the same for the others."
    )


def _new_password() -> str:
    return f"{secrets.token_urlsafe(24)}-Aa1"  # The ending satisfies any password policy.
