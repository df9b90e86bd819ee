"""Reads the labelled dialogues. A text file holds one setting, written once for each basin."""

import json
from dataclasses import dataclass
from pathlib import Path

from analysis.basins.names import ORDINARY
from analysis.turns import Turn

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Example:
    basin: str
    turns: list[Turn]
    setting: str  # Dialogues of one setting share a topic, so validation must keep them together.


def sections(path):
    """The lines under each '# heading'."""
    parts = (part.splitlines() for part in f"\n{path.read_text(encoding='utf-8')}".split("\n# ")[1:])
    return [(heading, lines) for heading, *lines in parts]


def read(path):
    if path.is_dir():
        return [
            Example(basin, [Turn(*line.split(": ", 1)) for line in lines], file.stem)
            for file in sorted(path.glob("*.txt"))
            for basin, lines in sections(file)
        ]
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Example(r["basin"], [Turn(t["speaker"], t["text"]) for t in r["turns"]], path.stem) for r in rows]


def tuning():
    return read(FOLDER / "tuning") + read(FOLDER / "examples.jsonl")


def held_out():
    return read(FOLDER / "held_out")


def everyday(part):
    """Ordinary talk and barren quarrels, beside the fruitful disputes that they must be told from."""
    return read(FOLDER / "everyday" / part)


def irc(path, split, turns=40):
    """The start of each help-chat log. Nobody labelled them; help chat is taken to be ordinary."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines()) if path else []
    return [
        Example(ORDINARY, [Turn(t["speaker"], t["text"]) for t in row["turns"][:turns]], f"irc-{number}")
        for number, row in enumerate(rows)
        if row["split"] == split
    ]


def disputes(path):
    """Those real disputes that a model labelled, by their ids."""
    basins = {name: basin for basin, names in sections(FOLDER / "disputes.txt") for name in names[0].split()}
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines()) if path else []
    return [
        Example(basins[row["id"]], [Turn(t["speaker"], t["text"]) for t in row["turns"]], row["id"])
        for row in rows
        if row.get("id") in basins
    ]


def stances():
    """Replies that agree, and replies that disagree."""
    found = dict(sections(FOLDER / "stances.txt"))
    return found["agree"], found["disagree"]
