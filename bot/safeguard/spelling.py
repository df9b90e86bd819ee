"""Undoes the usual ways of disguising a word."""

import unicodedata

import regex

_LOOKALIKES = str.maketrans("аеорсхуѕіјкмтԁɡαεορχυικνıꜱᴇᴀᴏ", "aeopcxysijkmtdgaeopxuikviseao")
_STAND_INS = str.maketrans("013457@$!€", "oieastasie")
_BLANKS = "ᅟᅠㅤﾠ⠀"  # Letters and signs by category, yet nothing shows.

_MIXED_SCRIPT = regex.compile(r"\b(?=\w*[a-z])\w*[^\W\x00-\x7f]\w*")
_WITH_STAND_INS = regex.compile(
    r"(?<=[a-z])[013457@$!€]+(?=[a-z])|[0135$](?=[a-z0-9]{2})|(?<=[a-z]{2})[0135]\b"
)
_SPACED_OUT = regex.compile(r"(?<![\w'])(?![ai] )\w(?:[ .\-_/*|,\n]{1,3}\w\b){2,}")
_MARKUP = regex.compile(r"[*_~`|\\]+|</?\w{1,8}>")
_STRETCHED = regex.compile(r"([a-z])\1{2,}")


def plain(text: str) -> str:
    """In lower case, without accents or invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).casefold().replace("’", "'")
        seen = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf") and c not in _BLANKS)
        text = unicodedata.normalize("NFC", "".join(seen))
        text = _MIXED_SCRIPT.sub(lambda word: word[0].translate(_LOOKALIKES), text)
    return text.lower()


def readings(text: str) -> set[str]:
    """The text as written, and as it reads with each kind of disguise taken off. Most texts have one."""
    written = plain(text)
    bare = _WITH_STAND_INS.sub(lambda run: run[0].translate(_STAND_INS), _MARKUP.sub("", written))
    joined = _SPACED_OUT.sub(lambda run: regex.sub(r"[\W_]", "", run[0]), bare)
    found = {
        written.replace("_", " "),
        _STRETCHED.sub(r"\1", joined),
        _STRETCHED.sub(r"\1\1", joined),
        joined.translate(_LOOKALIKES),
    }
    return {" ".join(reading.replace("-", " ").split()) for reading in found}
