"""How a member's argument enters the ledger: it backs a point that was made, or becomes one. No I/O."""

from analysis.digest.quotes import shorten
from analysis.members.lines import Meaning
from bot.debate.ledger import Ledger, Point
from bot.debate.subject import Subject, apart_from
from bot.text.addressing import without_call
from storage import Message, Note
from storage.redaction import redact
from storage.text.markup import openly_meant

SAME_POINT = 0.55  # A cosine, leaving out what both share with the question.
WEIGHT = 0.5  # Below the points of a list, so that the closing does not call one the strongest unweighed.
MOST_POINTS = 16  # Of members. The closing lists them all.
LONGEST = 300  # Characters.


def may_join(ledger: Ledger, meaning: Meaning) -> bool:
    """An argument whose side is not sure is answered, but credited to no side."""
    if sum(bool(each.member) for each in ledger.points) >= MOST_POINTS:
        return False
    if ledger.is_two_sided:
        return meaning.role == "argument" and meaning.side is not None
    return meaning.role == "compromise"  # On an open question, a proposal is a side of its own.


def words_of(line: Message) -> str:
    said = " ".join(openly_meant(redact(without_call(line.text))).split())
    return said if len(said) <= LONGEST else f"{shorten(said, LONGEST)}…"


def point_backed_by(ledger: Ledger, question: Subject, said: Subject, side: int | None) -> Point | None:
    return next((each for each in _twins(ledger, question, said, side) if each.holder), None)


def enter(ledger: Ledger, question: Subject, said: Subject, note: Note) -> Point:
    """It takes the place of the same point, if the circle had found that and not yet made it."""
    line, side = said.message, note.side or 0
    twins = _twins(ledger, question, said, side if ledger.is_two_sided else None)
    ledger.drop([each for each in twins if not each.holder])
    point = Point(note, side, WEIGHT, holder=line.speaker, turn=line.id, member=line.id)
    ledger.points.append(point)
    ledger.vectors[point.id] = said.vector
    return point


def _twins(ledger: Ledger, question: Subject, said: Subject, side: int | None) -> list[Point]:
    """The nearest first."""
    own = apart_from(question.vector, said.vector)
    near = [
        (own @ apart_from(question.vector, ledger.vectors[each.id]), each) for each in ledger.reasons(side)
    ]
    return [each for cosine, each in sorted(near, key=lambda pair: -pair[0]) if cosine >= SAME_POINT]
