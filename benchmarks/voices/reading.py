"""Sheets for a reader who does not know which circle wrote what, and the figures from that reader's labels.

The reader gets the folder `sheets` alone, and saves NAME.json beside each NAME.md.
"""

import json
import random

import numpy as np

from benchmarks.voices import measures

PAIRS = """You asked each question below, and two chat rooms talked about it.
Which talk would you rather have had? Answer in JSON: {"0": "X", "1": "Y", ...}."""
ANSWERS = """In each item one speaker asks another a question. Does the reply answer that question?
Repeating a position, or changing the subject, does not. Answer in JSON: {"0": true, "1": false, ...}."""
SIDES = """For each numbered turn, say which answer it argues for on balance: "A", "B", or "-" for neither.
Add "!" if the speaker says that they changed their mind, and why.
Answer in JSON: {"0": ["A", "B!", "-", ...], ...}."""


def share(flags):
    return f"{np.mean(flags):.0%} ({sum(flags)}/{len(flags)})" if len(flags) else "none"


def transcript(dialogue):
    turns = (f"{n}. **{turn['speaker']}:** {turn['text']}" for n, turn in enumerate(dialogue["turns"], 1))
    return "\n".join([f"*{dialogue['provocation']}*\n", *turns])


def report(results, cast, folder):
    sheets, rng = folder / "sheets", random.Random(0)
    sheets.mkdir(exist_ok=True)

    def labels(name, task, items):
        numbered = (f"## {number}\n\n{item}" for number, item in enumerate(items))
        (sheets / f"{name}.md").write_text("\n\n".join([task, *numbered]) + "\n", "utf-8")
        saved = sheets / f"{name}.json"
        return [json.loads(saved.read_text())[str(n)] for n in range(len(items))] if saved.exists() else []

    pairs = [rng.sample(pair, 2) for pair in zip(results["ours"], results["release"], strict=True)]
    chosen = labels("pairs", PAIRS, [f"### X\n{transcript(x)}\n\n### Y\n{transcript(y)}" for x, y in pairs])
    preferred = [
        pair["XY".index(letter)] in results["ours"] for pair, letter in zip(pairs, chosen, strict=False)
    ]
    print(f"Preferred to the release: {share(preferred)}")

    replies = [
        (name, f"**{asking['speaker']}:** {asking['text']}\n\n**{reply['speaker']}:** {reply['text']}")
        for name, dialogues in results.items()
        for each in dialogues
        for asking, names, reply in measures.asks(each, cast)
        if reply["speaker"] in names
    ]
    rng.shuffle(replies)
    answered = list(zip(replies, labels("answers", ANSWERS, [text for _, text in replies]), strict=False))
    for name in results:
        print(f"Replies that answer, {name}: {share([it for (whose, _), it in answered if whose == name])}")

    debates = [each for each in results["ours"] if each["kind"] == "yes or no" or each["answers"]]
    shown = [
        "A: {}\nB: {}\n\n".format(*each["answers"] or ("Yes.", "No.")) + transcript(each) for each in debates
    ]
    read = list(zip(debates, labels("sides", SIDES, shown), strict=False))
    print(f"Two or more on each side: {share([_has_two_sides(*each) for each in read])}")
    print(f"Contradict their view with no reason: {share([flag for each in read for flag in _slips(*each)])}")


def _has_two_sides(dialogue, sides):
    """Each persona counts once, for the side that it argued first."""
    first = {}
    for turn, side in zip(dialogue["turns"], sides, strict=True):
        if side[0] in "AB":
            first.setdefault(turn["speaker"], side[0])
    return all(list(first.values()).count(side) >= 2 for side in "AB")


def _slips(dialogue, sides):
    """For each turn, whether it goes against its speaker's stored view or last word, and does not say why."""
    slips, argued = [], {}
    for turn, side in zip(dialogue["turns"], sides, strict=True):
        held = {argued.get(turn["speaker"]), {0: "A", 1: "B"}.get(turn.get("side"))} - {None}
        slips.append(side in ("A", "B") and bool(held - {side}))
        if side[0] in "AB":
            argued[turn["speaker"]] = side[0]
    return slips
