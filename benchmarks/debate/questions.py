"""What the circle is asked. All of it is model-written, and no prompt was tuned on its questions."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

DOCUMENTS = Path(__file__).parent / "documents"
TUNED_ON, MOTIONS = 26, 5


@dataclass(frozen=True)
class Question:
    name: str
    kind: str
    text: str
    file: str | None = None


OWN = [
    Question("community-0", "motion", "Should our housing co-op allow residents to keep dogs?"),
    Question(
        "open-0", "open", "What should our street do about parents double-parking at school pick-up time?"
    ),
    Question(
        "personal-0",
        "personal",
        "My best friend wants me to put my savings into her new café, and I have doubts about the "
        "plan. Should I do it?",
    ),
    Question("document-0", "document", "Should the club sell the minibus?", "minibus.md"),
    Question(
        "community-1",
        "motion",
        "Should the drama society stage a well-known musical or a new play by one of its members?",
    ),
    Question("open-1", "open", "How can our food bank keep volunteers from leaving after a few weeks?"),
    Question(
        "personal-1",
        "personal",
        "My upstairs neighbour plays drums until midnight and we have never spoken. What should I do?",
    ),
    Question("document-1", "document", "Should we put meters on the washing machines?", "laundry.md"),
    Question("community-2", "motion", "Our company should publish everyone's salary internally."),
    Question("open-2", "open", "What should the parish do with a field that it has been left in a will?"),
    Question(
        "personal-2",
        "personal",
        "I am 45 and bored of accountancy, with a mortgage and two children. Should I retrain as a teacher?",
    ),
    Question("community-3", "motion", "Should our running club charge a membership fee?"),
    Question(
        "open-3",
        "open",
        "How should our open-source project deal with a backlog of unreviewed pull requests?",
    ),
    Question("community-4", "motion", "Should the residents' association meet online or in person?"),
    Question("community-5", "motion", "The school should stop setting homework for children under ten."),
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
    return [each for row, motion in enumerate(motions) for each in (motion, *OWN[3 * row : 3 * row + 3])]
