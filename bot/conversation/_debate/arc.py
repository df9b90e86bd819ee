"""The course of a debate: views, then clash, then what each side would grant, and a closing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.conversation._debate.state import Debate
from bot.conversation.dialogue import Chance, Dialogue
from personas import Cast, Persona
from storage import Message

Aim = Literal["help", "view", "reply", "clash", "grant", "move", "close"]

PEOPLE = "the people"  # In place of a persona's name, for who is asked.
DRAWS_ON_A_TOPIC = ("view", "clash")  # The other aims take their matter from the talk.
FEWEST_BEFORE_CLOSING = 4
FEWEST_BEFORE_GRANTING = 5
GRANTS = 2
PLAIN_TURNS = 3  # A fact or a how-to needs no more.
# Who is asked in which turn of each round. Not every turn asks, or no question would be waited for.
ROUND, ASKS_A_PERSONA, ASKS_THE_PEOPLE = 9, (2, 7), 5


@dataclass(frozen=True)
class Beat:
    """What one turn is for."""

    aim: Aim
    to: str | None = None  # The persona whose words it takes up.
    asks: str | None = None
    between: tuple[str, ...] = ()  # The two whose difference a closing names.


def closing(speaker: Persona, dialogue: Dialogue) -> Beat:
    debate = dialogue.running
    cases = [name for name in _by_strength(dialogue) if name != speaker.name]
    other = next((name for name in cases if debate and debate.opposed(cases[0], name)), None)
    return Beat("close", asks=PEOPLE, between=(cases[0], other) if other else ())


def whose_view(beat: Beat | None, speaker: str) -> str:
    """A speaker who changes sides argues, from that very turn, the view of whoever moved it."""
    return beat.to if beat and beat.to and beat.aim == "move" else speaker


def is_ending(dialogue: Dialogue) -> bool:
    """Whether only concessions and the closing are left."""
    return any(_is_closing(dialogue, left=left) for left in range(1, GRANTS + 2))


def _is_closing(dialogue: Dialogue, *, left: int = 1) -> bool:
    """Whether the closing is that many turns away."""
    debate = dialogue.running
    return bool(
        debate
        and debate.kind != "plain"
        and dialogue.turns_left == left
        and debate.turns + left > FEWEST_BEFORE_CLOSING
        and (dialogue.bought or not debate.closed)
    )


def floor(cast: Cast, dialogue: Dialogue, free: Sequence[str]) -> tuple[tuple[str, ...], str]:
    """Among whom the forces choose, and the cause that `why` gives."""
    anchors = tuple(name for name in free if cast[name].anchor)
    if _is_closing(dialogue):
        return (anchors, "closing") if anchors else (tuple(free), "urge")
    if dialogue.asked in free:
        return (str(dialogue.asked),), "asked"
    if not (debate := dialogue.running):
        return tuple(free), "urge"
    if _is_closing(dialogue, left=2):  # Nobody speaks twice running, and the anchor closes.
        free = [name for name in free if name not in anchors] or free
    if _is_granting(dialogue, debate):
        heard = [name for name in free if name in debate.stated and name not in debate.granted]
        fitting = [name for name in heard if all(debate.opposed(name, other) for other in debate.granted)]
        return tuple([name for name in fitting if name not in anchors] or heard or free), "urge"
    unheard = tuple(name for name in free if name not in debate.stated)
    return (unheard, "unheard") if unheard else (tuple(free), "urge")


def beat_for(
    speaker: Persona, cast: Cast, dialogue: Dialogue, free: Sequence[str], *, by_name: bool
) -> Beat | None:
    """None outside a debate. Only `by_name` may it put a question to a persona."""
    debate, name, last = dialogue.running, speaker.name, dialogue.last_turn
    if _is_closing(dialogue):
        return closing(speaker, dialogue)
    if last and dialogue.asked == name:
        return Beat("reply", last.speaker)
    if debate is None or dialogue.last_move == "puzzle":  # Steering has the word explained.
        return None
    if debate.kind == "plain":
        return Beat("help")
    # A child is neither cross-examined nor argued down.
    rivals = [each.name for each in cast if not each.anchor and _is_rival(debate, name, each.name)]
    if rivals and name in debate.stated and _is_granting(dialogue, debate):
        to = next((each for each in _by_strength(dialogue) if each in rivals), rivals[0])
        return Beat("move" if _gives_way(speaker, dialogue, debate) else "grant", to)
    latest = next((turn.speaker for turn in reversed(dialogue.window) if turn.speaker in rivals), None)
    beat = Beat("clash" if name in debate.stated else "view", latest)
    # Most proposals stand alone, since one that is shown another leans on it. So does the second side's
    # first case, since the first speaker had no side yet and may have hedged.
    alone = debate.turns % 3 != 1 if debate.kind == "open" else debate.turns == 1
    if beat.aim == "view" and alone:
        beat = Beat("view")
    if dialogue.turns_left <= GRANTS + 2:
        return beat
    if debate.turns % ROUND == ASKS_THE_PEOPLE:
        return Beat(beat.aim, asks=PEOPLE)  # With an opponent in view, it would ask them.
    can_answer = latest in free or (last and latest == last.speaker)
    spare = dialogue.turns_left - GRANTS - 1 - len({name, *free} - set(debate.stated))
    if by_name and can_answer and spare > 0 and debate.turns % ROUND in ASKS_A_PERSONA:
        return replace(beat, to=latest, asks=latest)
    return beat


def record(dialogue: Dialogue, beat: Beat | None, turn: Message) -> None:
    """What a turn, once said, has changed in the debate."""
    if not (debate := dialogue.running):
        return
    debate.turns += 1
    if beat is None:
        return
    if beat.aim == "close":
        debate.turns, debate.granted, debate.closed = 0, [], True
        return
    if beat.aim in ("grant", "move"):
        debate.granted.append(turn.speaker)
    if beat.aim == "move" and beat.to:
        debate.sides[turn.speaker], debate.moved_by[turn.speaker] = debate.sides[beat.to], beat.to
    if beat.aim == "move" or turn.speaker not in debate.stated:
        debate.note_view(turn)


def _is_granting(dialogue: Dialogue, debate: Debate) -> bool:
    return is_ending(dialogue) and debate.turns >= FEWEST_BEFORE_GRANTING


def _by_strength(dialogue: Dialogue) -> list[str]:
    """Who has stated a view, from the one whose case bears most on the question."""
    if not (debate := dialogue.running):
        return []
    cases = {name: dialogue.vectors[turn] for name, turn in debate.stated.items() if turn in dialogue.vectors}
    return sorted(cases, key=lambda name: debate.question.distance(cases[name]))


def _is_rival(debate: Debate, speaker: str, other: str) -> bool:
    """A proposal that is yet to be made differs from all those that were."""
    yet_to_propose = debate.kind == "open" and speaker not in debate.sides
    return other in debate.stated and (yet_to_propose or debate.opposed(speaker, other))


def _gives_way(speaker: Persona, dialogue: Dialogue, debate: Debate) -> bool:
    """An open and agreeable mind may, once in a debate, and never so that its side is left to one voice."""
    allies = list(debate.sides.values()).count(debate.sides.get(speaker.name, -1)) - 1
    if debate.moved_by or (debate.kind == "sides" and allies < 2):
        return False
    return bool(dialogue.rng(Chance.SIDES).random() < speaker.traits.openness * speaker.traits.agreeableness)
