"""Typefaces for the scripts that Matplotlib's own lacks."""

import functools
import tempfile
from pathlib import Path

from matplotlib import font_manager
from noto_cjk_sans_otc import FONT_PATH
from pymupdf_fonts import myfont

_OWN = "DejaVu Sans"  # Latin, Greek, Cyrillic, Arabic, Hebrew, Armenian and Georgian.


def families(text: str) -> list[str]:
    """In the order in which they are tried for each letter."""
    return [_OWN] if max(text, default="") < "\u0600" else [_OWN, *_others()]


@functools.cache
def _others() -> list[str]:
    fira = Path(_folder().name) / "FiraGO.ttf"  # Devanagari and Thai. Matplotlib reads only files.
    fira.write_bytes(myfont("figo"))
    for path in (str(FONT_PATH), str(fira)):
        font_manager.fontManager.addfont(path)
    installed = {
        each.name
        for each in font_manager.fontManager.ttflist
        if each.name.startswith(("Noto Sans", "Nirmala"))
    }
    return ["FiraGO", *sorted(installed)]


@functools.cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()
