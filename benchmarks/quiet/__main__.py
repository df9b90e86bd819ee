"""python -m benchmarks.quiet [--fit] [--irc chat_irc.jsonl] [--set tuning]

The scenes are model-written and model-labelled. The IRC file is the #ubuntu corpus of Kummerfeld et al.
(ACL 2019, CC BY 4.0), whose annotators marked who answers whom. Nothing is fitted on it.
"""

import argparse
import json
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.analysis_cache import MPNET, RememberingEmbedder
from bot.conversation.receive import listening
from bot.conversation.receive.listening import Meant
from bot.conversation.receive.people import PeopleWatch
from storage import Message

HERE = Path(__file__).parent
PAIRED, MEANING = 0.4, 5  # How freely the paired signs, and the embedding, may be weighted.
IRC_TURNS = 120
FALSE_ALARMS = 0.025


def scenes(name):
    """Each as (message, what it is for) pairs. A persona's turn is for nothing."""
    for line in (HERE / f"{name}.jsonl").read_text(encoding="utf-8").splitlines():
        time, scene = datetime(2026, 3, 1, tzinfo=UTC), []
        for turn in json.loads(line)["turns"]:
            time += timedelta(seconds=turn["after"])
            scene.append((_message(len(scene), turn, time, "for" not in turn), turn.get("for")))
        yield scene


def irc(path, split):
    """Whoever answered most plays the persona, and a line that names them is addressed."""
    for log in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if log["split"] != split:
            continue
        turns, scene = log["turns"][:IRC_TURNS], []
        parents = [{turns[p]["speaker"] for p in t["parents"] if 0 <= p < n} for n, t in enumerate(turns)]
        helper = Counter(
            t["speaker"] for t, to in zip(turns, parents, strict=True) if to - {t["speaker"]}
        ).most_common(1)[0][0]
        for turn, to in zip(turns, parents, strict=True):
            named = set(re.findall(r"user\d+", turn["text"]))
            label = "persona" if helper in to else "members" if to - {turn["speaker"]} else "other"
            label = None if turn["speaker"] == helper else "addressed" if helper in named else label
            scene.append(
                (_message(len(scene), turn, datetime.fromisoformat(turn["time"]), label is None), label)
            )
        yield scene


def _message(number, turn, time, by_persona):
    kind, author = ("persona", None) if by_persona else ("human", turn["speaker"])
    return Message("room", 1, kind, turn["speaker"], turn["text"], time, author=author, id=number + 1)


def embedded(scene, embedder):
    return dict(zip((m.id for m, _ in scene), embedder.embed([m.text for m, _ in scene]), strict=True))


def fit(embedder):
    rows, embeddings, labels, groups = [], [], [], []
    for number, scene in enumerate(scenes("tuning")):
        vectors, said = embedded(scene, embedder), [message for message, _ in scene]
        for at, (line, label) in enumerate(scene):
            before = said[:at][-listening.LOOK_BACK :]
            if label not in (None, "addressed") and any(turn.kind == "persona" for turn in before):
                rows.append(listening.signs(line, vectors[line.id], before, vectors))
                labels.append(Meant[label.upper()])
                groups.append(number)
                embeddings.append(vectors[line.id])
    signs, labels = np.array([list(row.values()) for row in rows]), np.array(labels)
    table, count = np.column_stack([signs, embeddings]), signs.shape[1]
    freedom = np.array([PAIRED if "," in name else 1 for name in rows[0]]) / np.maximum(
        signs.std(axis=0), 0.05
    )
    centre, scale = table.mean(axis=0), np.concatenate([freedom, np.full(table.shape[1] - count, MEANING)])
    model, table = LogisticRegression(C=0.1, max_iter=1000), (table - centre) * scale
    odds = cross_val_predict(
        model, table, labels, groups=groups, cv=GroupKFold(5), method="decision_function"
    )
    lead = odds[:, 1:].max(axis=1) - odds[:, 0]
    caution = np.quantile(lead[labels == Meant.MEMBERS], 1 - FALSE_ALARMS)
    print(
        f"Cross-validated: {np.mean(lead[labels == Meant.PERSONA] > caution):.0%} of follow-ups are answered."
    )
    weights = model.fit(table, labels).coef_ * scale
    offsets = -weights * centre
    bias = model.intercept_ + offsets[:, :count].sum(axis=1) + [caution, 0, 0]
    directions = np.column_stack([weights[:, count:], offsets[:, count:].sum(axis=1)])
    np.save(listening.DIRECTIONS, directions.astype(np.float16))
    found = {"bias": bias} | dict(zip(rows[0], weights[:, :count].T, strict=True))
    lines = (f"  {json.dumps(name)}: {row.round(3).tolist()}" for name, row in found.items())
    listening.WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def measure(title, talks, embedder):
    """As the intake decides. No line is given the platform's own marks of a reply or a mention."""
    lines, drawn = Counter(), Counter()
    for scene in talks:
        vectors, said, people = embedded(scene, embedder), [message for message, _ in scene], PeopleWatch()
        for at, (line, label) in enumerate(scene):
            if label == "addressed":
                people.turned_to_circle(line.author)
            elif label:
                meant, _ = listening.meant_for(
                    line, vectors[line.id], said[:at], vectors, embedder.name, people, line.time
                )
                if speaks := meant is Meant.PERSONA:
                    people.turned_to_circle(line.author)
                else:
                    asks_all = meant is Meant.ROOM and listening.is_a_question(line.text)
                    in_a_lull = people.wrote(line.author, line.time, 0, to_people=False, asks_all=asks_all)
                    speaks = in_a_lull or (meant is Meant.ROOM and not people.are_talking(line.time))
                    if speaks:
                        people.spoke_unasked()
                lines[label] += 1
                drawn[label] += speaks
    for label in ("members", "persona", "room"):
        if count := lines[label]:
            print(
                f"{title}: of lines for {label}, {drawn[label]} of {count} draw a post "
                f"({drawn[label] / count:.1%})"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--irc", type=Path)
    parser.add_argument("--set", default="held_out", choices=("tuning", "held_out"))
    parser.add_argument("--model", default=MPNET)
    options = parser.parse_args()
    embedder = RememberingEmbedder(options.model)
    if options.fit:
        fit(embedder)
    measure(options.set, scenes(options.set), embedder)
    if options.irc:
        measure("IRC", irc(options.irc, "train" if options.set == "tuning" else "dev"), embedder)
