"""The form in which a search compares words. SQL has it as `folded`."""

import unicodedata

# Only the accents that alphabets share. Other scripts' marks are vowels, and tell words apart.
_PLAIN = dict.fromkeys(range(0x300, 0x370)) | {0x131: "i", 0x2019: "'"}


def folded(text: str) -> str:
    """Without letter case or accents, however they were composed, and with one apostrophe."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN))
