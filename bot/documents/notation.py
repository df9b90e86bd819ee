"""Plain characters for what a file says by its type alone: raised figures, and fonts of symbols."""

import re

_ORDINAL = re.compile(r"(?i)(?:st|nd|rd|th|[eè]r?e?|[eè]me|[oa])\W*|\W*")
_RAISED_AGAIN = re.compile(r"(?<=\^[-+−\d])\^|(?<=\^[-+−\d]\d)\^")
_SYMBOL = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ£³´¸¹»·¥®¬Öå",
    "αβχδεφγηιϕκλµνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥×÷≠≈•∞→←√∑",
)
_WINGDINGS = str.maketrans("üûþý¨o§", "✓✗☑☒☐☐•")
# Office moves the characters of such fonts into this private range.
_PRIVATE = {0xF000 + code: code for code in range(32, 256)}


def raised(text: str) -> str:
    """With a caret, so that ten to the sixth is not 106. The end of "3rd" needs none."""
    return text if _ORDINAL.fullmatch(text) and text.strip() not in ("-", "+", "−") else f"^{text}"


def joined(text: str) -> str:
    """With one caret for an exponent that was raised in pieces."""
    return _RAISED_AGAIN.sub("", text)


def in_font(text: str, font: str) -> str:
    """The characters that a reader sees. Those of the private range are Symbol's, unless a font says not."""
    if "Wingdings" in font:
        return text.translate(_PRIVATE).translate(_WINGDINGS)
    if re.fullmatch(r"(?:\w{6}\+)?Symbol(?:MT|\d*)", font):
        return text.translate(_PRIVATE).translate(_SYMBOL)
    return re.sub("[\uf020-\uf0ff]", lambda found: in_font(found[0], "Symbol"), text)
