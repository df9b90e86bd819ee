import json
import random
from pathlib import Path

import pytest

from bot.config import Config
from bot.experiments.design import DesignFile
from bot.experiments.runner import run_experiment
from tests.fakes.model_server import CLAIMS, NOUNS

DESIGN = """\
question: Do traits make turns longer?
measure: words
also: [novelty]
pairs: 2
turns: 3
provocations: ["Can a river own itself?", "What is a fair price?"]
conditions:
  plain: {cast.personality: false}
  traits:
"""


@pytest.fixture
def design():
    """Writes the design above, with each (old, new) replaced and `more` added, and reads it."""

    def write(*changes, more="", name="trial"):
        text = DESIGN
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        Path(f"{name}.yaml").write_text(text + more, encoding="utf-8")
        return DesignFile.find(f"{name}.yaml")

    return write


def seeded_reply(body):
    """Like a real model, it gives the same reply to the same request. There are few, so few are embedded."""
    request = json.dumps([body["model"], body["messages"], body["options"]])
    a, b, c, d, e, f = random.Random(random.Random(request).randrange(20)).sample(NOUNS, 6)
    return f"The {a} needs a {b} and a {c}. Is a {d} like a {e} or a {f}?"


def seeded_points(body):
    return "\n".join(
        f"- {each}" for each in random.Random(json.dumps(body["messages"])).sample(CLAIMS[:8], 3)
    )


@pytest.fixture
def run(model, embedder, monkeypatch):
    """Runs an experiment on the scripted server, and returns its report."""
    model.responder = seeded_reply
    model.framing |= dict.fromkeys(("reasons", "options", "lens", "objection", "drawback"), seeded_points)
    # Drawing would be most of the time. test_report.py looks at the charts.
    monkeypatch.setattr("bot.experiments.report.draw_charts", lambda report: [])

    async def run(file, out="out", **sections):
        served = {"url": model.url, "name": "scripted", "retry_seconds": 0} | sections.pop("model", {})
        config = Config.model_validate({"model": served, "embedding": {"sides": None}} | sections)
        return (await run_experiment(file, config, out and Path(out), embedder))[1]

    return run
