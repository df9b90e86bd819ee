"""Prints the figures of a dialogue's map.

python -m benchmarks.map PART... [--set tuning] [--arguments FILE] [--irc FILE] [--fit]

The arguments are ArgKP's (Bar-Haim et al., ACL 2020), and the IRC logs are those of Kummerfeld et al. (ACL
2019). Their annotators labelled them, and they are not part of Circle. Motions alternate between the tuning
and the held-out set. The days are model-written and model-labelled.
"""

import argparse
import json
import random
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score

from analysis.digest.story import tell
from analysis.embeddings import Embedder
from analysis.map import decisions as deciding
from analysis.map import threads
from analysis.map.judge import DEFAULT_JUDGE
from analysis.talk import read_talk
from analysis.turns import Turn
from benchmarks.analysis_cache import MPNET, RememberingEmbedder
from benchmarks.basins.corpus import sections

DAYS = Path(__file__).parent / "days"
PERSONAS = ("Elowen", "Orin", "Nyra", "Ilya", "Sefi", "Tala", "Luma")
EMBEDDER = RememberingEmbedder(MPNET)
MEANING = 3  # How freely the embedding may be weighted beside the words.
FALSE_ALARMS = 0.001
IRC_TURNS = 120


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def talk_of(lines):
    turns = [Turn(each["speaker"], each["text"], each["speaker"] in PERSONAS) for each in lines]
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
    right, agreement = [], []
    for motion, made in motions(options).items():
        talk = talk_of(
            [
                {"speaker": "chair", "text": motion},
                *({"speaker": f"p{n}", **each} for n, each in enumerate(made)),
            ]
        )
        drawn = tell(talk.turns, talk.vectors, MPNET, judge=DEFAULT_JUDGE).map
        right += [side == each["side"] for side, each in zip(drawn.sides[1:], made, strict=True)]
        points = drawn.point_of_turns()
        pairs = [
            (each["points"][0], points.get(n, -1))
            for n, each in enumerate(made, 2)
            if len(each["points"]) == 1
        ]
        agreement.append(adjusted_rand_score(*zip(*pairs, strict=True)))
    print(f"Sides: {np.mean(right):.3f} of {len(right)} right, abstaining counted as wrong")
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
    days = rows(DAYS / f"{options.set}.jsonl")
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
    yield from (log["turns"][:IRC_TURNS] for log in logs[:10])
    for made in motions(
        argparse.Namespace(arguments=options.arguments, set=name, size=options.size)
    ).values():
        yield [{"speaker": f"p{number}", **each} for number, each in enumerate(made)]


def fit(options):
    """The threshold is set on days that the weights have not seen, so that few other lines pass it."""
    examples = []
    for heading, texts in sections(DAYS / "lines.txt"):
        talk = talk_of([{"speaker": "someone", "text": text} for text in texts if text])
        examples += [(talk, row, heading == "decided", -1) for row in range(len(talk.turns))]
    for number, day in enumerate(rows(DAYS / "tuning.jsonl")):
        talk, last = talk_of(day["turns"]), {each[-1] for each in day["decisions"]}
        proposals = {row for each in day["decisions"] for row in each} - last
        own = (
            row for row in range(len(talk.turns)) if deciding.may_decide(talk, row) and row not in proposals
        )
        examples += [(talk, row, row in last, number % 4) for row in own]
    for number, lines in enumerate(undecided(options, "tuning")):
        talk = talk_of(lines)
        examples += [
            (talk, row, False, number % 4) for row in range(len(lines)) if deciding.may_decide(talk, row)
        ]
    counter = CountVectorizer(analyzer=list, min_df=3)
    words = counter.fit_transform([deciding.terms(talk, row) for talk, row, _, _ in examples])
    both = sparse.hstack(
        [words, MEANING * np.array([talk.vectors[row] for talk, row, _, _ in examples])]
    ).tocsr()
    labels, folds = (np.array([each[column] for each in examples]) for column in (2, 3))
    days, columns = folds >= 0, []
    places = [deciding.place(talk, row) for talk, row, _, fold in examples if fold >= 0]
    for table in (words, both):
        model, unseen, weight = LogisticRegression(C=0.5, max_iter=1000), np.zeros(len(labels)), 1 + 2 * days
        for fold in range(4):
            model.fit(table[folds != fold], labels[folds != fold], weight[folds != fold])
            unseen[folds == fold] = model.decision_function(table[folds == fold])
        signs = np.column_stack([unseen[days], places])
        scale = np.concatenate([[1], signs[:, 1:].std(axis=0)])
        second = LogisticRegression(C=0.3).fit(signs / scale, labels[days])
        threshold = np.sort(second.decision_function(signs / scale)[~labels[days]])[
            -1 - int(FALSE_ALARMS * days.sum())
        ]
        model.fit(table, labels, weight)
        of_place = [*second.coef_[0] / scale, second.intercept_[0] - threshold]
        columns.append([*of_place, model.intercept_[0], *model.coef_[0][: words.shape[1]]])
    np.save(
        deciding.WEIGHTS.with_suffix(".npy"), (MEANING * model.coef_[0][words.shape[1] :]).astype(np.float16)
    )
    weights = zip(
        [*deciding.PLACE, "", *counter.get_feature_names_out()], np.round(columns, 2).T.tolist(), strict=True
    )
    kept = {term: pair for term, pair in weights if max(map(abs, pair)) >= 0.03 or term in deciding.PLACE}
    deciding.WEIGHTS.write_text(
        json.dumps(kept, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8"
    )


def decisions(options):
    if options.fit:
        fit(options)
    planted = reported = invented = 0
    for day in rows(DAYS / f"{options.set}.jsonl"):
        found = {each.turn - 1 for each in deciding.decided(talk_of(day["turns"]), MPNET)}
        planted += len(day["decisions"])
        reported += sum(not found.isdisjoint(each) for each in day["decisions"])
        for row in found.difference(*day["decisions"]):
            invented += 1
            print("    not a decision:", day["turns"][row]["text"])
    print(f"Decisions: {reported} of {planted} reported, and {invented} other lines")
    if options.irc and options.arguments:
        talks = [talk_of(lines) for lines in undecided(options, options.set)]
        found, lines = (
            [each.text for talk in talks for each in deciding.decided(talk, MPNET)],
            sum(len(t.turns) for t in talks),
        )
        print(f"In {lines:,} lines of help chat and arguments, {len(found)} are called decisions:", found)


def cost(options):
    """One debate, in which every turn is an argument. Nothing is cached."""
    motion = next(iter(motions(options)))
    texts = [motion, *(each["text"] for each in rows(options.arguments) if each["motion"] == motion)]
    embedder = Embedder(MPNET)
    embedder.load()
    DEFAULT_JUDGE.support([motion], motion)
    started = time.process_time()
    vectors = embedder.embed(texts)
    each = (time.process_time() - started) / len(texts)
    for count in (1000, 10_000):
        picked = np.arange(count) % len(texts)
        started = time.process_time()
        tell(
            [Turn(f"p{n % 20}", texts[row]) for n, row in enumerate(picked)],
            vectors[picked],
            MPNET,
            judge=DEFAULT_JUDGE,
        )
        print(
            f"{count:,} turns: {(time.process_time() - started) / (each * count):.2f} times their embedding"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (debates, questions, decisions, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--set", default="held_out", choices=("tuning", "held_out"))
    parser.add_argument("--arguments", type=Path)
    parser.add_argument("--size", type=int, default=50, help="Arguments in a debate.")
    parser.add_argument("--irc", type=Path)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
