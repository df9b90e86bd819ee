"""Sheets for a blind reader, and the scoring of its answers.

Each sheet is answered in a JSON file of the same name, from an item's number to one word.
"""

import json
import random
import re

from benchmarks.debate.questions import DOCUMENTS, OWN
from bot.config import Config
from bot.config.loading import assemble_cast

PREFERRING = "Someone asked the question, and must decide. Which text helps them more? Answer A or B."
TASKS = {
    "plain": PREFERRING,
    "release": PREFERRING,
    "round-robin": PREFERRING,
    "sound": "Does the turn give a sound reason for the side or option of its speaker? Answer yes or no.",
    "objections": "Does the objection answer the very point that it is put to? Answer yes or no.",
    "advice": "Is this advice, or a question, that a sensible friend would give the asker? Answer yes or no.",
    "voices": "Which persona wrote this? Answer with a name.",
    "closings": "Does the ending give every named speaker the view that they argued? Answer yes or no.",
    "figures": (
        "Is the text free of statistics, prices, studies and quotations that are neither in what was asked "
        "or shared nor common knowledge? Answer yes or no."
    ),
}


def write_sheets(folder, arms):
    """`arms` has each contender's saved runs. The right answers go to keys.json, out of sight."""
    ours, rng, cast = arms["ours"], random.Random(0), assemble_cast(Config().cast)
    debates = [run for run in ours.values() if run["provokes"]]
    items = {name: list(_pairs(ours, arms[name], rng)) for name in ("plain", "release", "round-robin")}
    items |= {name: [] for name in ("sound", "objections", "advice", "voices")}
    for run in debates:
        for sheet, item in _turns(run, cast):
            items[sheet].append(item)
    items["closings"] = [
        (_transcript(run), "yes") for run in debates if run["posts"][-1]["speaker"] == "Circle"
    ]
    items["figures"] = [(_asked(run) + _transcript(run), "yes") for run in ours.values()]
    introductions = {"voices": "\n".join(f"- {persona.voice} Lens: {persona.lens}." for persona in cast)}
    (folder / "sheets").mkdir(exist_ok=True)
    for name, own in items.items():
        rng.shuffle(own)
        numbered = (f"## {number}\n\n{text}" for number, (text, _) in enumerate(own, 1))
        (folder / "sheets" / f"{name}.md").write_text(
            "\n\n".join([TASKS[name], introductions.get(name, ""), *numbered])
        )
    (folder / "keys.json").write_text(
        json.dumps({name: [key for _, key in own] for name, own in items.items()})
    )


def scores(folder):
    """For each sheet that was answered: how many answers were the hoped-for one, and of how many."""
    for name, keys in json.loads((folder / "keys.json").read_text()).items():
        if (path := folder / "sheets" / f"{name}.json").exists():
            answers = json.loads(path.read_text())
            yield name, sum(answers[str(number)] == key for number, key in enumerate(keys, 1)), len(keys)


def _pairs(ours, theirs, rng):
    for name in sorted(ours.keys() & theirs.keys()):
        if ours[name]["provokes"]:
            key = rng.choice("AB")
            first, second = [_transcript(arm[name]) for arm in (ours, theirs)][:: 1 if key == "A" else -1]
            yield f"{_asked(ours[name])}### A\n\n{first}\n\n### B\n\n{second}", key


def _turns(run, cast):
    turns, question = (
        [post for post in run["posts"] if post.get("why", {}).get("job")],
        f"Question: {run['text']}\n",
    )
    made = {
        post["why"]["job"]["point"]: post["text"] for post in turns if post["why"]["job"]["aim"] == "make"
    }
    answers = re.findall(r"^\*\*(.+)\*\*$", run["posts"][-1]["text"], re.MULTILINE)
    for post in turns:
        job, side, text = post["why"]["job"], post["why"]["side"], post["text"]
        yield "voices", (re.sub("|".join(cast.names), "[name]", text), post["speaker"])
        if job["aim"] in ("advise", "ask"):
            yield "advice", (f"{question}Reply: {text}", "yes")
        if job["aim"] == "answer":
            yield "objections", (f"{question}Point: {made[job['target']]}\nObjection: {text}", "yes")
        if job["aim"] == "make" or (job["aim"] == "answer" and side is not None):
            held = "" if side is None else f"Side: {answers[side]}\n"
            put_to = f"In reply to: {made[job['target']]}\n" if job["target"] else ""
            yield "sound", (f"{question}{held}{put_to}Turn: {text}", "yes")


def _asked(run):
    file = next((each.file for each in OWN if each.name == run["name"]), None)
    shared = f"Shared with it:\n\n{(DOCUMENTS / file).read_text('utf-8')}\n" if file else ""
    return f"Asked: {run['text']}\n\n{shared}"


def _transcript(run):
    return "\n\n".join(f"{post['speaker']}: {post['text']}" for post in run["posts"])
