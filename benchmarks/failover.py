"""Does Circle lose an answer when one of two model servers behind a LiteLLM proxy dies in mid-reply?

    python -m benchmarks.failover --litellm PATH/TO/litellm

Install `litellm[proxy]` in an environment of its own. The servers are two Ollamas with SmolLM2-135M, and the
proxy's config is the one in docs/scaling.md, with their addresses put in.
"""

import argparse
import asyncio
import logging
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import yaml

from analysis.embeddings import Embedder
from tests.support import ollama
from tests.support.harness import Harness

DOCS = Path(__file__).parents[1] / "docs" / "scaling.md"
QUESTIONS = [
    f"@{name} {question}"
    for question in ("why do ferries run late?", "what makes a town kind?", "who should own a well?")
    for name in ("Orin", "Sefi", "Tala", "Nyra")
]
BEFORE = 4  # Answers before the kill.


def proxy_config(urls):
    config = yaml.safe_load(re.search(r"```yaml\n(model_list:.*?)```", DOCS.read_text("utf-8"), re.DOTALL)[1])
    for entry, url in zip(config["model_list"], urls, strict=True):
        entry["litellm_params"] |= {"model": f"openai/{ollama.TEST_MODEL}", "api_base": f"{url}/v1"}
    return yaml.safe_dump(config)


@contextmanager
def proxy(program, urls, folder):
    (folder / "litellm.yaml").write_text(proxy_config(urls))
    port = ollama.free_port()
    os.environ.update(LITELLM_KEY=f"sk-{secrets.token_hex()}", VLLM_KEY="none")
    command = [program, "--config", folder / "litellm.yaml", "--host", "127.0.0.1", "--port", str(port)]
    offline = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    with (folder / "litellm.log").open("w") as log:
        process = subprocess.Popen(command, env=offline, stdout=log, stderr=log, cwd=folder)
    try:
        while process.poll() is None:
            with suppress(httpx.HTTPError):
                httpx.get(f"http://127.0.0.1:{port}/health/liveliness", trust_env=False).raise_for_status()
                break
            time.sleep(0.5)
        else:
            sys.exit((folder / "litellm.log").read_text())
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.terminate()
        process.wait()


def kill_the_busy_server():
    """Of the two that this process started, with its model's process."""
    servers = [each for each in psutil.Process().children() if each.name() == "ollama"]
    families = [[server, *server.children(recursive=True)] for server in servers]

    def work():
        return [sum(each.cpu_times().user for each in family) for family in families]

    before = work()
    time.sleep(0.1)
    gains = [now - then for now, then in zip(work(), before, strict=True)]
    for process in families[gains.index(max(gains))]:
        process.kill()


class Retries(logging.Handler):
    count = 0

    def emit(self, record):
        self.count += "Trying again" in record.getMessage() or "asks us to wait" in record.getMessage()
        print(f"  log: {record.getMessage()}", file=sys.stderr)


async def talk(url, folder):
    logging.getLogger("bot").addHandler(retries := Retries(logging.WARNING))
    async with Harness(folder / "data", url, Embedder("sentence-transformers/all-MiniLM-L6-v2")) as harness:
        model = {"name": "circle", "api_key_env": "LITELLM_KEY", "warm_up": False, "reply_tokens": 60}
        await harness.start(
            model=model, room={"follow_up_turns": 0}, cast={"members": ["Orin", "Sefi", "Tala", "Nyra"]}
        )
        room, killed = await harness.room(), []

        def show(draft):
            if len(room.turns) >= BEFORE and draft and not killed:
                kill_the_busy_server()
                killed.append(len(room.turns))

        @asynccontextmanager
        async def composing(persona):
            yield show

        room.composing = composing
        for question in QUESTIONS:
            started, had = time.monotonic(), len(room.turns)
            await room.say(question)
            said = " | ".join(f"{turn.speaker}: {turn.text}" for turn in room.turns[had:]) or "NO ANSWER"
            print(f"{time.monotonic() - started:5.1f} s  {said[:100]!r}", flush=True)
    asked = [question[1:].split()[0] for question in QUESTIONS]
    print(
        f"{len(room.turns)} answers to {len(asked)} mentions, {len(room.notices)} notices, "
        f"{retries.count} calls tried again. The server was killed during answer {killed[0] + 1}."
    )
    return room.speakers == asked and not room.notices


def main(litellm):
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        urls = [
            stack.enter_context(ollama.serve(folder / f"{n}.log", OLLAMA_FLASH_ATTENTION="0")) for n in "ab"
        ]
        ollama.import_model(urls[0], ollama.TEST_MODEL)
        return asyncio.run(talk(stack.enter_context(proxy(litellm, urls, folder)), folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--litellm", default="litellm")
    sys.exit(not main(parser.parse_args().litellm))
