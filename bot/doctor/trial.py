"""One real completion, asked for as a turn is. A list of models proves neither key, credit nor fields."""

from bot.errors import NoUsableDraft
from bot.models import Model, Priority
from bot.models.base import THINKING_TOKENS
from bot.models.reasoning import without_reasoning
from personas import Sampling

REPLY_TOKENS = 32
SHOWN = 60

_CHAT = (
    {"role": "system", "content": "You take part in a group chat."},
    {"role": "user", "content": "Say hello in one short sentence."},
)


async def try_model(model: Model) -> str:
    """How it went, as the end of a sentence. Raises a ModelError if the model has nothing to say."""
    for tokens in (REPLY_TOKENS, THINKING_TOKENS[0]):  # More only for one that reasons in its reply.
        reply = await model.complete(_CHAT, Sampling(0.7, 0.9, tokens, seed=0), Priority.ANSWER)
        if (text := without_reasoning(reply.text)) is not None:
            break
    if not text:
        raise NoUsableDraft(
            f"{model.name} at {model.backend.where} gave a reply with no words. Choose a model made for chat."
        )
    said = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    thinks = model.thinking_tokens or tokens > REPLY_TOKENS
    return f'answered in {reply.seconds:.1f} s{", after reasoning" if thinks else ""}: "{said[:SHOWN]}"'
