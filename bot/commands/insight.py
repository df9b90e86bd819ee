"""Commands that show what is going on, and change nothing."""

from bot.commands import views
from bot.commands.base import Call, Reply
from bot.commands.table import PERSONA, Reaction, command
from bot.errors import Refusal
from bot.locale import later, say
from bot.rooms.markdown import plain, shown
from personas import Persona

BAR_WIDTH = 12
JOURNAL_ENTRIES = 5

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
COMPARED = {
    "round_robin": later("Turns waited"),
    "weighted": later("Lots"),
}  # In place of urges, by scheduler.
MOVES = {
    "example": later("give an example"),
    "explain": later("explain it simply"),
    "paradox": later("hold the paradox"),
    "add": later("add something useful"),
    "reply": later("answer the question"),
    "puzzle": later("ask what it means"),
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
    reasons, body = generation.why, generation.bodies["personas"][turn.speaker]
    pulls = ", ".join(f"{plain(source)} ({pull:.2f})" for source, pull in reasons["pulls"].items())
    steer = reasons["steer"]
    urges, width = reasons["urges"], max(map(len, reasons["urges"]))
    bars = [
        f"{name:{width}} {'█' * round(BAR_WIDTH * urge / (max(urges.values()) or 1)):{BAR_WIDTH}} {urge:6.2f}"
        + (say(" not free to speak") if name in reasons["barred"] else "")
        for name, urge in sorted(urges.items(), key=lambda item: -item[1])
    ]
    lines = [
        say(
            "**{speaker}** spoke because {cause}.",
            speaker=plain(turn.speaker),
            cause=say(CAUSES[reasons["cause"]]),
        ),
        *(
            [
                say(
                    "Move: {move}, since {steer}.",
                    move=say(MOVES.get(steer["move"], steer["move"])),
                    steer=steer["reason"],
                )
            ]
            if steer
            else []
        ),
        *map(plain, await views.reasons(reasons, store)),
        say("Strongest pulls: {pulls}.", pulls=pulls or "none"),
        say(
            "Subject: {subject} ({place:+.2f}). Mood: {mood} ({tone:+.2f}).",
            subject=body["subject"],
            place=body["topic_interest"],
            mood=body["mood"],
            tone=body["tone"],
        ),
    ]
    compared = say(COMPARED.get(reasons.get("scheduler", ""), later("Urges")))
    return Reply("\n".join([*lines, f"{compared}:", "```", *bars, "```"]))


@command("status", later("State, budget, live metrics and who holds which view"), private=True, anywhere=True)
async def status(call: Call) -> Reply:
    room, studio = call.coordinator, call.coordinator.studio
    record, dialogue = room.record, room.dialogue
    condition = say("off") if not record.enabled else say("paused") if record.paused else say("on")
    lines = [
        say(
            "The circle is **{condition}** here, in {mode} mode.",
            condition=condition,
            mode=room.settings.mode,
        )
    ]
    if dialogue:
        read, written = await studio.store.generations.tokens(dialogue.id)
        lines += [
            say(
                "Dialogue {id}: {turn_count} turns so far, {turns_left} left in the budget, {requests} "
                "answers owed.",
                id=dialogue.id,
                turn_count=dialogue.turn_count,
                turns_left=dialogue.turns_left,
                requests=len(dialogue.requests),
            ),
            say("Tokens used: {read:,} read, {written:,} written.", read=read, written=written),
            await studio.reports.live(dialogue.id),
            *views.views(dialogue),
        ]
    else:
        lines.append(say("No dialogue is open."))
    if council := await call.circle.councils.describe(call.coordinator):
        lines.append(council)
    lines.append(room.allowance.describe())
    if record.muted:
        lines.append(say("Muted: {names}.", names=plain(", ".join(record.muted))))
    if call.services.refused_edit:
        lines.append(
            say("The last edit to Circle's files was refused, so the earlier ones hold. Its log says why.")
        )
    if studio.models.absent:
        lines.append(say("A model server is not up yet. Circle is waiting for it."))
    models = {f"{each.name} ({each.backend.kind})".strip() for each in studio.models.assignments.values()}
    return Reply("\n".join([*lines, say("Model: {names}.", names=plain(", ".join(sorted(models))))]))


@command("personas", later("Meet the cast"), private=True, anywhere=True)
async def personas(call: Call) -> Reply:
    room = call.coordinator
    bodies = call.coordinator.studio.forces.describe(room.dialogue.bodies) if room.dialogue else {}
    lines = []
    for persona in call.cast:
        line = f"**{plain(persona.name)}**: {plain(persona.lens)}"
        if persona.name in room.record.muted:
            line += say(" (muted)")
        elif body := bodies.get(persona.name):
            line += say(" (now {mood}, drawn to {subject})", mood=body["mood"], subject=body["subject"])
        lines.append(line)
    return Reply("\n".join(lines))


@command("journal", later("Read a persona's reflections"), PERSONA, private=True)
async def journal(call: Call, persona: Persona) -> Reply:
    name, zone = plain(persona.name), call.coordinator.settings.zone
    entries = await call.store.notes.journal(call.coordinator.room.id, persona.name, JOURNAL_ENTRIES)
    if not entries:
        return Reply(
            say("{name} has written nothing here yet. Personas reflect when a dialogue ends.", name=name)
        )
    lines = [f"**{entry.time.astimezone(zone):%Y-%m-%d}** {shown(entry.text)}" for entry in entries]
    return Reply("\n".join([say("From {name}'s journal:", name=name), *lines]))
