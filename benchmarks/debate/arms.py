"""Runs each contender on one model server. What is saved already is not run again."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import httpx

from benchmarks.debate.questions import DOCUMENTS
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.debate.sorting import need_of, sort
from bot.models import Asker, Models

ROOT = Path(__file__).parents[2]
PLAIN_TASKS = {
    "motion": "Give the strongest arguments for and against, briefly.",
    "document": "Give the strongest arguments for and against, briefly.",
    "open": "Give the best options and the strongest arguments for and against each, briefly.",
    "personal": "Give your best advice, briefly.",
}


def settings(url, **sections):
    model = {"backend": "openai", "url": url, "name": "model", "deadline_seconds": 1800}
    return {"model": model, "forces": {"seed": 0} | sections.pop("forces", {}), **sections}


def debates(questions):
    return [
        {
            "name": each.name,
            "text": each.text,
            "provokes": True,
            "file": each.file and str(DOCUMENTS / each.file),
        }
        for each in questions
    ]


def mentions(name, texts):
    personas = [each.name for each in assemble_cast(Config().cast)]
    return [
        {"name": f"{name}-{number}", "text": f"@{personas[number % len(personas)]} {text}", "provokes": False}
        for number, text in enumerate(texts)
    ]


def circle(source, folder, config, jobs):
    """`source` is a checkout: this one, or a release's."""
    folder.mkdir(parents=True, exist_ok=True)
    if due := [job for job in jobs if not (folder / f"{job['name']}.json").exists()]:
        # PyTorch's idle threads would spin, and take the processor from the server.
        own = {"PYTHONPATH": str(source), "PYTHONSAFEPATH": "1", "OMP_WAIT_POLICY": "PASSIVE"}
        script = Path(__file__).with_name("holding.py")
        arguments = [sys.executable, script, folder.resolve(), json.dumps(config), json.dumps(due)]
        subprocess.run(arguments, cwd=source, env=os.environ | own, check=True)


def plain(url, folder, questions):
    folder.mkdir(parents=True, exist_ok=True)
    for each in questions:
        if not (path := folder / f"{each.name}.json").exists():
            document = f"{(DOCUMENTS / each.file).read_text('utf-8')}\n\n" if each.file else ""
            chat = [
                {"role": "system", "content": "You are a helpful assistant."},
                {"role": "user", "content": f"{document}{each.text}\n{PLAIN_TASKS[each.kind]}"},
            ]
            body, started = (
                {"messages": chat, "temperature": 0.3, "seed": 0, "max_tokens": 800},
                time.perf_counter(),
            )
            reply = httpx.post(f"{url}/chat/completions", json=body, timeout=600, trust_env=False).json()
            post = {"speaker": "Assistant", "text": reply["choices"][0]["message"]["content"]}
            posts = [post | {"seconds": time.perf_counter() - started}]
            path.write_text(json.dumps({"name": each.name, "text": each.text, "posts": posts}, indent=1))


async def kinds(url, labelled):
    """Each, with the kind that it is taken for when it provokes a debate."""
    config = Config.model_validate(settings(url))
    async with Models.open(config.model, assemble_cast(config.cast)) as models:
        await models.prepare()
        asker, found = Asker(models.main), []
        for each in labelled:
            need = await need_of(each["text"], asker, provoked=True)
            found.append(each | {"found": (await sort(each["text"], need, asker)).kind})
        return found


def saved(folder):
    return {path.stem: json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))}
