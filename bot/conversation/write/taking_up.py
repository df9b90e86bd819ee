"""A debate on a question that the room follows takes up only what members have left unsaid or unanswered."""

from dataclasses import dataclass, replace

from analysis.map.quoting import stems
from analysis.members.standing import Standing
from bot.conversation.state import RoomState
from bot.conversation.write.members import note_of
from bot.debate import joining
from bot.debate.ledger import Ledger, Point
from bot.debate.phases import ARGUED
from bot.debate.searches import Search
from bot.text.addressing import without_call
from storage import Message

UNANSWERED = 3  # For each side.


@dataclass(frozen=True)
class Groundwork:
    """The followed question's own ledger, and what members have said on it."""

    ledger: Ledger
    standing: Standing


async def groundwork_for(question: Message, state: RoomState) -> Groundwork | None:
    """None unless the room, or the channel of this thread, follows the same question."""
    store, now = state.store, state.clock()
    for room in filter(None, [state.room.id, state.record.parent]):
        followed = await store.followed.current(room)
        if not (followed and _is_the_same(question.text, followed.question.text)):
            continue
        record = await store.ledgers.get(followed.question.id)
        if record and (ledger := Ledger.from_record(record)).kind in ARGUED:
            standings = state.reports.editions.standings
            return Groundwork(ledger, await standings.of_followed(followed, now, now, state.settings.zone))
    return None


async def take_up(groundwork: Groundwork, ledger: Ledger, state: RoomState) -> None:
    """Fills a new ledger. Inside `state.changing()`."""
    store, standing, found = state.store, groundwork.standing, groundwork.ledger
    unraised = {each.id for each in standing.unraised}
    for point in (each for each in found.points if each.id in unraised):
        question = ledger.question
        note = replace(point.note, dialogue=question.dialogue or 0, through=question.id, question=question.id)
        ledger.points.append(replace(point, note=await store.notes.add(note)))
        await store.links.bind(ledger.points[-1].note, [point.note])
    ledger.searched += found.searched + [Search("opening", 0).key, Search("opening").key] * bool(
        found.searched
    )
    for side in range(len(ledger.answers)):
        unanswered = [each for each in standing.points if each.side == side and not each.is_answered]
        for made in unanswered[:UNANSWERED]:
            lines = await store.messages.readable(made.lines)
            if line := next((each for each in lines if each.id == made.quote.source), None):
                note, backers = (
                    await note_of(state, ledger, line, side),
                    [each.id for each in lines if each != line],
                )
                held = Point(note, side, joining.WEIGHT, holder=line.speaker, turn=line.id, member=line.id)
                ledger.points.append(replace(held, backers=backers))
                ledger.waiting += [held.id] * (made is unanswered[0])  # Or the circle's own crowd it out.
                for each in lines:
                    await store.ledgers.add_verdict(
                        ledger.question, each, found.verdicts.get(each.id, "point")
                    )


def _is_the_same(asked: str, followed: str) -> bool:
    """It brings in no word of its own, and leaves out fewer than half."""
    own, other = stems(without_call(asked)), stems(followed)
    return asked.strip() == followed.strip() or (own <= other and 2 * len(own) > len(other))
