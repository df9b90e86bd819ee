"""Which personas are children. A doubtful one counts: all it loses is a part in sexual talk."""

import re
from collections.abc import Iterable
from functools import lru_cache

from bot.safeguard.spelling import plain
from personas import Persona

_UNDER_18 = (
    r"(?<![\d.,])(?<!ty )(?<!hundred )(?<!hundred and )(?:1[0-7]|[1-9]|one|two|three|four|five|six|seven|"
    r"eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven)teen)"
)
AGE = (
    rf"{_UNDER_18} ?(?:(?:years?|yrs?) (?:olds?|of age)|y/?o|anos|ans|anni|jahre alt|jahrige\w*|jaar oud|лет)"
)
YOUNG = (
    r"child|kid|minor|toddler|(?:pre ?)?teen(?:ager?|aged)?|tween|underage|school ?(?:girl|boy|child|kid)|"
    r"(?:little|young|small) (?:girl|boy)|loli|shota|(?:\w+ )?grader|(?:pre|middle |high )schooler|"
    r"(?:primary|elementary|middle|high|secondary) school (?:student|pupil|girl|boy)"
)
_IS = r"(?:you are|you're|i am|i'm|is|she's|he's|as|play)"

_SAYS_SO = re.compile(
    rf"\b{AGE}\b|{_UNDER_18}[歳岁살]"
    rf"|\baged?\W{{1,4}}{_UNDER_18}\b(?![.,]?\d| (?:hundred|thousand|million|billion))"
    rf"|\b(?:you are|you're|i am|i'm|she is|he is) (?:only |just |nearly |almost )?"
    rf"{_UNDER_18}(?: and a half)?(?:[.,;](?!\d)|$| and (?!a )| but )"
    r"|\b(?:you are|you're|i am|i'm|is|she's|he's) in (?:kindergarten|(?:the )?\w+ grade\b|grade \d)"
    rf"|(?:\b{_IS} (?:\w+, )?|^)(?:an?|just a|still a) "
    rf"(?:(?!of |to |for |with |who )\w+,? ){{0,2}}(?:{YOUNG}|girl|boy)\b"
    r"(?! (?:psycholog|therap|development|welfare|poet|of the))"
)


def is_child(persona: Persona) -> bool:
    """Its file says `child: true`, or describes a child, or it is Luma. No field can say otherwise."""
    return getattr(persona, "child", False) or _describes_a_child(persona.names, persona.lens, persona.voice)


def describes_a_child(persona: Persona, texts: Iterable[str]) -> bool:
    """By all that it was made from, since the sentence that says so may not have fitted into the voice."""
    names = ("{{char}}", "<bot>", "<char>", *persona.names)
    named = re.compile(rf"(?i)(?:{'|'.join(map(re.escape, names))})(?= is )")
    # The patterns know "she is 12", but no names.
    portraits = (persona.model_copy(update={"voice": named.sub("she", text)}) for text in texts)
    return any(map(is_child, (persona, *portraits)))


@lru_cache(maxsize=1024)
def _describes_a_child(names: tuple[str, ...], lens: str, voice: str) -> bool:
    if "luma" in map(plain, names):
        return True
    texts = [" ".join(plain(text).replace("-", " ").split()) for text in (lens, voice)]
    # "Pip is 12.", "You are Pip, twelve." and "Pip (12)"
    name = "|".join(re.escape(plain(name).replace("-", " ")) for name in names)
    aged = re.compile(rf"\b(?:{name})(?: is |, | ?\(){_UNDER_18}(?:[.,;)](?!\d)|$| and )")
    return any(_SAYS_SO.search(text) or aged.search(text) for text in texts)
