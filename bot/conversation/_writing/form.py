"""Holds the circle's own turns to a form: given first words, a few sentences, and a question.

Small models ignore such requests, so the server is given a pattern to sample within. It only ever rules
how a sentence begins. Forbid a model the comma or the question mark that it wants, and it loops instead.
"""

import json
import re
from collections.abc import Sequence

import numpy as np

from analysis.wording import read_wording
from bot.conversation._choosing.steering import Move
from bot.conversation._writing.quality import OPENING_WORDS
from bot.text.sentences import sentence_ends, words
from personas import Persona

# Told only to disagree, a small model agrees. Given its first words it does not.
OBJECTIONS = ("No", "I disagree", "Not so", "That is wrong", "I doubt it", "Wrong")
PUZZLED = ("I do not know the word", "I do not get the word", "that is a big word,")
HARD_WORDS = 3
NAMING = 0.85  # The share of openings that name the last speaker.
TOKENS_A_SENTENCE = 60

# None begins with a common word, as "Is" does with "I": the model would take that token, and misspell.
_ASKS = "(Who |Why |How |Where |Would |What [bce-z])"
# Anything but "What d" and "What a", or every other turn would ask "What are your thoughts?".
_BEGINS = "([A-VX-Z]|W[a-gi-z]|Wh[b-z]|What[ '’][bce-z])"
_WORDS = r'([^.!?"\\\x00-\x1f]|[.][0-9])'
_SMALL = "that|which|where|when|with|from|into|will|would|could|have|than|they|their|your|same|most|instead"
_NOUN = rf"(?!(?:{_SMALL})\b)[a-z][a-z-]{{3,}}"
_THING = re.compile(rf"\b(?:[Tt]he|[Aa]n?) {_NOUN}(?: {_NOUN})?(?: of (?:the )?{_NOUN})?\b(?!['’])")
_JSON_STRING = re.compile(r'\s*"((?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*)(?:"\s*|\\\w*)?')
_FENCED = re.compile(r'\s*```(?:json)?\s*(["{].*?)(?:\s*`{1,3}\s*)?', re.DOTALL)
_JSON_OBJECT = re.compile(r'\s*\{\s*"[\w -]+"\s*:\s*(".*?)(?:(?<=")\s*\}\s*)?', re.DOTALL)


def is_english(texts: Sequence[str]) -> bool:
    """The form's words are English, and must not pull a talk out of its own language."""
    return all(read_wording([text], sentiment=False).english[0] for text in texts)


def opening(
    persona: Persona,
    move: Move | None,
    to: str | None,
    earlier: Sequence[str],
    rng: np.random.Generator,
    *,
    in_voice: bool,
) -> str | None:
    """First words that no earlier turn had. `in_voice` takes them from the persona's own openers."""
    said = " ".join(earlier).casefold()
    own = PUZZLED if move == "puzzle" else persona.openers if in_voice else ()
    stems = [stem for stem in own if stem.casefold() not in said] or own or ("",)
    leads = OBJECTIONS if move == "challenge" else ("",)
    name = to if to and (move == "challenge" or rng.random() < NAMING) else ""
    choices = [_joined(lead, name, stem) for lead in leads for stem in stems if lead or stem]
    used = [words(text)[:OPENING_WORDS] for text in earlier]
    fresh = [choice for choice in choices if words(choice)[:OPENING_WORDS] not in used] or choices
    return fresh[rng.integers(len(fresh))] if fresh else None


def _joined(objection: str, name: str, stem: str) -> str:
    capitalised = stem[:1].upper() + stem[1:]
    if objection:
        address = ", ".join(filter(None, [objection, name]))
        return f"{address}. {capitalised}" if stem else f"{address},"
    return f"{name}, {stem}" if name else capitalised


def handle(earlier: Sequence[str]) -> tuple[int, int] | None:
    """Where the last turn names a thing that the next can take hold of: its longest "the ...".

    It must be new, or one phrase is passed round for ever, and stand before the closing question, or that
    is asked again.
    """
    *before, last = earlier
    old = {word for text in before[-2:] for word in words(text) if len(word) > 3}
    end = max((at for at in sentence_ends(last) if at < len(last)), default=len(last))
    new = [thing.span() for thing in _THING.finditer(last, 0, end) if old.isdisjoint(words(thing[0]))]
    return max(new, key=lambda span: span[1] - span[0], default=None)


def hard_words(text: str) -> list[str]:
    """The longest. Left to choose, a small model asks about a word that nobody said."""
    return sorted(dict.fromkeys(re.findall(r"\b[a-z]{6,}\b", text)), key=len, reverse=True)[:HARD_WORDS]


def pattern(first_words: str | None, reply_tokens: int, then_one_of: Sequence[str] = ()) -> str:
    """In the few constructs that Python, Ollama and llama.cpp read alike."""
    literal = first_words and not re.search(r'["\\\[\]^\x00-\x1f]', first_words)
    start = re.sub(r"[.?*+(){}|$]", r"[\g<0>]", first_words or "") if literal else "[A-Z]"
    if literal and then_one_of:
        start += f" '({'|'.join(then_one_of)})"
    more = max(reply_tokens // TOKENS_A_SENTENCE - 2, 0)
    between = f"({_WORDS}+[.!] ){{0,{more}}}" if more else ""
    return f"^{start}{_WORDS}*[.!?] {between}{_BEGINS}{_WORDS}*([?]|[.!] {_ASKS}{_WORDS}+[.?])$"


def unwrapped(so_far: str) -> str:
    """A server keeps to a pattern by writing a JSON string.

    One that ignores it, as Ollama's cloud does, writes plain text, or JSON in a dress of the model's own.
    """
    inner = so_far
    for wrapper in (_FENCED, _JSON_OBJECT):
        inner = found[1] if (found := wrapper.fullmatch(inner)) else inner
    if not (string := _JSON_STRING.fullmatch(inner)):
        return so_far
    return str(json.loads(f'"{string[1]}"', strict=False)).encode(errors="ignore").decode()


def chosen(reply: str, options: Sequence[str]) -> str | None:
    """The option that a reply picks. Held to no pattern, a model may put it in a sentence."""
    # In lower case, the letter A is a word.
    spelt = {each: each if len(each) == 1 else f"(?i:{each})" for each in options}
    for each, word in spelt.items():
        if re.match(rf"\W*(?:\w+: \W*)?(?:{word}\b|(?i:{each})\W*$)", reply):
            return each
    named = [each for each, word in spelt.items() if re.search(rf"\b{word}\b", reply)]
    return named[0] if len(named) == 1 and not re.search(r"\bnot\b|n['’]t\b", reply) else None
