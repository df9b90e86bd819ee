"""Decides which figures of an answer may stand: those with a source, and those that everyone knows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.config.languages import language_name
from bot.locale import is_translated, language, say
from bot.models import Asker
from bot.text import figures
from bot.text.figures import Sources
from storage.text.sentences import sentences
from storage.text.words import words

FEWEST_WORDS = 8  # Of what is left of an answer.
NUMBER_TOKENS, ADMISSION_TOKENS = 12, 50
AGREEING = 2  # Of one more than as many fresh tries.

COMMON = (
    "Say in one word whether an answer is schoolbook knowledge or plain arithmetic (common), or needs a "
    "study, a price list or local records (special)."
)
NUMBER_ALONE = "Answer with the number alone."

_LOCAL = re.compile(r"(?i)\b(?:we|our|my|here|last year|nuestr\w+|mi|unser\w*|mein\w*|notre|nos|mon|ma)\b")


@dataclass(frozen=True)
class Doubts:
    sources: Sources
    question: str  # Empty in free talk.
    people: Sequence[str]  # What they have said.
    has_reading: bool  # The answer may be in a document.

    @property
    def wants_a_source(self) -> bool:
        """Whether it asks what a study or a person said, with none at hand."""
        return not self.has_reading and self.sources.lack_what_is_asked()

    def about(self, text: str) -> bool:
        return any(map(self._doubts, sentences(text)))

    def what_stands_of(self, text: str) -> str:
        """Nothing, if what is cut was the answer."""
        said = sentences(text)
        kept = "".join(each for each in said if not self._doubts(each)).strip()
        was_the_answer = figures.asks_for_a_quantity(self.question) or (
            self.question and self._doubts(said[0])
        )
        return "" if was_the_answer or len(words(kept)) < FEWEST_WORDS else kept

    async def is_known(self, text: str, asker: Asker) -> bool:
        """Whether its figures are common knowledge."""
        said, sources = sentences(text), self.sources
        if (
            not self.question
            or any(map(sources.cites_unknown, said))
            or any(map(sources.have_corrected, said))
            or figures.borrows_a_life(text, self.people)
        ):
            return False
        if not asker.model.is_small:
            asked = f'Question: "{self.question}"\nAnswer: "{text}"'
            return await asker.pick(COMMON, asked, ("common", "special")) == "common"
        # A small model cannot tell what it knows. But a figure that it makes up is another each time.
        if _LOCAL.search(self.question) or any(map(sources.statistics_in, said)):
            return False
        claimed, agreed = sources.amounts_in(text), list[bool]()
        while max(agreed.count(True), agreed.count(False)) < AGREEING:
            again = replace(asker, seed=len(agreed))
            reply = await again.text(NUMBER_ALONE, self.question, NUMBER_TOKENS, temperature=1, whole=False)
            agreed.append(not claimed.isdisjoint(figures.amounts(reply)))
        return agreed[-1]

    def _doubts(self, sentence: str) -> bool:
        # Where a quantity is what was asked for, even a small one is a claim, unless it is advice.
        is_a_count = figures.asks_for_a_quantity(self.question) and "should" not in words(self.question)
        counts = is_a_count and bool(self.sources.amounts_in(sentence))
        return counts or self.sources.lack(sentence) or figures.borrows_a_life(sentence, self.people)


async def admission(asker: Asker) -> str:
    """That it does not know, in the language in force. Told to say so, a small model answers anyway."""
    said = say("I don't know. I have no source for that, and I won't guess.")
    if is_translated():
        return said
    role = f"Translate into {language_name(language())}. Reply with the translation alone."
    return (await asker.text(role, said, ADMISSION_TOKENS, temperature=0)).strip(' "') or said
