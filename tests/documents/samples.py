"""Real files, made on the spot."""

import zipfile
from io import BytesIO

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from bot.documents import Unreadable

FIRST = (
    "Members of the café pay €5 a month, and in return they may use the reading room on any weekday, "
    "borrow up to three books [see rule_2], and bring one guest to the evening talks in winter."
)
SECOND = (
    "The committee meets on the first Monday. Its minutes are pinned beside the door, where anyone may "
    "read them, and objections are heard at the following meeting."
)


async def refusal(reading):
    with pytest.raises(Unreadable) as raised:
        await reading
    return raised.value.reason


def saved(save, *arguments, **options):
    file = BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def page(*paragraphs, head=""):
    article = "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs)
    return (
        f"<!DOCTYPE html>\n<html><head>{head}<title>The\n rules</title><script>track()</script></head>\n"
        f'<body><nav><a href="/">Home</a></nav><article>{article}</article>'
        "</body></html>"
    )


def pdf(*pages, title=None, **lock):
    """Each page is a list of lines. An empty one leaves a gap."""
    font = {
        "/Type": "/Font",
        "/Subtype": "/Type1",
        "/BaseFont": "/Helvetica",
        "/Encoding": "/WinAnsiEncoding",
    }
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    writer = PdfWriter()
    for lines in pages:
        sheet = writer.add_blank_page(595, 842)
        sheet["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
        drawn = (
            f"BT /F 10 Tf 50 {800 - 12 * row} Td <{line.encode('cp1252').hex()}> Tj ET"
            for row, line in enumerate(lines)
            if line
        )
        stream = DecodedStreamObject()
        stream.set_data("\n".join(drawn).encode())
        sheet.replace_contents(stream)
    if title:
        writer.add_metadata({"/Title": title})
    if lock:
        writer.encrypt(**lock)
    return saved(writer.write)


def word(*blocks):
    """A docx whose body is these pieces of XML."""
    document = docx.Document()
    spaces = nsdecls("w") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    document.element.body[:0] = list(parse_xml(f"<w:body {spaces}>{''.join(blocks)}</w:body>"))
    return saved(document.save)


def zipped(files, onto=b""):
    file = BytesIO(onto)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def picture(kind, size=(40, 20), mode="RGB", colour="red", **options):
    return saved(Image.new(mode, size, colour).save, kind, **options)
