"""Plain text, Markdown and HTML, and what only looks like them."""

import gzip
import random
import wave
from io import BytesIO

import pytest

from bot.documents import MAX_CHARACTERS, MAX_FILE_BYTES, Document, read_file
from bot.documents.kinds import parse
from bot.documents.remarks import on_gaps, with_gaps
from storage.importing import TranscriptError, read_transcript
from storage.settings.files import DocumentError, decode
from tests.documents.samples import FIRST, SECOND, page, pdf, refusal, zipped

TEXT = f"# Rules\n\n{FIRST}\n\n- one\n  - “two”"
NOISE = random.Random(1).randbytes(4000)
OLD_OFFICE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)


def sound():
    file = BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(NOISE)
    return file.getvalue()


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [
        ("utf-8", "\n"),
        ("utf-8", "\r"),
        ("utf-8-sig", "\r\n"),
        ("utf-16", "\r\n"),
        ("utf-16-be", "\n"),
        ("cp1252", "\r\n"),
    ],
)
async def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    content = f"{TEXT}\n".replace("\n", line_end).encode(encoding)
    assert await read_file("rules.md", content) == Document(TEXT)


@pytest.mark.parametrize(
    "text",
    [
        "name\tfee\nZoë\t5",
        "Правила клуба 👩‍💻",
        '<p align="center">Logo</p>\n\n# Title\n\nWords.\n\n<p>End</p>',
        "A PDF begins with %PDF-1.7, and a page with <html>.",
    ],
)
async def test_other_text_is_kept_as_it_is(text):
    assert await read_file("a", text.encode()) == Document(text)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "The fee is £55 – or €60 at the café – and Zoë’s rota is “final”."),
        ("cp1250", "Rada osiedla proponuje, żeby zamknąć ulicę w środę."),
        ("cp1251", "Правила нашего клуба"),
        ("cp1253", "Οι κανόνες του συλλόγου"),
        ("cp1254", "Toplantı yarın akşam yapılacağı için salon kapalı."),
        ("cp1255", "כללי המועדון שלנו"),
        ("cp1256", "رسوم التأخير في الشهر"),
        ("koi8-r", "Правила нашего клуба"),
        ("shift_jis", "犬を連れて入ることはできません。"),
        ("gbk", "本俱乐部的规则如下。"),
        ("cp949", "우리 클럽의 규칙입니다."),
    ],
)
def test_a_common_code_page_is_read(encoding, text):
    read = parse(text.encode(encoding), None)
    assert read.text == text and bool(read.guessed_encoding) == (encoding != "cp1252")


async def test_control_characters_and_spare_blank_lines_go():
    content = f"\n\n{FIRST}\0\x07 \n \n\n\n\x1b[31m{SECOND}\x1b[0m\fEnd\x1a".encode()
    assert (await read_file("a.log", content)).text == f"{FIRST}\n\n{SECOND}\n\nEnd"


async def test_the_name_does_not_decide_the_kind():
    assert (await read_file("a.pdf", b"Only words.")).text == "Only words."
    assert (await read_file("a.txt", pdf(["Only words."]))).text == "Only words."


async def test_a_text_is_whole_or_refused():
    assert len((await read_file("a", b"a" * MAX_CHARACTERS)).text) == MAX_CHARACTERS
    assert await refusal(read_file("a", b"a" * (MAX_CHARACTERS + 1))) == "too long"
    assert await refusal(read_file("a", b"a" * MAX_FILE_BYTES)) == "too long"
    assert await refusal(read_file("a", b"a" * (MAX_FILE_BYTES + 1))) == "too large"


@pytest.mark.parametrize(
    ("encoding", "head"),
    [
        ("utf-8", ""),
        ("utf-16", '<meta charset="utf-8">'),
        ("cp1252", '<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-1">'),
        ("cp1252", '<meta charset="utf-8">'),
        ("utf-8", '<meta charset="windows-1252">'),
    ],
)
async def test_a_page_gives_its_main_text_even_with_a_stale_charset(encoding, head):
    content = page(FIRST, SECOND.replace(", ", ",\n  "), head=head).encode(encoding)
    assert await read_file("a", content) == Document(f"{FIRST}\n\n{SECOND}")


async def test_a_quotation_wrapped_in_the_source_is_one_paragraph():
    content = page(FIRST, SECOND).replace("</article>", "<blockquote>To be\n  or not</blockquote></article>")
    assert (await read_file("a", content.encode())).text.endswith("meeting.\n\nTo be or not")


async def test_a_page_may_declare_another_alphabet():
    content = page("Правила клуба.", head="<meta charset=windows-1251>").encode("cp1251")
    assert "Правила клуба." in (await read_file("a", content)).text


async def test_a_fragment_of_a_page_is_read():
    content = f"<!-- saved -->\n<p>{FIRST}</p><p>{SECOND}</p>\n".encode()
    assert await read_file("a", content) == Document(f"{FIRST}\n\n{SECOND}")


REFUSED = {
    "empty": (b"", "no text"),
    "blank": (b" \r\n\t", "no text"),
    "scripted page": (b"<html><body><div></div><script>draw()</script></body></html>", "no text"),
    "page that would be cut short": (page(FIRST, "<div>Never closed. " * 400).encode(), "damaged"),
    "RTF": (rb"{\rtf1\ansi Words.}", "old kind"),
    "SVG": (b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>', "unknown kind"),
    "doc": (OLD_OFFICE + "WordDocument".encode("utf-16-le"), "old kind"),
    "docx with a password": (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "locked"),
    "zip": (zipped({"notes.txt": "Words."}), "unknown kind"),
    "gzip": (gzip.compress(FIRST.encode(), mtime=0), "unknown kind"),
    "sound": (sound(), "unknown kind"),
    "noise": (NOISE, "unknown kind"),
}


@pytest.mark.parametrize("case", REFUSED)
async def test_what_cannot_be_read_says_why(case):
    content, reason = REFUSED[case]
    assert await refusal(read_file("a.txt", content)) == reason


@pytest.mark.parametrize(
    "text", ["The fee is £55.", "Zoë’s rota is “final”.", "Правила клуба", "本俱乐部的规则"]
)
@pytest.mark.parametrize("stray", [b"\xa0", b"\x81", b"\xff", b"\xe2"])
@pytest.mark.parametrize("form", ["{}", "<html><body><p>{}</p></body></html>"])
def test_a_stray_byte_costs_utf8_one_character_and_the_reader_is_told(text, stray, form):
    read = parse(form.format(f"{text} | End.").encode().replace(b"|", stray), None)
    assert read == Document(f"{text} \ufffd End.", ["damaged"])
    assert "damaged characters" in on_gaps(read, 1000) and "damaged characters" in with_gaps(read)


def test_settings_and_transcripts_with_a_stray_byte_are_refused_with_its_line(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("Agent,Utterance\nZoë,£5\nAda,".encode() + b"\xa35\n")
    with pytest.raises(DocumentError, match="line 3 has a byte that is not utf-8"):
        decode(path.read_bytes(), "a.csv")
    with pytest.raises(TranscriptError, match=r"line 3.*not utf-8 text"):
        read_transcript(path)
