"""The main text of a web page, without its menus and comments."""

import re

import trafilatura

from bot.documents.results import Document, Unreadable

# trafilatura gives each paragraph one line. List items and table rows stay together.
_PARAGRAPH_END = re.compile(r"^(?! *- |\|)(.+)$", re.MULTILINE)
_SPACES = re.compile(r"\s+")


def read_html(source: str) -> Document:
    # trafilatura refuses a fragment, and a page whose first characters do not say "html".
    page = trafilatura.load_html("<!DOCTYPE html>\n" + source)
    if page is None:
        raise Unreadable("no text")
    # libxml2 stops at tags nested 256 deep, and says so only in its log.
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in page.getroottree().parser.error_log):
        raise Unreadable("damaged")
    title = page.findtext("head/title")
    # It would keep the source's own line ends in a quotation, and each would pass for a paragraph.
    preformatted = {element for block in page.iter("pre") for element in block.iter()}
    for element in page.iter():
        if element not in preformatted:
            element.text = element.text and _SPACES.sub(" ", element.text)
        if element.getparent() not in preformatted:
            element.tail = element.tail and _SPACES.sub(" ", element.tail)
    # Not its Markdown, whose backslashes would turn up in quotations.
    text = trafilatura.extract(page, include_comments=False) or ""
    return Document(_PARAGRAPH_END.sub(r"\n\1\n", text), title)
