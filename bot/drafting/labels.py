"""Finds a speaker's own words in a draft that has name labels, others' lines or narration.

Code is never searched, and only the name of someone in the dialogue counts as a label.
"""

from collections.abc import Collection, Iterable
from functools import cached_property

import regex

from bot.drafting.namesakes import DOES, LEAD_IN, OWNS
from bot.models.markup import end_of_turn
from storage.text.markup import mask_code
from storage.text.sentences import sentences

_ROLES = ("user", "assistant")
# `*sighs*` or `(leaning back)` before a sentence. Emphasis is not followed by a capital.
_STAGE_DIRECTION = regex.compile(
    r"^[*(](?:\w+ly )?(?:sigh|\p{Ll}+(?:s|ing))\b[^*)\n]{0,80}[*)][ \t]+(?=[\p{Lu}\"“])", regex.MULTILINE
)
# A bracket that stands before the speech, or in its place: `(Writing as Ada) Tea is best.`
_PREAMBLE = regex.compile(r"\A\(\p{Lu}[^()\n]{8,160}\)(?:\s+(?=[\p{Lu}\"“-])|\s*\Z)")
_SAYS = r"(?:\w+ly )?(?:say|said|repl|respond|ask|add|answer|whisper|murmur|exclaim|interject|chim|paus)\w*"
_SPEECH = regex.compile(r'["“]([^"”]+)(?:["”]|$)')
_COLON = r"[*_\]]*[ ]?[:：](?!//|\d)(?:[*_]+(?=\s|$))?"
_SENTENCE_START = r"(?<=(?<!^\s*\d+)[.!?…][\"”]?[ \t]+|[。！？])(?<!^>.*)"
# What every label has. The patterns that name others differ from room to room and are slow to compile.
_MAY_HAVE_LABEL = regex.compile(r"[:：]|^(?:\#|\*\*|\[|(?:-[ ])?\()", regex.MULTILINE)


class Labels:
    def __init__(self, names: Collection[str], others: Iterable[str]) -> None:
        others = {*others, *_ROLES} - set(names)
        own, other = _any_of(names), _any_of(others)
        lead_ins = _any_of(filter(LEAD_IN.fullmatch, others))
        name = rf"(?:(?P<own>{own})|(?P<other>{other}))"
        aside = r"(?:[*_]*[ ]?\([^()\n]{1,60}\)|['’]s (?i:reply|response|turn)| (?:says|replies|responds))?"
        # At the very start, one's own name is a label in almost any dress.
        self._opening = regex.compile(
            rf"\A(?:(?:Sure|Of course|Certainly|Here)\b[^\n]{{0,60}}\b{own}(?:['’]s \w+)?:\s*\n"
            rf"|[^\w\"“>]*(?:{own}|(?i:assistant)){aside}(?:{_COLON}|[*_]*(?:[\])]| [-–—] |\n)))\s*"
        )
        # It is still a label as "@Note:", "Note (smiling):" and "- (Note)".
        self._lead_in = regex.compile(rf"[^\w@(]*{lead_ins}\W*")
        self._label_pattern = (
            rf"(?:^[ \t]*|{_SENTENCE_START})(?:\#+[ ])?[*_\[\"“]*@?{name}{aside}{_COLON}\s*"
            rf"|^(?:\#+[ ]|\*\*|\[){name}(?:\*\*|\])?[ \t]*(?:\n|[-–—][ ])\s*"
            rf"|^(?:-[ ])?\({name}\)\s*"  # As our own transcripts have it.
            # A script in bullets, as opposed to a list that is led up to.
            rf"|^(?<!(?:[:：]|^\s*(?:[-*]|\d+\.) .*)\s*\n)-[ ]{name}{_COLON}\s*"
            rf"|^{name} said: (?=[\"“][^\n]*[\"”]$)"
        )
        self._self_address = regex.compile(rf"\A(?:(?:as|hey|hi|oh|dear|well),? )?{own}[,!] +(\w)", regex.I)
        self._asks_itself = regex.compile(rf", {own}(?=\?)|(?<=\A(?:No|Yes|But|Ah)), {own}(?=[,.!])")
        self._named_first = regex.compile(rf"\A([*_(]*){own}(['’]s)? (?!here\b|is my\b)(?=\p{{Ll}}+\W+\w+\W)")
        self._named_story = regex.compile(rf'["”],? (?:{own} {_SAYS}|{_SAYS} {own}\b)')
        self._own_story = regex.compile(rf'\A["“][^"”]+["”],? I {_SAYS}(?: \w+ly)?[,.]')
        self._others_story = rf'\A["“][^"”]+["”],? (?:{other} {_SAYS}|{_SAYS} {other}\b)(?=, ["“]|\.?$)'

    @cached_property
    def _label(self) -> regex.Pattern[str]:
        return regex.compile(self._label_pattern, regex.MULTILINE)

    def _find_label(self, prose: str) -> regex.Match[str] | None:
        if (opening := self._opening.match(prose)) or not _MAY_HAVE_LABEL.search(prose):
            return opening
        labels = self._label.finditer(prose)
        return next((label for label in labels if not self._lead_in.fullmatch(label[0])), None)

    def own_lines(self, text: str) -> tuple[str, bool]:
        """The speaker's own words without labels, and whether the draft then went on as someone else."""
        ended = False
        labelled = bool(_PREAMBLE.match(text))
        text = _PREAMBLE.sub("", text)
        if (end := end_of_turn(text)) is not None:
            text, ended = text[:end], True
        while label := self._find_label(mask_code(text)):
            before = text[: label.start()]
            if label.groupdict().get("other"):
                text, ended = before, True
            else:
                text, labelled = before + text[label.end() :], True
        text = _STAGE_DIRECTION.sub("", text.strip())
        text = _unquoted(text) if labelled or len(sentences(text)) > 1 else text
        text = self._self_address.sub(lambda match: match[1].upper(), text)
        return text if "`" in text else self._asks_itself.sub("", text), ended

    def spoken(self, text: str) -> str:
        """From a story such as `"Tea," I say, "is best."`, the words in quotation marks."""
        speech = " ".join(part.strip() for part in _SPEECH.findall(text))
        mostly_speech = self._own_story.match(text) and len(speech) >= len(text) / 3
        if mostly_speech or self._named_story.search(mask_code(text)):
            return regex.sub(r",(?= \p{Lu}|$)", ".", speech)
        return text

    def narrates(self, text: str) -> bool:
        if not (name := self._named_first.match(text)):
            return False
        return bool(name[1] or (OWNS if name[2] else DOES).match(text, name.end()))

    def speaks_for_another(self, text: str) -> bool:
        return text.startswith(('"', "“")) and bool(regex.match(self._others_story, text))


def _any_of(names: Iterable[str]) -> str:
    longest_first = sorted(filter(None, names), key=len, reverse=True)
    return f"(?i:{'|'.join(map(regex.escape, longest_first)) or '(?!)'})"


def _unquoted(text: str) -> str:
    """Models like to put the whole of a character's speech in quotation marks."""
    marks = [index for index, character in enumerate(text) if character in '"“”']
    if marks in ([0], [0, len(text) - 1]):
        return text.strip('"“”').strip()
    return text[:-1] if marks == [len(text) - 1] and text[-2:-1] in ".?!" else text
