"""Notices when a person raises something other than what the circle is talking about."""

from collections.abc import Sequence

from bot.conversation._debate.state import Debate, Subject
from bot.text.language import is_foreign
from bot.text.sentences import words

STRAYED = 0.67  # A turn at this cosine distance from the question is about something else.
FEWEST_WORDS = 3
STEM = 5


def raised_by(
    said: Subject, before: Subject | None, raised: Subject | None, debate: Debate | None
) -> Subject | None:
    """What is raised once this is said. `before` is the turn that it follows."""
    message = said.message
    if message.kind == "persona" or message.target:
        return raised
    if not (raised or debate):
        return said if message.kind == "human" else None
    if message.kind == "injection":
        return said if debate else raised
    if debate and _is_about(said, [debate.question]):
        return None
    follows_on = debate and not raised and before and _is_about(said, [before])
    is_new = len(words(message.text)) >= FEWEST_WORDS and not message.reply_to and not follows_on
    return said if is_new else raised


def _is_about(said: Subject, others: Sequence[Subject]) -> bool:
    near = [each.message.text for each in others if each.distance(said.vector) < STRAYED]
    # To an English embedding model, any two sentences of another language are alike.
    return bool(near) and (
        not is_foreign(said.message.text) or bool(_stems(said.message.text) & _stems(*near))
    )


def _stems(*texts: str) -> set[str]:
    return {word[:STEM] for text in texts for word in words(text) if len(word) > STEM or len(word) == 1}
