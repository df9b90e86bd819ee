"""Prints the figures of a dialogue's map.

python -m benchmarks.map PART... [--set tuning] [--arguments FILE] [--irc FILE]

The arguments are ArgKP's (Bar-Haim et al., ACL 2020), and the IRC logs are those of Kummerfeld et al. (ACL
2019). Their annotators labelled them, and they are not part of Circle. Motions alternate between the tuning
and the held-out set. The days are model-written and model-labelled.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

from analysis.digest.story import tell
from analysis.map import threads
from analysis.map.decisions import decided
from analysis.map.judge import DEFAULT_JUDGE
from analysis.talk import read_talk
from analysis.turns import Turn
from benchmarks.analysis_cache import MPNET, RememberingEmbedder

DAYS = Path(__file__).parent / "days"
PERSONAS = ("Elowen", "Orin", "Nyra", "Ilya", "Sefi", "Tala", "Luma")
EMBEDDER = RememberingEmbedder(MPNET)
IRC_TURNS = 120


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def turns_of(lines):
    return [Turn(each["speaker"], each["text"], each["speaker"] in PERSONAS) for each in lines]


def talk_of(lines):
    turns = turns_of(lines)
    return read_talk(turns, EMBEDDER.embed([turn.text for turn in turns]))


def motions(options):
    found = defaultdict(list)
    for row in rows(options.arguments):
        found[row["motion"]].append(row)
    return {
        each: random.Random(0).sample(found[each], min(options.size, len(found[each])))
        for each in sorted(found)[options.set != "tuning" :: 2]
    }


def debates(options):
    right, given, agreement = [], [], []
    for motion, made in motions(options).items():
        talk = talk_of(
            [
                {"speaker": "chair", "text": motion},
                *({"speaker": f"p{n}", **each} for n, each in enumerate(made)),
            ]
        )
        drawn = tell(talk.turns, talk.vectors, MPNET, judge=DEFAULT_JUDGE).map
        right += [side == each["side"] for side, each in zip(drawn.sides[1:], made, strict=True)]
        given += map(bool, drawn.sides[1:])
        points = drawn.point_of_turns()
        pairs = [
            (each["points"][0], points.get(n, -1))
            for n, each in enumerate(made, 2)
            if len(each["points"]) == 1
        ]
        agreement.append(adjusted_rand_score(*zip(*pairs, strict=True)))
    print(f"Sides: {np.mean(right):.3f} of {len(right)} right, abstaining counted as wrong")
    print(f"Sides: {np.mean(given):.3f} are given one, and {sum(right) / sum(given):.3f} of those are right")
    print(f"Points: adjusted Rand index {np.mean(agreement):.3f}, over arguments with one key point")


def questions(options):
    called = Counter()
    for log in rows(options.irc) if options.irc else ():
        turns = log["turns"][:IRC_TURNS]
        if (log["split"] == "dev") == (options.set == "tuning") or called["logs"] == 10:
            continue
        called["logs"] += 1
        answered = {
            p
            for t in turns
            for p in t["parents"]
            if 0 <= p < len(turns) and turns[p]["speaker"] != t["speaker"]
        }
        called.update(each.turn - 1 not in answered for each in threads.unanswered(talk_of(turns), 2))
    print(f"IRC: nobody replied to {called[True]} of {called[True] + called[False]} questions called open")
    days = [day for day in rows(DAYS / f"{options.set}.jsonl") if "open" in day]
    found = [
        each.turn - 1 in day["open"] for day in days for each in threads.unanswered(talk_of(day["turns"]), 2)
    ]
    print(
        f"Days: {sum(found)} of {len(found)} called open are, of "
        f"{sum(len(day['open']) for day in days)} planted"
    )


def undecided(options, name):
    """Help chat and lists of arguments, in which no group settles anything."""
    logs = [log for log in rows(options.irc) if (log["split"] == "dev") != (name == "tuning")]
    yield from (log["turns"] for log in logs)
    for made in motions(argparse.Namespace(**vars(options) | {"set": name})).values():
        yield [{"speaker": f"p{number}", **each} for number, each in enumerate(made)]


def decisions(options):
    """A day's `outright` lists the lines that say in so many words that the group has decided."""
    shown = right = outright = found_outright = 0
    for day in rows(DAYS / ("tuning.jsonl" if options.set == "tuning" else "decided.jsonl")):
        found = {each.words.turn - 1 for each in decided(turns_of(day["turns"]))}
        planted, stated = {row for each in day["decisions"] for row in each}, set(day.get("outright", ()))
        shown, right = shown + len(found), right + len(found & planted)
        outright, found_outright = outright + len(stated), found_outright + len(found & stated)
        for row in (found - planted) | (stated - found):
            print("    not a decision:" if row in found else "    missed:", day["turns"][row]["text"])
    print(
        f"Decided: {right} of {shown} lines are decisions; {found_outright} of {outright} outright ones found"
    )
    if options.irc and options.arguments:
        talks = [turns_of(lines) for lines in undecided(options, options.set)]
        found = [each.words.text for turns in talks for each in decided(turns)]
        print(
            f"In {sum(map(len, talks)):,} lines of help chat and arguments, these are called decisions:",
            found,
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (debates, questions, decisions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--set", default="held_out", choices=("tuning", "held_out"))
    parser.add_argument("--arguments", type=Path)
    parser.add_argument("--size", type=int, default=50, help="Arguments in a debate.")
    parser.add_argument("--irc", type=Path)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
