"""A model's thinking aloud, which is never posted. Its tags come paired, unclosed, or closing only."""

import regex

from bot.conversation.sentences import mask_code

_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_OPENS = regex.compile(rf"<{_THOUGHT}>|\[THINK\]", regex.IGNORECASE)
_CLOSES = regex.compile(rf"</{_THOUGHT}>|\[/THINK\]", regex.IGNORECASE)

# Where the template opens the tag for the model, only the wording shows that a closing tag is to come.
_MAY_BE_THINKING = regex.compile(
    r"\A\s*(?:ok(?:ay)?|alright|hmm+|first|let me|let['’]s see|so,|"
    r"i (?:need|should|have to)|we need|the user|plan)\b",
    regex.IGNORECASE,
)
_IS_THINKING = regex.compile(
    r"\A\s*(?:ok(?:ay)?|alright|hmm+)\W+(?:so\W+)?the user (?:wants|asks|asked|is asking)\b", regex.IGNORECASE
)


def without_reasoning(raw: str) -> str | None:
    """What follows the last closing tag, with what stood before a pair. None while it goes on."""
    while closing := _CLOSES.search(mask_code(raw)):
        opening = _OPENS.search(mask_code(raw), 0, closing.start())
        raw = raw[: opening.start() if opening else 0] + raw[closing.end() :]
    return None if _OPENS.search(mask_code(raw)) or _IS_THINKING.match(raw) else raw.strip()


def has_closing_tag(raw: str) -> bool:
    return bool(_CLOSES.search(mask_code(raw)))


def may_be_thinking(so_far: str, *, habitually: bool) -> bool:
    """Whether an unfinished draft might yet turn out to be reasoning. Some models do it `habitually`."""
    return not has_closing_tag(so_far) and (habitually or bool(_MAY_BE_THINKING.match(so_far)))
