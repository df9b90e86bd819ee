"""A real Synapse on loopback, without federation. Benchmarks use it too."""

import base64
import hashlib
import hmac
import json
import secrets
import subprocess
import sys
import time

import httpx

from tests.support.ollama import free_port

_HIGH = {"per_second": 1000, "burst_count": 1000}
NO_RATE_LIMITS = {
    "rc_message": _HIGH,
    "rc_registration": _HIGH,
    "rc_room_creation": _HIGH,
    "rc_joins_per_room": _HIGH,
    "rc_joins": {"local": _HIGH},
    "rc_login": {"address": _HIGH, "account": _HIGH, "failed_attempts": _HIGH},
    "rc_invites": {"per_room": _HIGH, "per_user": _HIGH, "per_issuer": _HIGH},
}
CHEAP_PASSWORDS = {"bcrypt_rounds": 4}
# For a server that is never restarted. Waiting for the disk is most of what it would do.
QUICK = CHEAP_PASSWORDS | {"database": {"name": "sqlite3", "args": {"database": ":memory:"}}}


class Synapse:
    """Each keyword is a setting of homeserver.yaml. Without any, its default rate limits hold."""

    def __init__(self, folder, **settings):
        self.folder = folder
        self.secret = secrets.token_hex(16)
        self.database = folder / "homeserver.db"
        self.log = folder / "homeserver.log"
        self._process = None
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        listener = {"type": "http", "port": port, "bind_addresses": ["127.0.0.1"]}
        self._settings = {
            "server_name": "localhost",
            "public_baseurl": self.url,
            "listeners": [listener | {"resources": [{"names": ["client"]}]}],
            "database": {"name": "sqlite3", "args": {"database": str(self.database)}},
            "media_store_path": str(folder / "media"),
            "signing_key": f"ed25519 a_test {base64.b64encode(secrets.token_bytes(32)).decode().rstrip('=')}",
            "macaroon_secret_key": secrets.token_hex(16),
            "registration_shared_secret": self.secret,
            "log_config": str(folder / "logging.yaml"),
            "report_stats": False,
            "trusted_key_servers": [],
            "federation_domain_whitelist": [],
            **settings,
        }

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """After `stop`, it starts again with the data that it had."""
        (self.folder / "homeserver.yaml").write_text(json.dumps(self._settings))
        (self.folder / "logging.yaml").write_text(json.dumps({"version": 1, "root": {"level": "WARNING"}}))
        command = [sys.executable, "-m", "synapse.app.homeserver", "--config-path", "homeserver.yaml"]
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self.call("GET", "/_matrix/client/versions")
                return
            except httpx.TransportError:
                time.sleep(0.1)
        self.stop()
        raise RuntimeError(f"Synapse did not start:\n{self.log.read_text()[-2000:]}")

    def stop(self):
        self._process.kill()  # Asked nicely, it waits for the long polls.
        self._process.wait()

    def call(self, method, path, body=None, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        response = httpx.request(
            method, self.url + path, json=body, headers=headers, timeout=60, trust_env=False, verify=False
        )
        assert response.is_success, response.text
        return response.json() if response.content else None

    def register(self, name, password="secret", *, admin=False):
        """Returns `user_id`, `device_id` and `access_token`."""
        path = "/_synapse/admin/v1/register"
        nonce = self.call("GET", path)["nonce"]
        signed = "\0".join([nonce, name, password, "admin" if admin else "notadmin"])
        mac = hmac.new(self.secret.encode(), signed.encode(), hashlib.sha1).hexdigest()
        return self.call(
            "POST", path, {"nonce": nonce, "username": name, "password": password, "admin": admin, "mac": mac}
        )
