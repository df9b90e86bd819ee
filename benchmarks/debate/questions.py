"""What the circle is asked. All of it is model-written, and no prompt was tuned on its questions."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

DOCUMENTS = Path(__file__).parent / "documents"
TUNED_ON, MOTIONS = 21, 5


@dataclass(frozen=True)
class Question:
    name: str
    kind: str
    text: str
    file: str | None = None


OWN = [
    Question(
        "community-0",
        "motion",
        "Should our allotment society split full plots in half as they fall vacant, to shorten the "
        "waiting list?",
    ),
    Question(
        "open-0", "open", "What should the village do with the old bank branch now that the council owns it?"
    ),
    Question(
        "personal-0",
        "personal",
        "I've been offered a team lead job, but I love the hands-on work and the raise is small. "
        "Should I take it?",
    ),
    Question("document-0", "document", "Should the canteen be replaced by vouchers?", "canteen.md"),
    Question(
        "community-1",
        "motion",
        "Should the rowing club spend its bequest on a second-hand eight or on new changing rooms?",
    ),
    Question(
        "open-1",
        "open",
        "How can we get more people under forty to join the committee of our community orchard?",
    ),
    Question(
        "personal-1",
        "personal",
        "My sister borrowed 600 pounds from me last spring and has just booked a holiday without "
        "mentioning it. How do I bring it up?",
    ),
    Question("document-1", "document", "Should we accept the phone mast?", "hall.md"),
    Question("community-2", "motion", "This library should stop charging fines for overdue books."),
    Question(
        "open-2",
        "open",
        "Who should get first pick of the sports hall's evening slots when three clubs want the same night?",
    ),
    Question(
        "personal-2",
        "personal",
        "I moved to a new city at 52 and work from home, so how do I go about making a few real "
        "friends here?",
    ),
    Question(
        "community-3", "motion", "Should the primary school mix up its classes at the start of every year?"
    ),
    Question(
        "open-3",
        "open",
        "What should a new colleague's first week look like on a team spread over four time zones?",
    ),
    Question(
        "community-4",
        "motion",
        "Should our support team's holiday cover be decided by rota or by volunteers who get extra pay?",
    ),
    Question(
        "community-5", "motion", "The town should replace its November fireworks with a lantern parade."
    ),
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
