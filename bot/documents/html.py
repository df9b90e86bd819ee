"""The text of a web page, without its menus. It is bound as a book, so that one converter reads all."""

from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from bot.documents.office import read_office
from bot.documents.results import Document, Unreadable

_NOT_TEXT = "//nav|//*[@role='navigation']|//script|//noscript|//template|//svg|//button|//select"
_ATTRIBUTES = ("class", "style", "face", "hidden", "colspan", "rowspan", "start", "type", "value", "checked")
_BINDING = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": (
        '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
        '<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>'
    ),
    "book.opf": (
        '<package xmlns="http://www.idpf.org/2007/opf"><manifest>'
        '<item id="page" href="page.xhtml" media-type="application/xhtml+xml"/>'
        '</manifest><spine><itemref idref="page"/></spine></package>'
    ),
}


def read_html(source: str) -> Document:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    page = etree.fromstring(source.encode(errors="replace"), parser)
    if page is None:
        raise Unreadable("no text")
    # libxml2 stops at tags nested 256 deep, and says so only in its log.
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise Unreadable("damaged")
    for element in page.xpath(_NOT_TEXT):
        element.clear(keep_tail=True)
    for element in page.iter("*"):  # HTML allows names that XML does not.
        kept = {name: element.get(name) for name in _ATTRIBUTES if name in element.attrib}
        element.attrib.clear()
        element.attrib.update(kept)
        element.tag = element.tag if element.tag.isalnum() else "span"
    book = BytesIO()
    with ZipFile(book, "w") as archive:
        for name, content in (_BINDING | {"page.xhtml": etree.tostring(page)}).items():
            archive.writestr(name, content)
    return read_office(book.getvalue())
