"""Counts the specialists' first answers, the only ones written before anybody heard anybody else."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from statistics import median

from bot.council import verdicts
from bot.council.likeness import Alike, grouped
from bot.council.numbers import Amount, amount_in
from bot.council.phases import Json
from bot.council.questions import Kind, Question, question_in
from bot.council.seating import Seats
from storage.prompts import ERASED

Votes = dict[str, str]  # By node, for those whose answer could be read.


def count_first_answers(task: str, answers: Mapping[str, str], seats: Seats, alike: Alike) -> Json:
    """`answers` has every specialist, with no text for one who failed. Blocks."""
    given = {node: text for node, text in answers.items() if text and text != ERASED}
    question = question_in(task)
    amounts = _amounts(question, given)
    readings: dict[Kind, Votes] = {
        "choice": _read(partial(verdicts.choice, question), given) if question.options else {},
        "yes_no": _read(partial(verdicts.yes_or_no, question), given)
        if question.claim or not question.kind
        else {},
        "number": {node: str(amount) for node, amount in amounts.items()},
    }
    kind = max(readings, key=lambda each: (len(readings[each]), each == question.kind))
    votes = readings[kind]
    # Where the task does not say what it wants, most of the answers must.
    if not (2 * len(votes) > len(given) or (kind == question.kind and (votes or kind == "yes_no"))):
        kind, votes = "open", grouped(question.asked, _read(partial(verdicts.gist, question), given), alike)
    groups = [[node for node in votes if votes[node] == label] for label in dict.fromkeys(votes.values())]
    groups.sort(key=len, reverse=True)

    def names(nodes: list[str]) -> list[str]:
        return [seats[node].name for node in nodes]

    return {
        "kind": kind,
        "asked": len(answers),
        "counted": any(len(group) > 1 or kind != "open" for group in groups),
        "groups": [{"answer": votes[each[0]], "count": len(each), "members": names(each)} for each in groups],
        "unclear": names([node for node in given if node not in votes]),
        "absent": names([node for node in answers if node not in given]),
        "median": _median(list(amounts.values())) if kind == "number" else None,
    }


def _read(reader: Callable[[str], str | None], given: Mapping[str, str]) -> Votes:
    return {node: vote for node, text in given.items() if (vote := reader(text))}


def _amounts(question: Question, given: Mapping[str, str]) -> dict[str, Amount]:
    if question.kind in ("yes_no", "choice"):
        return {}
    read = partial(amount_in, question)
    amounts = {node: found for node, text in given.items() if (found := verdicts.first_of(read, text))}
    # A bare "40" beside "40 euros" is in euros, unless others speak of dollars.
    if len(units := {each.unit for each in amounts.values()} - {""}) == 1:
        amounts = {node: replace(each, unit=min(units)) for node, each in amounts.items()}
    return amounts


def _median(amounts: list[Amount]) -> str | None:
    if len(amounts) < 3 or len({(each.unit, each.per) for each in amounts}) > 1:
        return None
    if any(each.low != each.high for each in amounts):
        return None
    middle = median(each.low for each in amounts)
    return str(replace(amounts[0], low=middle, high=middle))
