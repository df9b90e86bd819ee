"""Notices when a person raises something other than what the circle is talking about."""

from collections.abc import Sequence
from dataclasses import dataclass

from analysis.embeddings import Vectors
from storage import Message
from storage.text.language import is_foreign
from storage.text.words import words

STRAYED = 0.67  # A turn at this cosine distance from the question is about something else.
FEWEST_WORDS = 3
STEM = 5


@dataclass(frozen=True, eq=False)
class Subject:
    """Something that a person has raised."""

    message: Message
    vector: Vectors

    def distance(self, embedding: Vectors) -> float:
        return 1 - float(self.vector @ embedding)


def raised_by(
    said: Subject, before: Subject | None, raised: Subject | None, debated: Subject | None
) -> Subject | None:
    """What is raised once this is said. `before` is the turn that it follows."""
    message = said.message
    if message.kind == "persona" or message.target:
        return raised
    if not (raised or debated):
        return said if message.kind == "human" else None
    if message.kind == "injection":
        return said if debated else raised
    if debated and _is_about(said, [debated]):
        return None
    follows_on = debated and not raised and before and _is_about(said, [before])
    is_new = len(words(message.text)) >= FEWEST_WORDS and not message.reply_to and not follows_on
    return said if is_new else raised


def _is_about(said: Subject, others: Sequence[Subject]) -> bool:
    near = [each.message.text for each in others if each.distance(said.vector) < STRAYED]
    # To an English embedding model, any two sentences of another language are alike.
    return bool(near) and (not is_foreign(said.message.text) or bool(stems(said.message.text) & stems(*near)))


def apart_from(question: Vectors, point: Vectors) -> Vectors:
    """Every point is about its question, so that direction tells no two of them apart."""
    own = point - (point @ question) * question
    return own / max(float(own @ own) ** 0.5, 1e-9)


def stems(*texts: str) -> set[str]:
    return {word[:STEM] for text in texts for word in words(text) if len(word) > STEM or len(word) == 1}
