"""The rolling summary, which keeps a long dialogue inside the context window.

It folds away many turns at once and seldom, because each fold makes the server read the prompt anew.
"""

from collections.abc import Sequence

from bot.conversation.dialogue import Dialogue
from bot.conversation.drafts import without_reasoning
from bot.conversation.prompts import SUMMARY_TOKENS, line_tokens, summary_prompt
from bot.conversation.sentences import whole_sentences
from bot.errors import NoUsableDraft
from bot.models import Model, Priority
from personas import Cast, Sampling
from storage import Message

# Shares of the context window.
FOLD_ABOVE = 0.6
KEEP = 0.15


def turns_to_fold(window: Sequence[Message], context_tokens: int) -> Sequence[Message]:
    """The oldest turns, once the window has grown too long. The newest always stays."""
    sizes = [line_tokens(turn) for turn in window]
    remaining = sum(sizes)
    if remaining <= FOLD_ABOVE * context_tokens:
        return []
    count = folded = 0
    while (
        count < len(window) - 1 and remaining > KEEP * context_tokens and folded < FOLD_ABOVE * context_tokens
    ):
        remaining, folded, count = remaining - sizes[count], folded + sizes[count], count + 1
    return window[:count]


async def summarise(model: Model, cast: Cast, dialogue: Dialogue, turns: Sequence[Message]) -> str:
    budget = min(SUMMARY_TOKENS, model.context_tokens // 10)
    prompt = summary_prompt(cast, dialogue, turns, model.context_tokens - budget)
    sampling = Sampling(temperature=0.3, top_p=0.9, max_tokens=budget, seed=dialogue.turn_count)
    completion = await model.complete(prompt.render(), sampling, Priority.TALK)
    text = without_reasoning(completion.text) or ""
    text = " ".join((whole_sentences(text) if completion.finish.cut_off else text).split())
    if not text:
        raise NoUsableDraft(f"{model.name} wrote an empty summary.")
    return text
