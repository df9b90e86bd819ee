"""A persona's trial reply. It is written as an answer in the room would be, and nothing of it is stored."""

import secrets

from bot.commands import Call
from bot.conversation.choose.agenda import Speak
from bot.conversation.dialogue import Dialogue
from bot.conversation.write.turns import Turn
from bot.errors import ModelUnavailable, Refusal
from bot.safeguard import Guard
from bot.services import ensemble_of
from personas import Cast, Persona
from personas.persona import MAX_CAST
from storage import DialogueRecord, Message, Request
from storage.records import DialogueState

NOWHERE = "console:trial"  # A room without a past, so that nothing is recalled.


async def trial_reply(call: Call, persona: Persona, instead_of: str, question: str) -> str:
    room, person, now = call.coordinator, call.person, call.circle.clock()
    cast = Cast([*[each for each in call.cast if each.name != instead_of][: MAX_CAST - 1], persona])
    if persona.name in (barred := Guard(cast).barred_from(question)):
        raise Refusal(Guard(cast).refusal(barred))
    if room.services.models.absent:
        raise ModelUnavailable("The model server is not up yet.")
    room.allowance.admit(person)
    services = room.services.copy(await ensemble_of(call.services, cast, room.services.embedder))
    dialogue = Dialogue.begin(
        DialogueRecord(0, NOWHERE, secrets.randbits(32), now, None, DialogueState()), services.forces
    )
    asked = Message(NOWHERE, 0, "human", person.name, question, now, turn=1, author=person.id)
    dialogue.add(asked, await services.embed(question))
    step = Speak((persona.name,), Request(0, asked, persona.name))
    turn = Turn(services, dialogue, step, room.settings, room.record.setup.brief)
    with room.allowance.paying(person.id):
        return (await turn.write(lambda draft: None)).draft.text
