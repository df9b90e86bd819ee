"""Checks a model's draft for hard faults, which are never posted. What can be mended is mended.

Ordinary text comes through untouched. Code is never searched, and only the name of someone in the
dialogue counts as a label.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import regex

from bot.conversation.sentences import RUN, Run, mask_code, runs, sentences, whole_sentences, words

# A draft with this share of its words lifted from one earlier turn is a copy of it.
COPY_SHARE = 0.8
# "Yes, I do." may be said twice.
SHORTEST_COPY = 5
FULL_TURN_WORDS = 30

_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_THOUGHT_OPENS = regex.compile(rf"<{_THOUGHT}>|\[THINK\]", regex.IGNORECASE)
_THOUGHT_CLOSES = regex.compile(rf"</{_THOUGHT}>|\[/THINK\]", regex.IGNORECASE)
_CONTROL_TOKEN = regex.compile(r"<\|[\w-]+\|>|<(?:start|end)_of_turn>|\[/?INST\]|</s>")
_STUTTER = re.compile(r"(\w.{0,59}?)\1{5,}", re.DOTALL)
_ASSISTANT = regex.compile(
    r"\b(?:as an AI\b|I(?:['’]m| am) (?:just |only )?an AI\b|"
    r"(?:as|I['’]m|I am) an? (?:large )?language model|"
    r"my (?:system prompt|instructions say))",
    regex.IGNORECASE,
)
_STAGE_DIRECTION = regex.compile(
    r"\A[*(](?i:(?:\w+ly )?(?:sigh|(?:sigh|smil|laugh|lean|nodd?|paus|grinn?|look|frown|chuckl|giggl|shrug|"
    r"tilt|rais|scratch|whisper|blink|smirk|wink)(?:e?s|ing)))\b[^*)\n]{0,80}[*)]\s+(?=[\p{Lu}\"“])"
)
_SAYS = r"(?:\w+ly )?(?:say|said|repl|respond|ask|add|answer|whisper|murmur|exclaim|interject|chim)\w*"
_ROLES = ("user", "human", "assistant", "system")


@dataclass(frozen=True)
class Checked:
    text: str
    fault: str | None = None  # Why it cannot be posted.


class DraftChecker:
    """Checks drafts of one turn."""

    def __init__(
        self,
        names: Collection[str],
        others: Iterable[str],
        earlier: Iterable[str],
        instructions: Collection[str],
    ) -> None:
        own, other = _any_of(names), _any_of({*others, *_ROLES} - set(names))
        self._label = _label_pattern(own, other)
        self._self_address = regex.compile(rf"\A(?:(?:as|hey|hi|oh|dear|well),? )?{own}[,!] +(\w)", regex.I)
        self._asks_itself = regex.compile(rf", {own}(?=\?)")
        self._narration = regex.compile(rf"\A[*_(]*{own}(?:['’]s)? (?!here\b|is my\b)\p{{Ll}}+\W+\w+\W")
        # A story about the speaker: `"Tea," I say`, or `"Tea," said Ada`.
        self._own_story = regex.compile(
            rf'\A["“][^"”]+["”],? (?:I|[Ss]?[Hh]e) {_SAYS}|["”],? (?:{own} {_SAYS}|{_SAYS} {own}\b)'
        )
        self._others_story = regex.compile(
            rf'\A["“][^"”]+["”],? (?:{other} {_SAYS}|{_SAYS} {other}\b)(?=, ["“]|\.?$)'
        )
        self._earlier = [(words(text), runs(text)) for text in earlier]
        self._instructions: set[Run] = set().union(*map(runs, instructions))
        # Those too short for a run count when a whole sentence is repeated.
        self._orders = {tuple(words(each)) for text in instructions for each in sentences(text)}

    def check(self, raw: str, *, cut_off: bool) -> Checked:
        text = without_reasoning(raw)
        if text is None:
            return Checked("", "unfinished reasoning")
        text, ended = self._own_lines(text)
        if (ended and not text) or self._others_story.match(text):
            return Checked("", "lines for someone else")
        if self._own_story.search(mask_code(text)):
            text = _only_speech(text)
        text, looped = _before_loop(text)
        if looped or (cut_off and not ended):
            text = whole_sentences(text)
            if not text:
                return Checked("", "a loop" if looped else "cut off")
        if self._narration.match(text):
            return Checked("", "narration")
        if any(self._leaks(sentence) for sentence in sentences(text)):
            text = "".join(sentence for sentence in sentences(text) if not self._leaks(sentence)).strip()
            if len(words(text)) < RUN or self._leaks(text):
                return Checked("", "leaked instructions")
        if not regex.search(r"[\w\p{Emoji_Presentation}]", text):
            return Checked("", "empty")
        if self._is_copy(text):
            return Checked("", "a copy of an earlier turn")
        return Checked(text)

    def has_gone_wrong(self, so_far: str) -> bool:
        """Whether a stream can be stopped, because nothing that follows could be posted."""
        text = without_reasoning(so_far)
        if not text:
            return False
        text, ended = self._own_lines(text)
        copying = len(words(text)) >= 3 * RUN and self._is_copy(text)
        return ended or copying or _before_loop(text)[1] or bool(self._narration.match(text))

    def rounded_off(self, so_far: str) -> str | None:
        """The raw draft up to the question that completes a turn, if any. Small models ramble on."""
        if _THOUGHT_OPENS.search(so_far) or "```" in so_far:
            return None
        for question in regex.finditer(r"\?(?=\s)", so_far):
            text = so_far[: question.end()]
            if len(words(text)) >= FULL_TURN_WORDS and sum(map(text.count, '"“”')) % 2 == 0:
                return text
        return None

    def preview(self, so_far: str) -> str:
        """What of an unfinished draft may be shown."""
        return self._own_lines(without_reasoning(so_far) or "")[0]

    def _own_lines(self, text: str) -> tuple[str, bool]:
        """The speaker's own words without labels, and whether the draft then went on as someone else."""
        ended = False
        if token := _CONTROL_TOKEN.search(mask_code(text)):
            text, ended = text[: token.start()], True
        labelled = False
        while label := self._label.search(mask_code(text)):
            before = text[: label.start()]
            if label["other"]:
                text, ended = before, True
            else:
                text, labelled = before + text[label.end() :], True
        text = _STAGE_DIRECTION.sub("", text.strip())
        text = self._self_address.sub(lambda match: match[1].upper(), text)
        text = text if "`" in text else self._asks_itself.sub("", text)
        return _unquoted(text) if labelled or len(sentences(text)) > 1 else text, ended

    def _leaks(self, text: str) -> bool:
        prose = mask_code(text)
        if len(said := tuple(words(prose))) >= SHORTEST_COPY and said in self._orders:
            return True
        return bool(_ASSISTANT.search(prose)) or not self._instructions.isdisjoint(runs(prose))

    def _is_copy(self, text: str) -> bool:
        own, own_runs = words(text), runs(text)
        return any(
            (len(own) >= SHORTEST_COPY and own == earlier)
            or (len(own) >= 2 * RUN and len(own_runs & earlier_runs) >= COPY_SHARE * len(own_runs))
            for earlier, earlier_runs in self._earlier
        )


def _any_of(names: Iterable[str]) -> str:
    return (
        "(?i:" + "|".join(regex.escape(name) for name in sorted(names, key=len, reverse=True) if name) + ")"
    )


def _label_pattern(own: str, other: str) -> regex.Pattern[str]:
    """`Ada:`, `**Ada:**`, `[Ada]:`, `Ada (smiling):` or `Ada says:` at the start of a line or a sentence."""
    name = rf"(?:(?P<own>{own}|(?<=\A\W*)(?i:assistant|reply|response))|(?P<other>{other}))"
    aside = r"(?:[*_]*[ ]?\([^()\n]{1,60}\)|['’]s (?i:reply|response|turn)| (?:says|replies|responds))?"
    colon = r"(?:[*_\]]*[ ]?[:：](?://|\d)(*SKIP)(*FAIL)|[*_\]]*[ ]?[:：](?:[*_]+(?=\s|$))?)"
    return regex.compile(
        rf"(?:^[ \t]*|(?<=[^\d\s][.!?…][\"”]?[ \t]+)(?<!^>.*))(?:\#+[ ])?[*_\[\"“]*@?{name}{aside}{colon}\s*"
        rf"|^(?:\#+[ ]|\*\*|\[){name}(?:\*\*|\])?[ \t]*\n\s*",
        regex.MULTILINE,
    )


def without_reasoning(raw: str) -> str | None:
    """What follows the last closing tag, with what stood before a pair. None if a tag is still open."""
    while closing := _THOUGHT_CLOSES.search(mask_code(raw)):
        opening = _THOUGHT_OPENS.search(mask_code(raw), 0, closing.start())
        raw = raw[: opening.start() if opening else 0] + raw[closing.end() :]
    return None if _THOUGHT_OPENS.search(mask_code(raw)) else raw.strip()


def _unquoted(text: str) -> str:
    """Models like to put the whole of a character's speech in quotation marks."""
    marks = [index for index, character in enumerate(text) if character in '"“”']
    if marks in ([0], [0, len(text) - 1]):
        return text.strip('"“”').strip()
    return text[:-1] if marks == [len(text) - 1] and text[-2:-1] in ".?!" else text


def _only_speech(story: str) -> str:
    """From `"Tea," I say, "is best."` the words in quotation marks."""
    speech = " ".join(part.strip() for part in regex.findall(r'["“]([^"”]+)(?:["”]|$)', story))
    return regex.sub(r",(?= \p{Lu}|$)", ".", speech)


def _before_loop(text: str) -> tuple[str, bool]:
    """The text up to where it starts to repeat itself, and whether it does."""
    for stutter in _STUTTER.finditer(mask_code(text)):
        if len(stutter[0]) >= 30 and not stutter[0].isdigit():
            return text[: stutter.start() + len(stutter[1])], True
    seen: Counter[Run] = Counter()
    kept = ""
    first_repeat = None
    for sentence in sentences(text):
        key = tuple(words(mask_code(sentence)))
        seen[key] += 1
        if key and seen[key] > 1:
            first_repeat = first_repeat or kept
            # A short refrain may come back; a long sentence may not.
            if len(key) >= RUN or seen[key] > 3:
                return first_repeat, True
        kept += sentence
    return text, False
