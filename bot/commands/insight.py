"""Commands that show what is going on, and change nothing."""

from bot.commands import views
from bot.commands.base import Call, Reply
from bot.commands.following import following
from bot.commands.table import PERSONA, command
from bot.locale import later, say
from bot.rooms.markdown import plain, shown
from personas import Persona
from storage.browsing import Browsing

JOURNAL_ENTRIES = 5


@command("status", later("State, budget, live metrics and who holds which view"), private=True, anywhere=True)
async def status(call: Call) -> Reply:
    room, services = call.coordinator, call.coordinator.services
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
        read, written = await services.store.generations.tokens(dialogue.id)
        lines += [
            say(
                "Dialogue {id}: {turn_count} turns so far, {turns_left} left in the budget, {requests} "
                "answers owed.",
                id=dialogue.id,
                turn_count=sum((await Browsing(call.store.database).turns_by_speaker(dialogue.id)).values()),
                turns_left=dialogue.turns_left,
                requests=len(dialogue.requests),
            ),
            say("Tokens used: {read:,} read, {written:,} written.", read=read, written=written),
            await services.reports.live(dialogue.id),
            *views.views(dialogue),
        ]
    else:
        lines.append(say("No dialogue is open."))
    if followed := following(call):
        lines.append(followed)
    if council := await call.circle.councils.describe(call.coordinator):
        lines.append(council)
    lines.append(room.allowance.describe())
    if record.muted:
        lines.append(say("Muted: {names}.", names=plain(", ".join(record.muted))))
    if call.services.in_force.refused_edit:
        lines.append(
            say("The last edit to Circle's files was refused, so the earlier ones hold. Its log says why.")
        )
    if services.models.absent:
        lines.append(say("A model server is not up yet. Circle is waiting for it."))
    models = {f"{each.name} ({each.backend.kind})".strip() for each in services.models.assignments.values()}
    return Reply("\n".join([*lines, say("Model: {names}.", names=plain(", ".join(sorted(models))))]))


@command("personas", later("Meet the cast"), private=True, anywhere=True)
async def personas(call: Call) -> Reply:
    room = call.coordinator
    bodies = call.coordinator.services.forces.describe(room.dialogue.bodies) if room.dialogue else {}
    lines = []
    for persona in call.cast:
        line = f"**{plain(persona.name)}**: {plain(persona.lens)}"
        if persona.name in room.record.muted:
            line += say(" (muted)")
        elif body := bodies.get(persona.name):
            line += say(" (now {mood}, drawn to {subject})", mood=body["mood"], subject=body["subject"])
        lines.append(line)
    return Reply("\n".join(lines))


@command("journal", later("Read a persona's reflections"), PERSONA, private=True, examples=("{persona}",))
async def journal(call: Call, persona: Persona) -> Reply:
    name, zone = plain(persona.name), call.coordinator.settings.zone
    entries = await call.store.notes.journal(call.coordinator.room.id, persona.name, JOURNAL_ENTRIES)
    if not entries:
        return Reply(
            say("{name} has written nothing here yet. Personas reflect when a dialogue ends.", name=name)
        )
    lines = [f"**{entry.time.astimezone(zone):%Y-%m-%d}** {shown(entry.text)}" for entry in entries]
    return Reply("\n".join([say("From {name}'s journal:", name=name), *lines]))
