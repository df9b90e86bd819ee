"""Notices when a person raises something other than what the circle is talking about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wordfreq import zipf_frequency

from analysis.embeddings import Vectors
from bot.text.addressing import without_call
from storage import Message
from storage.text.language import is_foreign
from storage.text.words import words

STRAYED = 0.67  # A turn at this cosine distance from the question is about something else.
FEWEST_WORDS = 3
STEM = 5
EVERYDAY = 5.3  # On the Zipf scale.

_IT = frozenset(["it", "that", "this", "they", "them", "those"])
_TURNS_AWAY = re.compile(
    r"(?i)\b(?:(?:change|switch) (?:of |the )?(?:subject|topic)|(?:new|next|different) (?:subject|topic)|"
    r"(?:let['’]?s|(?:can|could) (?:you|we)|please|now) (?:move on|switch to)|"
    r"(?:talk about|discuss|debate) [^.?!]* (?:instead|now)|"
    r"cambi\w+ de tema|themenwechsel|anderes thema|change\w* de sujet)\b"
)


@dataclass(frozen=True, eq=False)
class Subject:
    """Something that a person has raised."""

    message: Message
    vector: Vectors

    def distance(self, embedding: Vectors) -> float:
        return 1 - float(self.vector @ embedding)


def asks_for_a_change(text: str) -> bool:
    """Of subject, in so many words."""
    return bool(_TURNS_AWAY.search(text[:600]))


def raised_by(
    said: Subject, before: Subject | None, raised: Subject | None, debated: Subject | None, *, may_turn: bool
) -> Subject | None:
    """What is raised once this is said. `before` is the turn that it follows.

    A person's line takes the circle from its subject only if it `may_turn` it.
    """
    message = said.message
    if message.kind == "persona" or message.target:
        return raised
    if not (raised or debated):
        return said if message.kind == "human" else None
    if message.kind == "injection":
        return said if debated else raised
    if may_turn and asks_for_a_change(message.text):
        return said
    if debated and _is_about(said, [debated]):
        return None if may_turn else raised
    follows_on = debated and not raised and before and _is_about(said, [before])
    is_new = len(words(message.text)) >= FEWEST_WORDS and not message.reply_to and not follows_on
    return said if is_new and may_turn and not (debated and _only_points_back(message.text)) else raised


def _only_points_back(text: str) -> bool:
    """As "how much more is it?" does. It is near to nothing, since it names nothing."""
    said = words(without_call(text))
    return not _IT.isdisjoint(said) and all(zipf_frequency(each, "en") >= EVERYDAY for each in said)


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
