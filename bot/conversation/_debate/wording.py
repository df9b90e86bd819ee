"""What a speaker is shown and asked in each beat. A small model follows two requests, and drops a third."""

from dataclasses import replace

from bot.conversation._debate.arc import PEOPLE, Beat
from bot.conversation.dialogue import Dialogue
from storage.prompts import Part

PEOPLES_TURNS = 3


def in_view(beat: Beat, dialogue: Dialogue, speaker: str) -> Dialogue:
    """What the speaker reads of it. Shown the whole talk, a small model copies it, and changes sides."""
    debate = dialogue.running
    if debate is None or beat.aim == "help":
        return dialogue
    turns = [turn for turn in dialogue.window if turn.id >= debate.question.message.id]
    latest = {turn.speaker: turn.id for turn in turns if turn.kind == "persona"}
    wanted = {
        debate.question.message.id,
        *[turn.id for turn in turns if turn.kind == "human"][-PEOPLES_TURNS:],
    }
    if beat.aim == "close":
        wanted |= {debate.stated[name] for name in beat.between}
    elif beat.to:
        # A concession is to someone's case, and not to their last remark.
        wanted.add((debate.stated if beat.aim in ("grant", "move") else latest).get(beat.to, 0))
    if debate.kind == "open" and beat.aim in ("reply", "clash"):
        wanted.add(debate.stated.get(speaker, 0))
    window = [turn for turn in turns if turn.id in wanted]
    opening = dialogue.opening if dialogue.opening == debate.question.message else None
    return replace(dialogue, window=window, opening=opening, summary=None)


def task(beat: Beat, *, is_open: bool) -> str:
    """One sentence, without its full stop."""
    to = beat.to
    match beat.aim:
        case "help":
            return "Add one true and useful thing that nobody has said yet"
        case "reply":
            return f"Answer exactly what {to} asks in your first sentence. Then give one reason for your view"
        case "view" if is_open and to:
            return f"Propose one specific thing to do, quite unlike {to}'s idea, then say why yours is better"
        case "view" if is_open:
            return "Propose one specific thing to do, and give your strongest reason for it"
        case "view":
            return "Take that side clearly, and give your strongest reason for it"
        case "clash" if to:
            return f"Defend your view against {to}, with one new concrete case"
        case "clash":
            return "Defend your view with one concrete case"
        case "grant" if is_open:
            return f"Tell {to} what is good in their idea, and the one change that would make you back it"
        case "grant":
            return (
                f"You keep your view. But admit one thing that {to} is right about, and offer one compromise"
            )
        case "move":
            return f"{to} has changed your mind. Tell {to} so, and which point did it"
        case "close":
            one, other = beat.between or ("one side", "the other")
            return (
                f"Sum up the quarrel for a child, in short sentences with easy words. Say what {one} cares "
                f"about most, then what {other} cares about more"
            )


def ending(beat: Beat, person: Part) -> list[Part]:
    """A small model repeats a phrase such as "the weak spot" in place of finding one."""
    if beat.aim == "close":
        return [" End by asking ", person, " which of the two matters more."]
    if beat.asks == PEOPLE:
        return [" End with one short question about ", person, "'s own experience."]
    return [f" End with one short, hard question for {beat.asks}."] if beat.asks else []
