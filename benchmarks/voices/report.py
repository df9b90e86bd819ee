"""Prints the figures, and writes the transcripts out for reading."""

from collections import Counter

import numpy as np

from benchmarks.voices import measures, reading
from bot.config import Config
from bot.config.loading import assemble_cast


def report(results, first_token, folder):
    cast = assemble_cast(Config().cast)
    columns = {name: figures(dialogues, cast) for name, dialogues in results.items()}
    print(f"\n{'':44}" + "".join(f"{name:>22}" for name in columns))
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        print(f"{row:44}" + "".join(f"{column.get(row, ''):>22}" for column in columns.values()))
    if first_token:
        ours, baseline = first_token["ours"], first_token["card first"]
        print(f"First token at turn 20: {ours:.2f} s, {baseline / ours:.1f} times faster than card first")
    for name, dialogues in results.items():
        (folder / f"{name}.md").write_text("\n\n".join(map(reading.transcript, dialogues)) + "\n", "utf-8")
    if len(results) == 2:
        reading.report(results, cast, folder)
    print(f"The transcripts are in {folder}. Read them too.")


def figures(dialogues, cast):
    rows = measures.each_turn(dialogues)
    turns = [turn for turn, _, _ in rows]
    faults = Counter(measures.hard_fault(turn, earlier, cast) for turn, earlier, _ in rows)
    on_question, new = np.hstack([measures.on_question_and_new(each) for each in dialogues])
    late = np.array([3 * len(earlier) >= 2 * len(each["turns"]) for _, earlier, each in rows])
    unaided = [turn | {"text": measures.own_words(turn, cast)} for turn in turns]
    asked = [reply["speaker"] in names for each in dialogues for _, names, reply in measures.asks(each, cast)]
    anchors = [turn["text"] for turn in turns if cast[turn["speaker"]].anchor]
    return {
        "Turns": len(turns),
        "Words a turn": f"{np.mean([len(turn['text'].split()) for turn in turns]):.0f}",
        "On the question and new": reading.share(on_question & new),
        "  in the last third": reading.share((on_question & new)[late]),
        "  on the question": reading.share(on_question),
        "  new": reading.share(new),
        "Speaker recognised, from its own words": reading.share(measures.recognised(unaided, cast)),
        "Asked by name, and speaks next": reading.share(asked),
        "Hard faults posted": len(turns) - faults.pop(None, 0),
        **{f"  {fault}": count for fault, count in faults.items()},
        "Share a run of 8 words": reading.share(
            [measures.shares_a_run(t, earlier) for t, earlier, _ in rows]
        ),
        "Luma's reading grade": f"{measures.reading_grade(anchors):.1f}" if anchors else "",
        "Seconds a turn": f"{sum(each['seconds'] for each in dialogues) / len(turns):.1f}",
        "Seconds to the first turn": f"{np.mean([each['first_turn_seconds'] for each in dialogues]):.1f}",
        "Model calls a turn": f"{sum(each['calls'] for each in dialogues) / len(turns):.2f}",
        "New characters read a turn": f"{sum(each['new_characters'] for each in dialogues) / len(turns):.0f}",
    }
