"""Notices when a person raises something other than what the circle is talking about."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from analysis.embeddings import Vectors
from bot.conversation._debate.state import Subject
from bot.conversation._language import is_foreign
from bot.conversation.sentences import words
from storage import Message

if TYPE_CHECKING:
    from bot.conversation.dialogue import Dialogue

STRAYED = 0.67  # A turn at this cosine distance from the question is about something else.
FEWEST_WORDS = 3
STEM = 5


def notice_subject(dialogue: "Dialogue", message: Message, embedding: Vectors) -> None:
    """Call before the message joins the dialogue."""
    said = Subject(message, embedding)
    if message.kind == "persona" or message.target:
        return
    if dialogue.subject is None:
        dialogue.raised = said if message.kind == "human" else None
    elif message.kind == "injection":
        dialogue.raised = said if dialogue.debate else dialogue.raised
    elif dialogue.debate and _is_about(said, [dialogue.debate.question]):
        dialogue.raised = None
    elif len(words(message.text)) >= FEWEST_WORDS and not message.reply_to:
        last = dialogue.last_turn
        before = [Subject(last, dialogue.vectors[last.id])] if last and last.id in dialogue.vectors else []
        if not (dialogue.debate and not dialogue.raised and _is_about(said, before)):
            dialogue.raised = said


def _is_about(said: Subject, others: Sequence[Subject]) -> bool:
    near = [each.message.text for each in others if each.distance(said.vector) < STRAYED]
    # To an English embedding model, any two sentences of another language are alike.
    return bool(near) and (
        not is_foreign(said.message.text) or bool(_stems(said.message.text) & _stems(*near))
    )


def _stems(*texts: str) -> set[str]:
    return {word[:STEM] for text in texts for word in words(text) if len(word) > STEM or len(word) == 1}
