"""Why a persona spoke, in words, for `why` and the console."""

from bot.commands.base import Call, Reply
from bot.commands.table import Reaction, command
from bot.documents.citing import quotation
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain
from storage import Store
from storage.prompts import ERASED
from storage.records import Reasons
from storage.text.markup import in_plain_sight

BAR_WIDTH = 12

CAUSES = {
    "addressed": later("a person addressed them"),
    "urge": later("their urge was the greatest"),
    "point": later("an open point pulled them hardest"),
    "asked": later("the last speaker asked them a question"),
    "unheard": later("their urge was the greatest of those not yet heard"),
    "closing": later("the anchor closes a debate"),
    "steering": later("steering called on them"),
    "round_robin": later("they had waited longest (round robin)"),
    "weighted": later("they drew the highest lot (weighted chance)"),
}
# What each scheduler compares in place of urges.
COMPARED = {"round_robin": later("Turns waited"), "weighted": later("Lots")}
MOVES = {
    "example": later("give an example"),
    "explain": later("explain it simply"),
    "paradox": later("hold the paradox"),
    "add": later("add something useful"),
    "reply": later("answer the question"),
    "puzzle": later("ask what it means"),
}
AIMS = {
    "make": later("Job: make the point “{point}”"),
    "answer": later("Job: answer the point “{point}”"),
    "grant": later("Job: grant the point “{point}”"),
    "advise": later("Job: give the advice “{point}”"),
    "ask": later("Job: ask what the circle needs to know."),
    "close": later("Job: say the heart of it, and ask the people."),
}


@command(
    "why",
    later("Why the last speaker spoke"),
    private=True,
    button="Why?",
    reaction=Reaction("❓", on="closing"),
)
async def why(call: Call) -> Reply:
    store = call.store
    room = call.coordinator.room.id
    turn = await store.messages.by_post(room, call.target) if call.target else None
    turn = turn if turn and turn.kind == "persona" else await store.messages.last_persona_turn(room)
    generation = turn and await store.generations.get(turn.id)
    if not turn or not generation:
        raise Refusal(say("No persona has spoken here yet."))
    record, body = generation.why, generation.bodies["personas"][turn.speaker]
    pulls = ", ".join(f"{plain(source)} ({pull:.2f})" for source, pull in record["pulls"].items())
    urges, width = record["urges"], max(map(len, record["urges"]))
    bars = [
        f"{name:{width}} {'█' * round(BAR_WIDTH * urge / (max(urges.values()) or 1)):{BAR_WIDTH}} {urge:6.2f}"
        + (say(" not free to speak") if name in record["barred"] else "")
        for name, urge in sorted(urges.items(), key=lambda item: -item[1])
    ]
    lines = [
        *await reasons(turn.speaker, generation.why, store),
        say("Strongest pulls: {pulls}.", pulls=pulls or "none"),
        say(
            "Subject: {subject} ({place:+.2f}). Mood: {mood} ({tone:+.2f}).",
            subject=body["subject"],
            place=body["topic_interest"],
            mood=body["mood"],
            tone=body["tone"],
        ),
    ]
    return Reply(
        "\n".join([*lines, f"{compared(record.get('scheduler'))}:", "```", *bars, "```"]), made_from=[turn.id]
    )


def because(why: Reasons) -> str:
    return say(CAUSES.get(why["cause"], why["cause"]))


def compared(scheduler: str | None) -> str:
    """What the scheduler compares to choose a speaker."""
    return say(COMPARED.get(scheduler or "", later("Urges")))


async def reasons(speaker: str, why: Reasons, store: Store) -> list[str]:
    """A turn's reasons as sentences, in Markdown. Older turns lack some of the keys."""
    lines, quoted = [], []
    if steer := why.get("steer"):
        move = say(MOVES.get(steer["move"], steer["move"]))
        lines += [say("Move: {move}, since {steer}.", move=move, steer=steer["reason"])]
    if job := why.get("job"):
        note = await store.notes.get(job["target"] or job["point"] or 0)
        lines += [say(AIMS[job["aim"]], point=in_plain_sight(note.text) if note else ERASED)]
        passage = await store.shared.passage(job.get("passage"))
        quoted = [f"\n{quotation([passage])}\n"] if passage else []
    if allies := why.get("allies"):
        lines += [say("Drawn to {names}, on the same side.", names=", ".join(allies))]
    if opponents := why.get("opponents"):
        lines += [say("Pushed away from {names}, on another side.", names=", ".join(opponents))]
    if (distance := why.get("distance")) is not None:
        lines += [say("Distance from the question: {distance:.2f}.", distance=distance)]
    return [
        say("**{speaker}** spoke because {cause}.", speaker=plain(speaker), cause=because(why)),
        *map(plain, lines),
        *quoted,
    ]
