"""Prints the figures, and writes the transcripts out for reading."""

import json
from collections import Counter

import numpy as np

from benchmarks.voices import measures


def report(cast, results, first_token, folder):
    columns = {name: figures(dialogues, cast) for name, dialogues in results.items() if dialogues}
    print(f"\n{'':44}" + "".join(f"{name:>22}" for name in columns))
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        print(f"{row:44}" + "".join(f"{column.get(row, ''):>22}" for column in columns.values()))

    if results["ours"] and results["unsteered"]:
        pairs = len(results["unsteered"])
        on, off = (stances(results[name][:pairs], folder / "stances.json") for name in ("ours", "unsteered"))
        ratio, low, high = measures.ratio_with_interval(on, off)
        shares = f"{np.mean(on):.0%} against {np.mean(off):.0%}"
        print(f"Disagree, steering on against off: {shares}, {ratio:.1f} times ({low:.1f} to {high:.1f})")
    if results["ours"] and results["autogen"]:
        ratio = seconds_a_turn(results["autogen"]) / seconds_a_turn(results["ours"])
        print(f"Seconds a turn: {ratio:.1f} times faster than AutoGen's SelectorGroupChat")
    if early := first_token.get(20):
        ours, baseline = early["ours"], early["card first"]
        print(f"First token at turn 20: {ours:.2f} s, {baseline / ours:.1f} times faster than card first")
        if late := first_token.get(200):
            print(f"First token at turn 200: {late['ours']:.2f} s, {late['ours'] / ours:.2f} times turn 20's")

    for name, dialogues in results.items():
        lines = [
            line
            for each in dialogues
            for line in (
                f"# {each['provocation']}",
                *(f"**{t['speaker']}:** {t['text']}" for t in each["turns"]),
            )
        ]
        if lines:
            (folder / f"{name}.md").write_text("\n\n".join(lines) + "\n", "utf-8")
    print(f"The transcripts are in {folder}. Read them too.")


def seconds_a_turn(dialogues):
    return sum(each["seconds"] for each in dialogues) / sum(len(each["turns"]) for each in dialogues)


def stances(dialogues, cache):
    known = json.loads(cache.read_text("utf-8")) if cache.exists() else {}
    texts = [turn["text"] for each in dialogues for turn in each["turns"][1:]]
    known |= {text: measures.disagrees(text) for text in texts if text not in known}
    cache.write_text(json.dumps(known), "utf-8")
    return [known[text] for text in texts]


def figures(dialogues, cast):
    rows = measures.each_turn(dialogues)
    turns = [turn for turn, _, _ in rows]
    faults = Counter(measures.hard_fault(turn, earlier, cast) for turn, earlier, _ in rows)
    right = measures.recognised(turns, cast)
    third = np.array([3 * len(earlier) // len(each["turns"]) for _, earlier, each in rows])
    replies = [(turn, earlier, each["provocation"]) for turn, earlier, each in rows if earlier]
    # The same test against the turns half the run away shows how often it passes by chance.
    distant = replies[len(replies) // 2 :] + replies[: len(replies) // 2]
    by_chance = [
        measures.takes_up(own[0], other[1], own[2], by_name=False)
        for own, other in zip(replies, distant, strict=True)
    ]
    unaided = [turn | {"text": measures.own_words(turn, cast)} for turn in turns]
    anchors = [turn["text"] for turn in turns if cast[turn["speaker"]].anchor]
    found = {
        "Turns": len(turns),
        "Words a turn": f"{np.mean([len(turn['text'].split()) for turn in turns]):.0f}",
        "Hard faults posted": len(turns) - faults.pop(None, 0),
        **{f"  {fault}": count for fault, count in faults.items()},
        "Share a run of 8 words": _share(measures.shares_a_run(turn, earlier) for turn, earlier, _ in rows),
        "Speaker recognised": _share(right),
        "  first third, last third": f"{_share(right[third == 0])}, {_share(right[third == 2])}",
        "  without the first words given": _share(measures.recognised(unaided, cast)),
        "Take up an earlier turn": _share(measures.takes_up(*reply) for reply in replies),
        "  by words alone, not by name": _share(
            measures.takes_up(*reply, by_name=False) for reply in replies
        ),
        "  the same by chance": _share(by_chance),
        "Ask a question": _share("?" in turn["text"] for turn in turns),
        "Open like another turn": _share(measures.repeats_an_opening(turn, each) for turn, _, each in rows),
        "Luma's reading grade": f"{measures.reading_grade(anchors):.1f}" if anchors else "",
        "Seconds a turn": f"{seconds_a_turn(dialogues):.1f}",
    }
    if "calls" in dialogues[0]:
        total = {
            key: sum(each[key] for each in dialogues)
            for key in ("seconds", "model_seconds", "calls", "new_characters")
        }
        found |= {
            "Model calls a turn": f"{total['calls'] / len(turns):.2f}",
            "New characters read a turn": f"{total['new_characters'] / len(turns):.0f}",
            "Our own time, beside the model's": f"{total['seconds'] / total['model_seconds'] - 1:.1%}",
        }
    return found


def _share(flags):
    return f"{np.mean(list(flags)):.1%}"
