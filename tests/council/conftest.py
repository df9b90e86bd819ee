import itertools
import re

import pytest

from bot.config import Config
from bot.council import convene_async

TASK = "Should the town build a tram line?"
STEPS = {
    "reflect": "Judge your draft",
    "signal": "Give no answer yourself",
    "integrate": "Give the whole council's answer",
    "observe": "Do not retell",
    "exchange": "Give your whole answer again",
    "answer": "",
}


class Asked:
    """A request, as the model server sees it."""

    def __init__(self, body):
        self.system, self.user = (message["content"] for message in body["messages"])
        self.step = next(step for step, mark in STEPS.items() if mark in self.user)
        self.who = next(iter(re.findall(r"You are (\w+)|Your angle: (\w+)", self.system)), ("", ""))
        self.who = "".join(self.who)
        self.in_council = "council" in self.system


class Voices:
    """Each reply is made of words that no other has, unless `say` has something for its step."""

    def __init__(self, server):
        self._server = server
        self._numbers = itertools.count(1)
        self.say = {}  # By step: a reply, or a function from an Asked to one or None.
        server.responder = self._respond

    def _respond(self, body):
        asked = Asked(body)
        if not asked.in_council:
            return None
        reply = self.say.get(asked.step)
        if (reply := reply(asked) if callable(reply) else reply) is not None:
            return reply
        number = next(self._numbers)
        dissent = "\nDissent: the cost is disputed." if asked.step == "integrate" else ""
        return f"{asked.step}{number} tram{number} line{number}.{dissent}"

    def asked(self, step=None):
        every = [Asked(body) for body in self._server.chats]
        return [each for each in every if each.in_council and step in (None, each.step)]


@pytest.fixture
def voices(model):
    return Voices(model)


@pytest.fixture
def config(model, tmp_path):
    return Config.model_validate(
        {"data_dir": tmp_path / "data", "model": {"url": model.url, "name": "scripted", "retry_seconds": 0}}
    )


@pytest.fixture
def convene(config, embedder, voices):
    """The documented function, with plain members unless a test asks for personas."""

    def run(task=TASK, **options):
        return convene_async(
            task, **{"config": config, "embedder": embedder, "members": "perspectives"} | options
        )

    return run
