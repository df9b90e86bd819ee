"""What the analysis reads."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Job:
    """What a persona's turn did, by the debate's ledger."""

    aim: str
    point: str = ""  # In the ledger's words.
    answers: int | None = None  # The id of the turn whose point it objects to.


@dataclass(frozen=True, slots=True)
class Case:
    """What the ledger says of the opening question."""

    kind: str
    answers: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str
    text: str
    persona: bool = False  # Only personas are described one by one. People are never profiled.
    link: str | None = None
    id: int = 0
    side: int | None = None  # On record: 1 for the question, -1 against, 0 for neither.
    job: Job | None = None
    number: int | None = None  # In its stored dialogue, whose erased turns still count.


@dataclass(frozen=True, slots=True)
class Injection:
    """A steering note. It is no turn, and enters no metric."""

    text: str
    after: int  # The number of turns that came before it.
    link: str | None = None
    id: int = 0
