"""Finds the links in a chat message, in time linear in its length."""

import re
from collections.abc import Iterator

_TILDE_FENCE = re.compile(r"^~~~++[^~\n]*+$.*?(?:^~~~|\Z)", re.MULTILINE | re.DOTALL)
_BACKTICKS = re.compile(r"(`+)")
_STOPS = r"""\s\x00-\x1f<>"|“”«»。、，！？（）「」"""
# Brackets belong to a link only in pairs: Wikipedia's do, and those of `[words](link)` do not.
_LINK = re.compile(
    rf"(_?)(https?://)((?:[^{_STOPS}`()\[\]]|\([^{_STOPS}()]*+\)|\[[^{_STOPS}\[\]]*+\])++)", re.IGNORECASE
)
_TRAILING = ".,;:!?'’…*~"


def links_in(text: str) -> list[str]:
    """The http and https links outside code, each once, in order."""
    links = []
    for prose in _outside_code(text):
        for emphasis, scheme, rest in _LINK.findall(prose):
            # Video IDs can end in an underscore, so one is dropped only where another opened.
            if rest := rest.rstrip(_TRAILING + emphasis):
                links.append(scheme + rest)
    return list(dict.fromkeys(links))


def _outside_code(text: str) -> Iterator[str]:
    """Code runs from some backticks to as many again. Backticks that nothing closes are only text."""
    pieces = _BACKTICKS.split(_TILDE_FENCE.sub("", text))
    last = {piece: index for index, piece in enumerate(pieces)}
    opened = None
    for index, piece in enumerate(pieces):
        if opened:
            opened = None if piece == opened else opened
        elif not piece.startswith("`"):
            yield piece
        elif last[piece] > index:
            opened = piece
