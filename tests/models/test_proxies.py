"""The proxy variables. The far server does not exist: only a proxy on loopback answers for it."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from bot.config import ModelSettings
from bot.errors import ModelUnavailable
from bot.models.dialect import Dialect
from bot.models.openai import OpenAIBackend
from bot.models.proxies import by_way_of, is_near
from tests.models.test_backends import opened
from tests.models.test_hosted import TURN, ask
from tests.support.ollama import free_port

FAR = "http://models.invalid"


@pytest.fixture(autouse=True)
def no_proxies():
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]


@pytest.fixture
async def socks(model):
    """Takes any name, and leads to the scripted server."""

    async def copy(source, sink):
        while data := await source.read(65536):
            sink.write(data)
        sink.close()

    async def relay(reader, writer):
        for answer in (b"\5\0", b"\5\0\0\1" + bytes(6)):
            await reader.read(300)
            writer.write(answer)
        back, forth = await asyncio.open_connection("127.0.0.1", model.port)
        await asyncio.gather(copy(reader, forth), copy(back, writer))

    async with await asyncio.start_server(relay, "127.0.0.1") as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}"


@pytest.mark.parametrize("api", ["", "/v1"])
async def test_a_near_server_is_called_directly_and_a_far_one_through_the_proxy(cast, model, socks, api):
    dead = f"127.0.0.1:{free_port()}"
    os.environ.update(HTTP_PROXY=f"http://{dead}", ALL_PROXY=f"socks4://{dead}")
    async with opened(cast, url=model.url + api, name="scripted") as near:
        assert (await ask(near)).text
    with pytest.raises(ModelUnavailable, match=r"Cannot reach.*through HTTP_PROXY"):
        async with opened(cast, url=FAR + api, name="scripted"):
            pass
    del os.environ["HTTP_PROXY"]
    with pytest.raises(ModelUnavailable, match="ALL_PROXY names no proxy"):
        async with opened(cast, url=FAR + api, name="scripted"):
            pass
    for proxy in (model.url, f"socks5://{socks}", f"socks://{socks}"):
        os.environ["ALL_PROXY"] = proxy
        async with opened(cast, url=FAR + api, name="scripted") as far:
            assert (await ask(far)).text


@pytest.mark.parametrize("api", ["", "/v1"])
async def test_a_proxy_of_another_kind_than_was_said_is_explained(cast, api):
    async def babble(reader, writer):
        await reader.read(300)
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(babble, "127.0.0.1") as server:
        os.environ["ALL_PROXY"] = f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        with pytest.raises(ModelUnavailable, match="through ALL_PROXY"):
            async with opened(cast, url=FAR + api, name="scripted"):
                pass


def test_an_odd_proxy_does_not_break_the_import_which_leaves_openai_for_later():
    script = "import os, sys, bot.models; print('openai' in sys.modules, os.environ.get('no_proxy'))"
    environment = os.environ | {
        "ALL_PROXY": "socks4://127.0.0.1:1",
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "False None\n"
    )


def test_which_servers_are_near_and_that_no_proxy_is_obeyed():
    near = [
        ":11434",
        "0.0.0.0",
        "http://[::1]:1",
        "localhost:1",
        "http://ollama:1",
        "192.168.1.9",
        "box.local",
    ]
    assert all(map(is_near, near)) and not any(map(is_near, [FAR, "192.0.2.1", "localhost.invalid"]))
    os.environ["HTTP_PROXY"] = "127.0.0.1:1"
    assert by_way_of(FAR)
    os.environ["NO_PROXY"] = ".invalid"
    assert not by_way_of(FAR)


async def test_openrouter_is_told_to_use_no_provider_that_keeps_the_talk():
    backend = OpenAIBackend("https://openrouter.ai/api/v1", "KEY", ModelSettings())  # Nothing is sent.
    body = Dialect().body(backend._wanted("any", [], TURN), {"provider": {"sort": "price"}})
    await backend.close()
    assert body["provider"] == {"data_collection": "deny", "sort": "price"}
    assert body["reasoning"] == {"effort": "none"} and "reasoning_effort" not in body
