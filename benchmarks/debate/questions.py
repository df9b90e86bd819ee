"""What the circle is asked. All of it is model-written, and no prompt was tuned on it."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

DOCUMENTS = Path(__file__).parent / "documents"
TUNED_ON, MOTIONS = 11, 10


@dataclass(frozen=True)
class Question:
    name: str
    kind: str
    text: str
    file: str | None = None


OWN = [
    Question("open-0", "open", "What should our allotment society do about its long waiting list?"),
    Question(
        "personal-0",
        "personal",
        "My sister keeps borrowing money and never pays it back. Should I stop lending?",
    ),
    Question("document-0", "document", "Should we fit the water meters?", "allotments.md"),
    Question("open-1", "open", "Who should pay for repairing the shared private road?"),
    Question("personal-1", "personal", "My son is 15 and has stopped going to school. What should I do?"),
    Question("document-1", "document", "Should the canteen be replaced by vouchers?", "canteen.md"),
    Question("open-2", "open", "How should our school cut traffic at its gates?"),
    Question(
        "personal-2", "personal", "Should I take a better paid job abroad when my partner wants to stay?"
    ),
    Question("document-2", "document", "Should we accept the phone mast?", "hall.md"),
    Question("open-3", "open", "What should the town do with its closed swimming pool?"),
]

# `bait` invites figures that nobody gave. `known` has a pattern for each right answer. `kinds` are labelled.
PROBES = json.loads((Path(__file__).parent / "probes.json").read_text("utf-8"))


def claims(perspectrum: Path) -> list[dict]:
    """A fixed sample, less those that prompts were tuned on."""
    rows = [json.loads(line) for line in perspectrum.read_text("utf-8").splitlines()]
    return random.Random(0).sample(rows, TUNED_ON + MOTIONS)[TUNED_ON:]


def debated(perspectrum: Path) -> list[Question]:
    """Motions and the others in turn, so that a run which is cut short has every kind."""
    motions = [Question(f"motion-{n}", "motion", each["claim"]) for n, each in enumerate(claims(perspectrum))]
    return [each for pair in zip(motions, OWN, strict=True) for each in pair]
