"""One condition of one pair: what goes in, and what comes out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from analysis.embeddings import Embedder
from bot.config import Config
from bot.experiments.design import Design

TAPE = "tape.jsonl"


@dataclass(frozen=True)
class Run:
    design: Design
    config: Config  # The condition's, with the pair's seed.
    provocation: str
    folder: Path
    embedder: Embedder
    advance: Callable[[float, bool], None]  # The share that is done, and whether a model has had to work.

    @property
    def tape(self) -> Path:
        return self.folder / TAPE

    @property
    def steps(self) -> int:
        return self.design.turns * (2 if self.design.kind == "twins" else 1)


@dataclass(frozen=True)
class Outcome:
    values: dict[str, float | None]
    label: str | None = None  # The dialogue's basin, or the council's phase.
    problem: str | None = None  # Why it has no values.
    transcripts: list[list[dict[str, str]]] = field(default_factory=list)  # The second is the twin's.
    distances: list[float] = field(default_factory=list)  # From the twin, turn by turn.
