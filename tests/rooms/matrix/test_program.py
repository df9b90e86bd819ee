"""`circle setup matrix` and `circle run` as an admin runs them, on Synapse's default rate limits."""

import asyncio
import os
import sys

import httpx
import pytest

from tests.rooms.matrix.conftest import QUIET, answered, bodies
from tests.rooms.matrix.member import eventually
from tests.support import ollama
from tests.support.harness import until
from tests.support.synapse import QUICK, Synapse


@pytest.fixture(scope="module")
def synapse(tmp_path_factory):
    with Synapse(tmp_path_factory.mktemp("synapse"), **QUICK) as server:
        yield server


async def circle(*arguments, **environment):
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot", "--verbose", *arguments),
        env=os.environ | environment,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )


async def test_from_nothing_to_an_encrypted_answer_by_real_ollama(home, synapse, cast, real_ollama, tmp_path):
    async def set_up(**environment):
        arguments = ("--homeserver", synapse.url, "--invite", home.mod.id, "--encrypted")
        process = await circle("setup", "matrix", *arguments, **environment)
        output = (await process.communicate())[0].decode()
        assert process.returncode == 0, output
        return output

    def everything():
        files = {path.name: path.read_bytes() for path in home.folder.path.iterdir()}
        devices = {"device_keys": {login.user: [] for login in home.saved.logins.values()}}
        events = [event["event_id"] for event in home.mod.wire(home.room)]
        return files, events, home.mod.call("POST", "keys", "query", body=devices)

    home.mod = await home.member("Mo", joins=False)
    output = await set_up(MATRIX_SHARED_SECRET=synapse.secret)
    home.join()
    assert home.ids == {name: f"@{name.lower()}:localhost" for name in cast.names}
    members = home.mod.call("GET", "rooms", home.room, "joined_members")["joined"]
    assert members[home.circle_id]["display_name"] == "Circle"
    for name, user in home.ids.items():
        assert members[user]["display_name"] == name
        assert (await home.mod.client.download(members[user]["avatar_url"])).body == cast[
            name
        ].avatar.read_bytes()
    assert all(path.stat().st_mode & 0o077 == 0 for path in (home.folder.path, *home.folder.path.iterdir()))
    before = everything()
    await set_up()
    assert everything() == before

    async def greeted():
        assert running.returncode is None, await running.stdout.read()
        return await home.notices()

    async def answer():
        messages = await home.mod.messages(home.room, [home.circle_id, *home.ids.values()])
        return [message for message in messages if answered(message) == asked]

    (tmp_path / "config.yaml").write_text(
        f"model: {{name: '{ollama.TEST_MODEL}', reply_tokens: 40}}\nroom: {{mode: mentions}}"
    )
    running = await circle("run", OLLAMA_HOST=real_ollama)
    try:
        await eventually(greeted, 200)
        assert "muted" in await home.command("!mute Tala")
        for question in ("what is fair?", "what is your favourite game?", "why do we share?"):
            asked = await home.write(**home.pill(home.ids["Luma"], "Luma", f": {question}"))
            [turn] = await eventually(answer, 200)
            if turn["sender"] != home.circle_id:  # So small a model may write nothing fit to post.
                break
    finally:
        if running.returncode is None:
            running.terminate()
        output += (await running.communicate())[0].decode()
    assert turn["sender"] == home.ids["Luma"]
    assert any(map(str.isalnum, turn["content"]["body"]))  # It may be a single word.
    assert running.returncode == 0
    assert "Traceback" not in output
    assert "Unclosed" not in output
    secrets = [secret for login in home.saved.logins.values() for secret in (login.token, login.password)]
    assert not any(secret in output for secret in (*secrets, synapse.secret, home.saved.pickle_key))


@pytest.mark.fault(34)
async def test_a_persona_that_has_used_up_its_rate_limit_waits_and_answers_once(home, model, caplog):
    caplog.set_level("DEBUG", "bot")
    await (await home.set_up(cast=("Luma",))).connect(room=QUIET)
    gate = model.hold("Worth the wait.")
    asked = await home.write("@Luma hello")
    await until(lambda: model.chats)
    url = f"{home.synapse.url}/_matrix/client/v3/rooms/{home.room}/send/org.example.filler"
    with httpx.Client(headers={"Authorization": f"Bearer {home.saved.logins['Luma'].token}"}) as luma:
        while luma.post(url, json={}).json().get("retry_after_ms", 0) < 4000:
            pass
    gate.set()
    await home.heard(asked)
    assert f"rate limit makes {home.ids['Luma']} wait" in caplog.text
    assert bodies(await home.turns()) == ["Worth the wait."]
