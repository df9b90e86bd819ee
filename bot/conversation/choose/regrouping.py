"""Carries an open dialogue over to a changed cast."""

from dataclasses import replace

from bot.conversation.dialogue import Chance, Dialogue
from bot.forces import ForceModel


def regroup(dialogue: Dialogue, old: ForceModel, new: ForceModel) -> None:
    """The cast spans the space, so in a new one everybody starts at home.

    Those who stay keep their mood and their urge. The latest words are placed again, so that a question
    that is waiting still goes to whom it fits.
    """
    if old.space.fingerprint == new.space.fingerprint:
        return
    fresh = new.start(dialogue.rng(Chance.START))
    tone, urge = fresh.tone.copy(), fresh.urge.copy()
    for row, name in enumerate(new.names):
        if name in old.names:
            was = old.names.index(name)
            tone[row], urge[row] = dialogue.bodies.tone[was], dialogue.bodies.urge[was]
    dialogue.bodies = replace(fresh, tone=tone, urge=urge, step=dialogue.bodies.step)
    dialogue.messages = ()
    for turn in dialogue.window:
        speaker = turn.speaker if turn.kind == "persona" else None
        if turn.id in dialogue.vectors and speaker in (None, *new.names):
            dialogue.messages = new.hear(
                dialogue.messages, dialogue.bodies, dialogue.vectors[turn.id], speaker
            )
