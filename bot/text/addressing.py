"""Finds the personas that a message addresses, as opposed to those it merely talks about."""

import regex

from personas import Cast
from personas.persona import fold
from storage.text.markup import spoken

# These scripts put no space between a name and what follows it.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[\w--{_UNSPACED}]"

_EMPHASIS = regex.compile(r"[*~|]+|(?<![^\W_])_+|_+(?![^\W_])")

_GREETING = (
    r"(?:(?:hey+|hi+|hello)(?: there)?|hiya|yo|dear|thanks|thank you|thx|ty|"
    r"good (?:morning|evening|night)|morning|bye|hola|hallo|salut|bonjour|ciao|"
    r"привет|你好|您好|请问|谢谢|こんにちは|ねえ)"
)
_FILLER = (
    r"(?:(?:good|great|fair) point|sorry|please|ok(?:ay)?|so|"
    r"and|but|well|now|also|oh|yes|yeah|no|wait|um+|hm+|lol|right|alright)"
)
_SENTENCE_START = r"(?:^|[.!?…。\n¿¡(])[^\w\n@]*"
_AND = r"(?:and|&|\+|or|und|et|y|и|和)"
# What follows a name when it is spoken to: a pause, or words meant for "you".
_PAUSE = regex.compile(r"[ \t]*(?:[,:;?!…—–、،؟]|\.\.|-\s|[^\w\n.'’]*(?:\n|$))")
_TO_YOU = regex.compile(
    r"\s+(?:what|whats|why|how|hows|where|please|pls|you|your|(?:tell|give|help|show) (?:me|us)|explain|"
    r"any thoughts|thoughts|(?:who|when|which) (?:is|are|do|does|would|should)|"
    r"(?:do|did|can|could|would|will|are|were|have|should|don['’]?t) (?:you|u|we|i)|"
    r"is (?:it|that|this|there))\b"
    r"|你|您|请|請|(?:さん|ちゃん|くん|君|様)(?![はがのをにもと])"
)
_SENTENCE_END = regex.compile(r"[ \t]*(?:[.?!…。؟]|[^\w\n]*(?:\n|$))")
_ASKED_BEFORE = regex.compile(
    r"(?:[,、،]|\b(?:(?:about|and) you|you (?:think|say|reckon|agree)|your (?:take|view|thoughts)|"
    r"(?:can|could|would) you (?:explain|say|repeat|answer) (?:that|this|it|more)))\s*$"
)
_ASIDE_ABOUT = regex.compile(
    r"\s*,\s*(?:who(?= is| was| has)|whose|is|was|has|had|said|says|and|or|however,|too,|for one,)"
    r"(?!\w)(?![^.!\n]*\?)"
)
_OPENING = regex.compile(rf"{_SENTENCE_START}(?:(?:{_FILLER}|{_GREETING})[\s,!]*)*$")
_GREETED = regex.compile(rf"(?<!{_LETTER}){_GREETING}[\s,!]*$", regex.V1)
_LIST_GAP = regex.compile(rf"\s*+(?:[,、]\s*+)?(?:(?P<and>{_AND})\s*+)?")
# A bridge puts the sender before each line, as in "<kit> hello" or "[irc] <kit> hello".
_RELAYED = regex.compile(r"^(?:(?:<[^<>\n]{1,60}>|\[[^][\n]{1,60}\]):? +){1,2}")
_LOOK_BACK = 80


class Addressing:
    def __init__(self, cast: Cast) -> None:
        exact = {" ".join(fold(name).split()): p.name for p in cast for name in p.names}
        # Emphasis is taken out of a message before names are looked for, and so out of a name like ~Ada~.
        bare = {" ".join(_EMPHASIS.sub("", name).split()) or name: persona for name, persona in exact.items()}
        self._personas = bare | exact
        longest_first = sorted(self._personas, key=len, reverse=True)
        names = "|".join(r"\s+".join(map(regex.escape, name.split())) for name in longest_first)
        self._name = regex.compile(
            rf"(?:\G/?(?=@)|(?<!{_LETTER}|{_LETTER}[-/@]))(?P<at>@)?(?P<name>{names})"
            rf"(?:(?<={_UNSPACED})|(?!{_LETTER}|[-.:]{_LETTER}|@(?!{names})\w))",
            regex.V1,
        )

    def find(self, text: str) -> list[str]:
        """The personas addressed, each once, in the order in which they are named."""
        speech = _EMPHASIS.sub("", spoken(fold(_RELAYED.sub("", text))))
        found = [match for run in self._runs(speech) for match in _addressed(speech, run)]
        return list(dict.fromkeys(self._personas[" ".join(match["name"].split())] for match in found))

    def _runs(self, speech: str) -> list[list[regex.Match[str]]]:
        """Names that stand together, as in "Orin, Tala and Luma", are addressed together or not at all."""
        runs: list[list[regex.Match[str]]] = []
        for match in self._name.finditer(speech):
            if runs and _LIST_GAP.fullmatch(speech, runs[-1][-1].end(), match.start()):
                runs[-1].append(match)
            else:
                runs.append([match])
        return runs


def _addressed(speech: str, run: list[regex.Match[str]]) -> list[regex.Match[str]]:
    start, end = run[0].start(), run[-1].end()
    # Marked where it is cut, so that the cut cannot pass for the start of the message.
    before = speech[:start] if start <= _LOOK_BACK else "x" + speech[start - _LOOK_BACK : start]
    opens = bool(_OPENING.search(before))
    alone = start == 0 and speech[end:].strip() == "."
    aside = _ASIDE_ABOUT.match(speech, end) or speech.startswith(("'s", "’s"), end)
    if not aside and (
        (opens and (alone or _PAUSE.match(speech, end) or _TO_YOU.match(speech, end)))
        or (_GREETED.search(before) and (opens or _SENTENCE_END.match(speech, end)))
        or (_ASKED_BEFORE.search(before) and _SENTENCE_END.match(speech, end))
        or (before.rstrip().endswith(",") and speech.startswith(",", end))
    ):
        return run
    # In "Luma, Orin is wrong" the last name starts the sentence, and those before it are addressed.
    gap = _LIST_GAP.fullmatch(speech, run[-2].end(), run[-1].start()) if len(run) > 1 else None
    called = []
    if gap and "," in gap[0] and not gap["and"]:
        # In "I agree with Tala, Orin" it is the other way round.
        called = run[:-1] if opens else run[1:] if len(run) == 2 and _SENTENCE_END.match(speech, end) else []
    return [match for match in run if match["at"] or match in called]


def without_call(text: str) -> str:
    """Embedded with its "@Orin", a question is nearer to every other call than to its own subject."""
    return regex.sub(r"^(?:@\w+[\s,:]+){1,8}(?=\S)", "", text)
