"""Lines in which people settle something. Two logistic models read a line, and then its place in the talk.

`python -m benchmarks.map decisions --fit` writes its weights. It would rather miss one than invent one.
"""

import functools
import json
import re
from itertools import pairwise
from pathlib import Path

import numpy as np

from analysis.digest.quotes import Quote, lines, quote
from analysis.fitted import FOLDER
from analysis.map.quoting import unaddressed
from analysis.series import Floats
from analysis.talk import Talk

WEIGHTS = FOLDER / "decisions.json"
FITTED_FOR = "all-mpnet-base-v2"
LONGEST = 400  # Characters. A longer turn is an argument or a document.
SAME_MATTER = 0.5  # A cosine. Of two such decisions the later one stands.
NEARBY = 40
AROUND = 15  # Turns.
PLACE = (
    "(the line)",
    "(its matter came up)",
    "(its matter goes on)",
    "(assent before)",
    "(length)",
    "(bias)",
)

_ASSENT = re.compile(
    r"(?i)\W*(?:\+1|👍|ok|yes|yep|yeah|aye|agree|great|good|fine|perfect|works|deal|lovely|thank|sold|second|approve|same|love|sure)"
)
_UNSETTLED = re.compile(
    r"(?i)(?:n['’]?t|\bnot|\bnothing\S*)(?: \w+){0,2} (?:decided|agreed|settled|official|final)|"
    r"^\W*(?:if|maybe|what if)\b|\?\W*$"
)


def terms(talk: Talk, row: int) -> set[str]:
    """Its words, and its pairs of words."""
    text = re.sub(r"\d+", "0", talk.turns[row].text.casefold().replace("'", "").replace("’", ""))
    tokens = ["^", *re.findall(r"\w+|[.,:!?]", text), "$"]
    return {*tokens[1:-1], *map(" ".join, pairwise(tokens))}


def may_decide(talk: Talk, row: int) -> bool:
    turn = talk.turns[row]
    is_a_statement = talk.wording.length[row] >= 3 and not _UNSETTLED.search(turn.text[:LONGEST])
    return bool(
        is_a_statement and not turn.persona and talk.wording.english[row] and len(turn.text) <= LONGEST
    )


def place(talk: Talk, row: int) -> list[float]:
    """A decision ends a matter that has come up, often after others have agreed."""
    later = range(row + 1, min(row + AROUND, len(talk.turns)))
    return [
        float(talk.cosines[row, : min(row, AROUND)].max(initial=0)),
        max((float(talk.cosines[each, each - row - 1]) for each in later), default=0),
        min(sum(bool(_ASSENT.match(turn.text)) for turn in talk.turns[max(row - 5, 0) : row]), 3),
        float(np.log(talk.wording.length[row])),
    ]


def odds(talk: Talk, row: int, model: str | None) -> float:
    weights, direction = _weights()
    column = int(Path(model or "").name == FITTED_FOR and len(direction) == talk.vectors.shape[1])
    line = sum(weights[term][column] for term in ("", *terms(talk, row)) if term in weights)
    line += talk.vectors[row] @ direction if column else 0
    return float(np.dot([line, *place(talk, row), 1], [weights[name][column] for name in PLACE]))


def decided(talk: Talk, model: str | None) -> list[Quote]:
    rows = [row for row in range(len(talk.turns)) if may_decide(talk, row) and odds(talk, row, model) > 0]
    standing = [
        row
        for at, row in enumerate(rows)
        if not any(
            talk.vectors[row] @ talk.vectors[later] > SAME_MATTER - 0.2 * (later - row <= 2)
            for later in rows[at + 1 : at + NEARBY]
        )
    ]
    said = ((row, next(iter(lines(talk.turns[row].text)), "")) for row in standing)
    return [quote(talk.turns[row], unaddressed(talk, words), row + 1) for row, words in said if words]


@functools.cache
def _weights() -> tuple[dict[str, list[float]], Floats]:
    """For each term: its weight with words alone, and beside the meaning. The empty term is the bias."""
    return json.loads(WEIGHTS.read_text(encoding="utf-8")), np.load(WEIGHTS.with_suffix(".npy")).astype(
        np.float32
    )
