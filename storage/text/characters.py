"""Takes out the characters that cannot be seen, and that could garble what is shown around them."""

import re
import unicodedata

import regex

_COLOURS = re.compile(r"\x1b\[[\d;]*+m")
_LINE_END = re.compile(r"\r\r\n|\r\n?|[\v\f\x85\u2028\u2029]")
# Joiners stay: some scripts and emoji are spelt with them.
_UNSEEN = regex.compile(r"[\p{Cc}\p{Cf}\p{Cs}\p{Cn}--[\t\n\u200c\u200d]]+", regex.V1)
_BREAKS_A_LINE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")


def printable(text: str) -> str:
    """The text with plain spaces and line ends, and without controls, direction marks or half emoji."""
    text = _LINE_END.sub("\n", _COLOURS.sub("", text)).replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text))


def unbroken_runs(text: str) -> list[str]:
    """The text's own characters, split at line ends, controls and turns of direction."""
    return _BREAKS_A_LINE.split(text)


def one_line(text: str) -> str:
    return " ".join(unbroken_runs(text))
