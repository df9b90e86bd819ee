"""Measures set-up, and the time from a mention to its visible reply against a bare nio echo bot.

python -m benchmarks.matrix [--rounds N] [--embedding MODEL]

Set-up runs on Synapse's default limits and password hashing. For the replies the limits are lifted, and
both bots run as processes of their own, each in its room, asked in turn by the same person.
"""

import argparse
import asyncio
import json
import logging
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import nio

from analysis.embeddings import Embedder
from bot.config import Config
from bot.rooms.matrix.saved import Folder
from tests.fakes.model_server import FakeModelServer
from tests.forces.measures import QUESTIONS, read_questions
from tests.rooms.matrix.member import Member
from tests.support.synapse import NO_RATE_LIMITS, Synapse

ENCRYPTION = {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}
SET_UPS = 5
WARM_UP_ROUNDS = 3
REST_SECONDS = 0.5  # So that what one bot does after its reply is not charged to the other.


def circle(folder, *arguments):
    return [sys.executable, "-m", "bot", "--config", folder / "config.yaml", "--data-dir", folder, *arguments]


def set_up(synapse, folder, user, encrypted, settings):
    """Returns the seconds that the command took."""
    folder.mkdir()
    (folder / "config.yaml").write_text(json.dumps(settings))
    command = circle(folder, "setup", "matrix", "--homeserver", synapse.url, "--invite", user)
    began = time.perf_counter()
    subprocess.run(
        command + ["--encrypted"] * encrypted,
        env=os.environ | {"MATRIX_SHARED_SECRET": synapse.secret},
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - began


def first_set_up():
    with tempfile.TemporaryDirectory() as scratch, Synapse(Path(scratch)) as synapse:
        return set_up(synapse, Path(scratch) / "data", synapse.register("admin")["user_id"], True, {})


@contextmanager
def running(command, **environment):
    with subprocess.Popen(command, env=os.environ | environment, stdin=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


async def replies(synapse, folder, encrypted, rounds, embedding):
    """Seconds for each reply: Circle's, then the echo bot's."""
    person = Member(synapse, synapse.register(f"person-{folder.name}"))
    echo = synapse.register(f"echo-{folder.name}")
    await person.client.keys_upload()
    async with FakeModelServer() as model:
        settings = {
            "model": {"url": model.url, "name": "scripted"},
            "room": {"follow_up_turns": 0},
            "embedding": {"model": embedding},
        }
        set_up(synapse, folder, person.id, encrypted, settings)
        wanted = {"invite": [echo["user_id"]], "initial_state": [ENCRYPTION] * encrypted}
        rooms = [Folder(folder).read().room, person.call("POST", "createRoom", body=wanted)["room_id"]]
        person.call("POST", "rooms", rooms[0], "join", body={})
        synapse.call("POST", f"/_matrix/client/v3/rooms/{rooms[1]}/join", {}, echo["access_token"])
        baseline = ["-m", "benchmarks.matrix_echo", synapse.url, echo["user_id"], echo["device_id"], folder]
        with (
            running([sys.executable, *baseline], ECHO_TOKEN=echo["access_token"]),
            running(circle(folder, "run")),
        ):
            return await ask_in_turn(person, rooms, rounds)


async def ask_in_turn(person, rooms, rounds):
    seen, greeted = asyncio.Queue(), asyncio.Event()

    def note(room, event):
        if event.sender != person.id:
            seen.put_nowait((room.room_id, time.perf_counter()))

    person.client.add_event_callback(note, nio.RoomMessageText)
    person.client.add_event_callback(lambda *_: greeted.set(), nio.RoomMessageNotice)
    syncing = asyncio.create_task(person.client.sync_forever(30_000))
    seconds = {room: [] for room in rooms}
    try:
        await asyncio.wait_for(greeted.wait(), 300)
        for question in questions(WARM_UP_ROUNDS + rounds):
            for room in rooms:
                await asyncio.sleep(REST_SECONDS)
                began, content = time.perf_counter(), {"msgtype": "m.text", "body": f"@Luma {question}"}
                await person.client.room_send(room, "m.room.message", content, ignore_unverified_devices=True)
                answered_in, at = await asyncio.wait_for(seen.get(), 120)
                assert answered_in == room
                seconds[room].append(at - began)
    finally:
        syncing.cancel()
        await person.client.close()
    return [seconds[room][WARM_UP_ROUNDS:] for room in rooms]


def questions(count):
    return [question for _, question in read_questions(QUESTIONS / "tuning.tsv")[:count]]


def embedding_seconds(name, rounds):
    embedder, seconds = Embedder(name), []
    for question in questions(WARM_UP_ROUNDS + rounds):
        began = time.perf_counter()
        embedder.embed([question])
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--embedding", default=Config().embedding.model)
    options = parser.parse_args()
    logging.getLogger("nio").setLevel(logging.ERROR)
    seconds = [first_set_up() for _ in range(SET_UPS)]
    print(
        f"Set-up of eight accounts and an encrypted room, {SET_UPS} times: "
        f"median {statistics.median(seconds):.1f} s, slowest {max(seconds):.1f} s"
    )
    for encrypted in (False, True):
        with tempfile.TemporaryDirectory() as scratch, Synapse(Path(scratch), **NO_RATE_LIMITS) as synapse:
            measured = asyncio.run(
                replies(synapse, Path(scratch) / "data", encrypted, options.rounds, options.embedding)
            )
        ours, echo = map(statistics.median, measured)
        print(
            f"{'Encrypted' if encrypted else 'Plain'} room, median of {options.rounds}: "
            f"Circle {1000 * ours:.0f} ms, echo bot {1000 * echo:.0f} ms, ratio {ours / echo:.2f}"
        )
    print(
        f"One embedding, which each reply waits for: {1000 * embedding_seconds(options.embedding, 20):.0f} ms"
    )


if __name__ == "__main__":
    main()
