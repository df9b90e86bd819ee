"""Set-up on a real Synapse whose accounts are kept by the Matrix Authentication Service.

The service itself is a stand-in that says whose a token is. What Circle talks to is Synapse.
"""

import asyncio
import itertools
import json
import os
import secrets
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs

import pytest

from bot.config import Config
from bot.config.loading import assemble_cast
from bot.errors import SetupError
from bot.rooms.matrix.checkup import check_matrix
from bot.rooms.matrix.saved import MAIN, Folder
from bot.rooms.matrix.setup import set_up
from tests.rooms.matrix.proxy import Proxy
from tests.support.synapse import NO_RATE_LIMITS, QUICK, Synapse

PAGE = "https://account.example.org/account/"
LINK = f"{PAGE}?action=org.matrix.cross_signing_reset"
SECRET = "between-synapse-and-the-service"

_numbers = itertools.count(1)
_sessions = {}


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer({"issuer": "https://account.example.org/", "account_management_uri": PAGE})

    def do_POST(self):
        [token] = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["token"]
        self._answer(
            {"active": token in _sessions, "scope": "urn:matrix:client:api:*"} | _sessions.get(token, {})
        )

    def _answer(self, body):
        self.send_response(200)
        self.send_header("Content-Length", str(len(data := json.dumps(body).encode())))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def synapse(tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as service:
        threading.Thread(target=service.serve_forever, daemon=True).start()
        mas = {"enabled": True, "endpoint": f"http://127.0.0.1:{service.server_port}", "secret": SECRET}
        settings = {"matrix_authentication_service": mas, **NO_RATE_LIMITS, **QUICK}
        with Synapse(tmp_path_factory.mktemp("synapse"), **settings) as server:
            yield server
        service.shutdown()


class Operator:
    def __init__(self, synapse, data_dir):
        self.synapse, self.folder, self.number = synapse, Folder(data_dir), next(_numbers)
        self.issue("mo")
        self.mo = self.user("mo")

    def user(self, name):
        return f"@{name}{self.number}:localhost"

    def manage(self, action, name, **details):
        """What the service tells Synapse."""
        body = {"localpart": f"{name}{self.number}", **details}
        self.synapse.call("POST", f"/_synapse/mas/{action}", body, SECRET)

    def issue(self, name, device="FIRST"):
        self.manage("provision_user", name)
        if device:
            self.manage("upsert_device", name, device_id=device)
        _sessions[token := f"mct_{secrets.token_hex(12)}"] = {
            "username": f"{name}{self.number}",
            "device_id": device,
        }
        return token

    async def set_up(self, address=None, accounts=None, **tokens):
        os.environ.update({f"MATRIX_ACCESS_TOKEN_{name.upper()}": token for name, token in tokens.items()})
        config = Config(
            data_dir=self.folder.data_dir, cast={"members": ["Luma"]}, matrix={"accounts": accounts or {}}
        )
        cast = assemble_cast(config.cast)
        return await set_up(config, cast, address or self.synapse.url, [self.mo], encrypted=True)

    async def troubles(self):
        findings = check_matrix(self.folder, self.folder.read(), ["Luma"], {})
        return [finding.text async for finding in findings if finding.verdict != "ok"]


@pytest.fixture
def operator(synapse, tmp_path):
    return Operator(synapse, tmp_path / "data")


@pytest.mark.parametrize("tried", ["NOTHING", "SHARED_SECRET", "REGISTRATION_TOKEN"])
async def test_no_way_to_register_is_advised(operator, tried):
    os.environ[f"MATRIX_{tried}"] = operator.synapse.secret
    with pytest.raises(SetupError, match=r"Authentication Service.* MATRIX_ACCESS_TOKEN_CIRCLE") as refused:
        await operator.set_up()
    assert "SHARED_SECRET" not in str(refused.value) and "REGISTRATION_TOKEN" not in str(refused.value)


async def test_access_tokens_are_enough_and_a_signed_out_one_can_be_replaced(operator):
    saved = await operator.set_up(circle=operator.issue("circle"), luma=f"Bearer {operator.issue('luma')}\n")
    assert saved.logins["Luma"].user == operator.user("luma") and await operator.troubles() == []
    assert await operator.set_up() == saved

    for device in ("FIRST", "SECOND"):
        operator.manage("delete_device", "luma", device_id="FIRST")
        with pytest.raises(SetupError, match=r"must sign in again.* MATRIX_ACCESS_TOKEN_LUMA"):
            await operator.set_up()
        again = await operator.set_up(luma=operator.issue("luma", device))
        assert (again.room, again.logins["Luma"].device) == (saved.room, device)
        assert await operator.troubles() == []


async def test_a_token_that_will_not_do_is_named_and_changes_nothing(operator):
    async def refused(message, token, **arguments):
        with pytest.raises(SetupError, match=f"MATRIX_ACCESS_TOKEN_LUMA .*{message}") as error:
            await operator.set_up(circle=circle, luma=token, **arguments)
        assert token not in str(error.value) and list(operator.folder.read().logins) == [MAIN]

    circle, elements = operator.issue("circle"), operator.issue("luma", "ELEMENT")
    device = {"user_id": operator.user("luma"), "device_id": "ELEMENT", "algorithms": [], "signatures": {}}
    keys = {"device_keys": device | {"keys": {"ed25519:ELEMENT": "a-key"}}}
    await asyncio.to_thread(operator.synapse.call, "POST", "/_matrix/client/v3/keys/upload", keys, elements)
    await refused("copied from Element", elements)
    await refused("Token is not active", "mct_never_issued")
    await refused("the token alone", "Compatibility token issued: mct_abc")
    await refused("has no device", operator.issue("luma", None))
    await refused("which is Circle's", circle)
    await refused("who is to be invited", operator.issue("mo"))
    await refused("but Luma is our-luma", operator.issue("luma"), accounts={"Luma": "our-luma"})
    profile = operator.synapse.call("GET", f"/_matrix/client/v3/profile/{operator.mo}")
    assert profile.get("displayname") != "Luma"


async def test_an_identity_is_replaced_after_its_link_was_shown_and_no_password_is_sent(operator, caplog):
    async with Proxy(operator.synapse.url) as proxy:
        await operator.set_up(proxy.url, circle=operator.issue("circle"), luma=operator.issue("luma"))
        saved = operator.folder.read()
        saved.logins["Luma"].signing_keys = {}  # So the published ones are another client's.
        operator.folder.write(saved)
        os.environ["MATRIX_PASSWORD"] = "of no use here"
        await operator.set_up(proxy.url, luma=operator.issue("luma", "SECOND"))
        assert f"sign in as {operator.user('luma')} at {LINK} " in caplog.text
        assert proxy.count("device_signing/upload") == 3
        [trouble] = await operator.troubles()
        assert LINK in trouble

        operator.manage("allow_cross_signing_reset", "luma")
        assert not (await operator.set_up(proxy.url)).logins["Luma"].approval
        assert await operator.troubles() == []


@pytest.mark.parametrize(
    ("stage", "url", "shown"),
    [("org.matrix.cross_signing_reset", LINK, True), ("m.oauth", f"{LINK}\x1b[2J", False)],
)
async def test_the_older_stage_is_read_and_only_an_address_is_shown(operator, caplog, stage, url, shown):
    async with Proxy(operator.synapse.url) as proxy:
        challenge = {"session": "dummy", "flows": [{"stages": [stage]}], "params": {stage: {"url": url}}}
        proxy.answer("device_signing/upload", 401, challenge)
        await operator.set_up(proxy.url, circle=operator.issue("circle"), luma=operator.issue("luma"))
    assert "identity from another client" in caplog.text and (LINK in caplog.text) == shown


def test_at_a_terminal_set_up_waits_for_the_approval(operator, circle, monkeypatch):
    def approve():
        operator.manage("allow_cross_signing_reset", "luma")
        return "\n"

    asyncio.run(operator.set_up(circle=operator.issue("circle"), luma=operator.issue("luma")))
    saved = operator.folder.read()
    saved.logins["Luma"].signing_keys = {}
    operator.folder.write(saved)
    operator.folder.data_dir.with_name("config.yaml").write_text("cast: {members: [Luma]}")
    command = "setup", "matrix", "--homeserver", operator.synapse.url, "--invite", operator.mo
    assert "is ready" in circle(*command) and operator.folder.read().logins["Luma"].approval == LINK
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: True, readline=approve))
    assert "is ready" in circle(*command) and not operator.folder.read().logins["Luma"].approval
