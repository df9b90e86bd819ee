"""Who holds which point, from a dialogue's ledger."""

from bot.console.wire import Json, excerpt
from bot.conversation.dialogue import framed_in
from bot.debate.ledger import Ledger, Point
from storage import DialogueRecord, Store


async def views(store: Store, dialogue: DialogueRecord) -> Json | None:
    """None if nothing was argued, or if an erasure has taken the ledger."""
    if not (record := await store.ledgers.get(framed_in(dialogue.state) or 0)):
        return None
    ledger = Ledger.from_record(record)
    if not (ledger.points or ledger.sides):
        return None

    def held(point: Point) -> Json:
        return {"text": point.text, "holder": point.holder, "turn": point.turn}

    def with_its_answer(point: Point) -> Json:
        objection = ledger.objection_to(point)
        state = ledger.state_of(point) if ledger.kind != "personal" else None
        return held(point) | {"state": state, "objection": objection and held(objection)}

    sides = [
        {
            "answer": None if side is None else ledger.answers[side].text,
            "holders": [name for name, own in ledger.sides.items() if own == side],
            "points": [with_its_answer(point) for point in ledger.reasons(side)],
        }
        for side in range(len(ledger.answers)) or [None]
    ]
    return {"question": excerpt(ledger.question.text), "sides": sides}
