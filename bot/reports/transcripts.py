"""The analysis of transcripts that are in files and not in the store."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from analysis.digest.contents import Digest
from analysis.digest.story import tell
from analysis.digest.tally import tally
from analysis.embeddings import Embedder, Vectors
from analysis.map.judge import DEFAULT_JUDGE, Judge
from analysis.turns import Injection, Turn
from personas import Cast
from storage.importing import Line
from storage.importing.lines import storable
from storage.progress import progress

BATCH = 64


class TranscriptAnalyst:
    def __init__(self, cast: Cast, embedder: Embedder, judge: Judge | None = DEFAULT_JUDGE) -> None:
        self._judge = judge
        self._cast = cast
        self._embedder = embedder
        self._vectors: dict[str, Vectors] = {}  # A text is embedded once, in however many files it stands.

    def analyze(self, file: Path, lines: Sequence[Line]) -> tuple[Digest, dict[str, Any]]:
        """The file as one dialogue: its digest, and its JSON. A quotation's `source` is its line."""
        turns: list[Turn] = []
        notes: list[Injection] = []
        for line in lines:
            if line.is_turn:
                persona = line.kind == "persona" or (
                    not line.kind and self._cast.find(line.speaker) is not None
                )
                turns.append(Turn(line.speaker, line.text, persona, line.link, line.number))
            elif line.kind == "injection":
                notes.append(Injection(line.text, len(turns), line.link, line.number))
        injections = list(zip(notes, self._embed([note.text for note in notes]), strict=True))
        story = tell(
            turns,
            self._embed([turn.text for turn in turns]),
            self._embedder.name,
            injections=injections,
            judge=self._judge,
        )
        totals = tally([(story.turns, story.analysis.to_json(windows=False))])
        digest = Digest(
            storable(file.name), [story], totals, {persona.name: persona.colour for persona in self._cast}
        )
        points, each = (
            story.map.point_of_turns(),
            zip(turns, story.analysis.stances, story.map.sides, strict=True),
        )
        by_turn = [
            {"speaker": turn.speaker, "stance": stance, "side": side, "point": points.get(number)}
            for number, (turn, stance, side) in enumerate(each, 1)
        ]
        return digest, {"file": str(file)} | story.to_json() | {"turns": by_turn}

    def _embed(self, texts: Sequence[str]) -> Vectors:
        # Like lengths pad least.
        missing = sorted((text for text in dict.fromkeys(texts) if text not in self._vectors), key=len)
        with progress("Embedding turns", len(missing)) as advance:
            for start in range(0, len(missing), BATCH):
                batch = missing[start : start + BATCH]
                self._vectors |= zip(batch, self._embedder.embed(batch), strict=True)
                advance(len(batch))
        return np.array([self._vectors[text] for text in texts])
