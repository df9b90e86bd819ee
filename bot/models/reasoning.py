"""A model's thinking aloud, which is never posted. Its tags come paired, unclosed, or closing only."""

import regex

from bot.models.markup import end_of_turn, unboxed, without_start
from storage.text.markup import mask_code

_THOUGHT = r"(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad|inner_monologue)"  # As in <seed:think>.
# How each family opens its reasoning, and how it closes it.
_FORMS = (
    (rf"<{_THOUGHT}>", rf"</{_THOUGHT}>"),
    (r"\A\s*<(?:analysis|reflection)>", r"</(?:analysis|reflection)>"),
    (r"\[THINK\]", r"\[/THINK\]"),  # Magistral
    (r"◁think▷", r"◁/think▷"),  # Kimi
    (r"<\|channel>", r"<channel\|>"),  # Gemma 4
    # gpt-oss, with its tokens, and as it reads once a server has stripped them.
    (r"<\|channel\|>", r"(?:<\|start\|>assistant)?<\|channel\|>final(?:\s*<\|constrain\|>\w+)?<\|message\|>"),
    (r"\A\s*(?-i:analysis(?=[\p{Lu}\"“]))", r"(?-i:assistant ?final(?=\S)(?!\p{Ll}|[.,])|assistantfinal)"),
    (r"<\|(?:begin_of_thought|START_THINKING)\|>", r"<\|(?:end_of_thought|END_THINKING)\|>"),
    (
        r"\A\s*Here is my thought process:",
        r"Here is my response:(?<=\A\s*Here is my thought process:(?s:.*))",
    ),
    (r"\A\s*Here are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),
    (r"\A\s*Thinking\.\.\.\n", r"\.\.\.done thinking\."),
)
_OPENS = regex.compile("|".join(opens for opens, _ in _FORMS), regex.IGNORECASE)
_CLOSES = regex.compile("|".join(closes for _, closes in _FORMS), regex.IGNORECASE)
_SIGNS = (*"<[◁#", "assistantfinal", "assistant final", "done thinking")
# What is left of an empty thought when a server strips the tokens of Gemma 4 or gpt-oss.
_CHANNEL_NAME = regex.compile(r"\A\s*(?:thought\n|final(?=\p{Lu}))")

# Where the template opens the tag for the model, only the wording shows that a closing tag is to come.
_MAY_BE_THINKING = regex.compile(
    r"\A\s*(?:(?:ok(?:ay)?|alright|hmm+|first|let me|let['’]s see|so,|"
    r"i (?:need|should|have to)|we need|the user|plan)\b|(?-i:analysis)|[<◁][^>▷\s]*\Z)",
    regex.IGNORECASE,
)
_IS_THINKING = regex.compile(
    r"\A\s*(?:ok(?:ay)?|alright|hmm+)\W+(?:so\W+)?the user (?:wants|asks|asked|is asking)\b", regex.IGNORECASE
)


def without_reasoning(raw: str) -> str | None:
    """The reply alone, up to the end of its turn. None while the reasoning goes on."""
    text = after_reasoning(raw)
    return text and text[: end_of_turn(text)].strip()


def after_reasoning(raw: str) -> str | None:
    """What follows the last closing tag, with what stood before a pair. None while it goes on."""
    if _is_plain(raw):
        return None if _IS_THINKING.match(raw) else raw.strip()
    raw = without_start(raw)
    while closing := _closing_tag(raw):
        opening = _OPENS.search(mask_code(raw), 0, closing.start())
        raw = raw[: opening.start() if opening else 0] + raw[closing.end() :]
    raw = _CHANNEL_NAME.sub("", without_start(raw))
    if _OPENS.search(mask_code(raw), 0, _past_end(raw)) or _IS_THINKING.match(raw):
        return None
    return unboxed(raw).strip()


def has_closing_tag(raw: str) -> bool:
    return not _is_plain(raw) and bool(_closing_tag(raw))


def may_be_thinking(so_far: str, *, habitually: bool) -> bool:
    """Whether an unfinished draft might yet turn out to be reasoning. Some models do it `habitually`."""
    return not has_closing_tag(so_far) and (habitually or bool(_MAY_BE_THINKING.match(so_far)))


def _is_plain(raw: str) -> bool:
    """Most drafts are, and each is looked at many times as it grows, so they are spared the searches."""
    return not (any(sign in raw for sign in _SIGNS) or _CHANNEL_NAME.match(raw) or _OPENS.match(raw))


def _closing_tag(raw: str) -> regex.Match[str] | None:
    """Reasoning may leave a code fence open, which would hide its closing tag."""
    return _CLOSES.search(mask_code(raw)) or (_CLOSES.search(raw) if _OPENS.match(raw.lstrip()) else None)


def _past_end(raw: str) -> int:
    """A model that is not stopped may begin to reason about a further turn, which spoils nothing."""
    end = end_of_turn(raw)
    return end if end and raw[:end].strip() and not _OPENS.match(raw, end) else len(raw)
