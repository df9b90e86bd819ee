"""A decision's reasons, in the form that is stored with the turn and shown by `why`."""

from collections.abc import Collection, Sequence

from bot.forces.engine import Decision, Messages
from storage.records import Reasons

PULLS_KEPT = 4


def explain(
    names: Sequence[str], messages: Messages, decision: Decision, candidates: Collection[str], cause: str
) -> Reasons:
    sources = [*names]
    for age, message in zip(range(len(messages) - 1, -1, -1), messages, strict=True):
        whose = f"{message.speaker}'s turn" if message.speaker else "a person's words"
        sources.append(f"{whose}, {age + 1} back" if age else f"{whose} just before")
    row, accord = names.index(decision.speaker), decision.stakes.accord
    pulls = list(zip(decision.pulls[row].tolist(), sources, strict=True))
    if decision.question_pulls is not None:
        pulls.append((float(decision.question_pulls[row]), "the question"))
    pulls.append((decision.point_pull, "the point"))
    pulls.sort(reverse=True)
    others = [name for name in names if name != decision.speaker]
    reasons: Reasons = {
        "cause": decision.rule if cause == "urge" else cause,
        "urges": dict(zip(names, decision.urges.round(3).tolist(), strict=True)),
        "barred": [] if cause == "addressed" else [name for name in names if name not in candidates],
        "pulls": {source: round(pull, 3) for pull, source in pulls[:PULLS_KEPT] if pull > 0},
        "allies": [name for name in others if accord(decision.speaker, name) > 0],
        "opponents": [name for name in others if accord(decision.speaker, name) < 0],
    }
    return reasons if decision.rule == "urge" else reasons | {"scheduler": decision.rule}
