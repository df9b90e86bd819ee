"""The ways in which set-up gets its accounts, and what it says when it cannot."""

import asyncio
import os

import pytest

from bot.app.program import configured_platforms
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.errors import SetupError
from bot.rooms.matrix.client import Unreachable
from bot.rooms.matrix.saved import MAIN
from bot.rooms.matrix.setup import set_up
from tests.rooms.matrix.proxy import Proxy
from tests.rooms.matrix.test_encryption import signed_devices
from tests.support.harness import until
from tests.support.ollama import free_port
from tests.support.synapse import NO_RATE_LIMITS, QUICK, Synapse


@pytest.fixture(scope="module")
def synapse(tmp_path_factory):
    """It takes registration tokens."""
    settings = {"enable_registration": True, "registration_requires_token": True}
    with Synapse(tmp_path_factory.mktemp("synapse"), **settings, **NO_RATE_LIMITS, **QUICK) as server:
        yield server


class Admin:
    def __init__(self, home):
        self.home = home
        self.names = {"Circle": f"circle{home.number}", "Luma": f"luma{home.number}"}

    def config(self, cast=("Luma",)):
        return Config(
            data_dir=self.home.folder.data_dir, cast={"members": cast}, matrix={"accounts": self.names}
        )

    async def set_up(self, address=None, invite=None, encrypted=False, cast=("Luma",), **secrets):
        os.environ.update({f"MATRIX_{name.upper()}": value for name, value in secrets.items()})
        config, people = self.config(cast), [invite or self.home.mod.id]
        await set_up(
            config, assemble_cast(config.cast), address or self.home.address, people, encrypted=encrypted
        )
        return self.home.join()

    async def check(self, cast=("Luma",)):
        config = self.config(cast)
        [platform] = configured_platforms(config, assemble_cast(config.cast))
        await platform.check()


@pytest.fixture
async def admin(home):
    home.mod = await home.member("Mo", joins=False)
    return Admin(home)


async def test_a_registration_token_works_and_a_wrong_one_is_named(admin, synapse):
    with pytest.raises(
        SetupError, match=r"Set MATRIX_SHARED_SECRET .* MATRIX_REGISTRATION_TOKEN .* MATRIX_PASSWORD"
    ):
        await admin.set_up()
    with pytest.raises(SetupError, match="Check that MATRIX_REGISTRATION_TOKEN is right") as wrong:
        await admin.set_up(registration_token="a-wrong-token")
    assert "a-wrong-token" not in str(wrong.value)

    operator = synapse.register("operator", admin=True)["access_token"]
    token = synapse.call("POST", "/_synapse/admin/v1/registration_tokens/new", {"uses_allowed": 2}, operator)
    home = await admin.set_up(registration_token=token["token"])
    assert home.mod.membership(home.room, home.ids["Luma"]) == "join"


@pytest.mark.fault(34)
async def test_password_logins_show_the_wait_and_go_on_after_an_interruption(proxy, admin, synapse, caplog):
    caplog.set_level("INFO", "bot")
    synapse.register(admin.names["Circle"], "the common one")
    synapse.register(admin.names["Luma"], "her own one")
    with pytest.raises(SetupError, match=r"Cannot sign in as luma\d+\..* MATRIX_PASSWORD_LUMA"):
        await admin.set_up(password="the common one")
    with pytest.raises(SetupError, match="Luma has no Matrix account yet"):
        await admin.check()

    proxy.answer("/login", 429, {"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 333_000})
    waiting = asyncio.create_task(admin.set_up(password_luma="her own one"))
    await until(lambda: "wait 333 s" in caplog.text)
    with pytest.raises(SetupError, match="Another set-up is at work"):
        await admin.set_up()
    waiting.cancel()
    await asyncio.wait([waiting])

    home = await admin.set_up()
    assert proxy.count("/login") == 4  # The circle's account signed in once.
    assert " one" not in home.folder.file.read_text()
    await admin.check()


@pytest.mark.parametrize(
    ("status", "code", "advice"),
    [
        (403, "M_FORBIDDEN", "MATRIX_ACCESS_TOKEN_CIRCLE"),
        (401, "M_USER_LOCKED", "Only the homeserver's admin"),
    ],
)
async def test_a_refused_login_is_told_in_the_homeservers_words(proxy, admin, status, code, advice):
    proxy.answer("/login", status, {"errcode": code, "error": "Too many devices"})
    with pytest.raises(SetupError, match=f"Too many devices.* {advice}"):
        await admin.set_up(password="secret")


async def test_an_identity_from_another_client_is_replaced_with_the_password(admin, synapse):
    synapse.register(admin.names["Circle"])
    synapse.register(admin.names["Luma"])
    home = await admin.set_up(password="secret")
    first = home.saved.logins["Luma"]
    synapse.call("POST", "/_matrix/client/v3/logout", {}, first.token)
    home.folder.file.unlink()
    await admin.set_up()
    assert home.saved.logins["Luma"].signing_keys != first.signing_keys
    assert signed_devices(home, first.user) == [home.saved.logins["Luma"].device]


async def test_answers_lost_on_the_way_leave_no_second_account_or_room(proxy, admin, synapse):
    proxy.once("/admin/v1/register", lambda forward: forward())  # The nonce.
    proxy.lose_answer("/admin/v1/register")
    proxy.lose_answer("/keys/upload")
    proxy.lose_answer("/createRoom")
    for _ in range(3):
        with pytest.raises(Unreachable):
            await admin.set_up(shared_secret=synapse.secret)
    home = await admin.set_up()
    assert home.circle_id == f"@{admin.names['Circle']}:localhost"
    assert proxy.count("/createRoom") == 1


async def test_a_taken_name_gets_a_suffix_unless_it_was_chosen(admin, synapse):
    synapse.register(admin.names["Luma"])
    with pytest.raises(SetupError, match="no free name for Luma"):
        await admin.set_up(shared_secret=synapse.secret)
    synapse.register("luma")
    del admin.names["Luma"]
    assert (await admin.set_up()).ids == {"Luma": "@luma.circle:localhost"}


async def test_a_second_run_adds_a_persona_a_moderator_and_encryption(admin, synapse):
    home = await admin.set_up(shared_secret=synapse.secret)
    room, ada = home.room, await home.member("Ada", joins=False)
    with pytest.raises(SetupError, match="Orin has no Matrix account yet"):
        await admin.check(cast=("Luma", "Orin"))
    await admin.set_up(invite=ada.id[1:].partition(":")[0], encrypted=True, cast=("Luma", "Orin"))
    assert (home.room, home.saved.moderators) == (room, [home.mod.id, ada.id])
    assert [home.mod.membership(room, user) for user in (home.ids["Orin"], ada.id)] == ["join", "invite"]
    assert home.mod.call("GET", "rooms", room, "state", "m.room.encryption")["algorithm"]


async def test_a_server_name_that_points_to_the_homeserver_is_followed(admin, synapse):
    async with Proxy(synapse.url) as website:
        website.answer("/versions", 404)
        home = await admin.set_up(website.url + "/", shared_secret=synapse.secret)
    assert home.saved.homeserver == synapse.url


async def test_each_mistake_is_named(proxy, admin, synapse):
    async def refused(message, **arguments):
        with pytest.raises(SetupError, match=message):
            await admin.set_up(**arguments)

    await refused("--homeserver takes an address", address="ftp://localhost")
    await refused("--homeserver takes an address", address="http://localhost:port")
    await refused("No Matrix homeserver answers at", address=f"http://127.0.0.1:{free_port()}")
    await refused("is no Matrix homeserver", address=f"{synapse.url}/elsewhere")
    await refused("--invite takes a Matrix user id", invite="mo@example.org")
    await refused("must be the registration_shared_secret", shared_secret="wrong")
    proxy.answer("/_synapse/admin", 404)
    await refused("proxies often hide it", shared_secret=synapse.secret)
    await refused("There is no user @nobody:localhost", invite="@nobody:localhost")
    await refused("one of Circle's own accounts", invite=admin.names["Circle"])
    await refused(f"has accounts on {proxy.url}", address=synapse.url)
    with pytest.raises(SetupError, match="set-up was not finished"):
        await admin.check()
    admin.names["Lumma"] = "x"
    await refused("'matrix.accounts' names 'Lumma'")


async def test_lost_or_damaged_files_are_named_without_quoting_them(admin, synapse):
    home = await admin.set_up(shared_secret=synapse.secret)
    store = home.folder.key_store(home.saved.logins[MAIN])
    store.write_text("not a database" * 100)
    with pytest.raises(SetupError, match=r"are damaged. Delete that file"):
        await admin.set_up()
    store.unlink()
    with pytest.raises(SetupError, match=r"keys of @circle.* are gone. Run `circle setup matrix"):
        await admin.check()
    home.folder.file.write_text(home.folder.file.read_text()[:-9])
    with pytest.raises(SetupError, match=r"accounts\.json is damaged") as damaged:
        await admin.check()
    assert damaged.value.__suppress_context__
