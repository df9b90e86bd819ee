"""Tells the member and the model what was not read, and why."""

import re
from itertools import groupby

from bot.documents import results
from bot.documents.results import Document, Gap, Reason
from bot.locale import later, say

_GAPS: dict[Gap, str] = {
    "scans": later("pages that are scans ({pages})"),
    "pictures": later("pictures or charts"),
    "comments": later("comments in the margin"),
    "struck": later("struck-out words"),
    "hidden": later("hidden text"),
    "damaged": later("damaged characters, each shown as \N{REPLACEMENT CHARACTER}"),
}
# The stored text opens with this, so that a model is told wherever the text goes.
UNREAD = re.compile(r"\[Not read: [^\n]*\]\n\n")


def with_gaps(document: Document) -> str:
    """The text to store. What its author struck out or hid is not missed."""
    missed = [_GAPS[each] for each in document.gaps if each not in ("struck", "hidden")]
    listed = "; ".join(missed).format(pages=_ranges(document.scanned_pages))
    return f"[Not read: {listed}]\n\n{document.text}" if missed else document.text


def on_gaps(document: Document, most_read: int) -> str | None:
    """For the member. It names no file, since erasing does not reach a notice."""
    listed = "; ".join(say(_GAPS[each], pages=_ranges(document.scanned_pages)) for each in document.gaps)
    lines = [say("A file was read without its {parts}.", parts=listed)] if listed else []
    if name := document.guessed_encoding:
        lines += [say("A file was read as {name}. If letters look wrong, save it as UTF-8.", name=name)]
    if len(document.text) > most_read:
        lines += [say("A file is too long to be read at once, so passages are chosen for each question.")]
    return "\n".join(lines) or None


def why_unread(reason: Reason) -> str:
    match reason:
        case "too large":
            return say("It is larger than {most} MB.", most=results.MAX_FILE_BYTES // 10**6)
        case "too large unpacked":
            return say("It is too large once it is unpacked.")
        case "too long":
            return say("It has over {max_characters:,} characters.", max_characters=results.MAX_CHARACTERS)
        case "too many pages":
            return say("It has over {most:,} pages.", most=results.MAX_PAGES)
        case "too many pixels":
            return say("It has over {most} megapixels.", most=results.MAX_PIXELS // 10**6)
        case "unknown kind":
            return say("Circle reads text, web pages, PDF, Office and OpenDocument files, EPUB and pictures.")
        case "old kind":
            return say("It is in an old format. Save it as docx, xlsx, pptx or PDF.")
        case "damaged":
            return say("It is damaged.")
        case "locked":
            return say("It needs a password.")
        case "no text":
            return say("It holds no text. A scan is only a picture of one.")
        case "too slow":
            return say("It took too long.")
        case "private address":
            return say("Circle opens only public web addresses.")
        case "unreachable":
            return say("It could not be fetched.")


def _ranges(pages: list[int]) -> str:
    runs = ([page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0]))
    spelt = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join([*spelt[:12], *(["…"] if len(spelt) > 12 else [])])
