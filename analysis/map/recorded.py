"""The personas' part of a map, read from the ledger's record of their turns."""

from analysis.digest.quotes import Quote, opening_words, quotable, quote
from analysis.map.points import Point
from analysis.map.quoting import READ, stems, unaddressed
from analysis.map.sides import Stand
from analysis.talk import Talk


def points(talk: Talk) -> list[Point]:
    """As they were made, each with its objection."""
    jobs = [(row, turn.job) for row, turn in enumerate(talk.turns) if turn.job]
    objections = {job.answers: _words(talk, row) for row, job in jobs if job.aim == "answer"}
    return [
        Point(talk.turns[row].side, [row + 1], _words(talk, row), objections.get(talk.turns[row].id))
        for row, job in jobs
        if job.aim in ("make", "advise")
    ]


def stands(talk: Talk) -> list[Stand]:
    first: dict[str, Stand] = {}
    for row, turn in enumerate(talk.turns):
        if turn.persona and turn.side:
            first.setdefault(turn.speaker, Stand(turn.speaker, turn.side, False, _words(talk, row)))
    return list(first.values())


def granted(talk: Talk) -> list[Quote]:
    grants = [(row, turn) for row, turn in enumerate(talk.turns) if turn.job and turn.job.aim == "grant"]
    return [quote(turn, opening_words(turn.text), row + 1) for row, turn in grants]


def _words(talk: Talk, row: int) -> Quote:
    """Its point, if the turn has it word for word, or else the sentence that is most like it."""
    turn = talk.turns[row]
    point = turn.job.point if turn.job else ""
    if (untitled := point.partition(": ")[2] or point) and untitled in turn.text:
        return quote(turn, untitled, row + 1)
    wanted = stems(point)

    def likeness(sentence: str) -> float:
        return len(stems(sentence) & wanted) / (len(stems(sentence) | wanted) or 1)

    return quote(turn, unaddressed(talk, max(quotable(turn.text[:READ]), key=likeness, default="")), row + 1)
