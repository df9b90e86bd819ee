"""From a file to its lines. The format is told from the content, never from the name."""

import codecs
import io
import logging
import zipfile
import zlib
from pathlib import Path

from storage.importing import logs, records, sheets
from storage.importing.lines import Broken, Line, TranscriptError

MAX_UNZIPPED_BYTES = 500_000_000

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

log = logging.getLogger(__name__)


def read_transcript(path: Path, encoding: str | None = None) -> list[Line]:
    """All of the file, with at least one turn in it, or a TranscriptError."""
    try:
        content = path.read_bytes()
        if content.startswith(b"PK\x03\x04"):
            content = _unzipped(content, path)
        lines = _parse(_decoded(content, encoding, path).lstrip("\ufeff"))
    except Broken as error:
        raise TranscriptError(f"{path}, {error}.") from None
    except OSError as error:
        raise TranscriptError(f"Cannot read {path}: {error.strerror}.") from None
    if not any(line.is_turn for line in lines):
        raise TranscriptError(f"{path} holds no turns.")
    return lines


def _parse(text: str) -> list[Line]:
    text = text.removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    start = text.lstrip()[:400]
    if not start:
        return []
    if logs.CHAT_ENTRY.match(start):
        return list(logs.read_chat_log(text))
    if logs.FULL_ENTRY.match(start):
        return list(logs.read_full_log(text))
    if start.startswith(("{", "[")):
        return list(records.read_json(text))
    return list(sheets.read_sheet(text))


def _unzipped(content: bytes, path: Path) -> bytes:
    """Element packs its export when it has attachments."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in sorted(archive.infolist(), key=lambda member: len(member.filename)):
                if Path(member.filename).name == "export.json" and member.file_size <= MAX_UNZIPPED_BYTES:
                    return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise TranscriptError(f"{path} is a zip that cannot be opened: {error}.") from None
    raise TranscriptError(
        f"{path} is a zip with no export.json under 500 MB. If it is a workbook, save it as CSV."
    )


def _decoded(content: bytes, encoding: str | None, path: Path) -> str:
    name = encoding or _likely_encoding(content)
    try:
        text = content.decode(name)
    except LookupError:
        raise TranscriptError(f"There is no encoding '{name}'. Give --encoding one like cp1251.") from None
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(name, "replace").count("\n") + 1
        raise Broken(
            line, f"this is not {name} text. Save it as UTF-8, or name its encoding with --encoding"
        ) from None
    if name == "cp1252" and not encoding:
        log.warning(
            "%s is not UTF-8 and was read as Windows-1252. If accents look wrong, use --encoding.", path
        )
    return text


def _likely_encoding(content: bytes) -> str:
    if marked := next((name for mark, name in _MARKS.items() if content.startswith(mark)), None):
        return marked
    if content[:4].count(0) == 2:
        return "utf-16-be" if content[0] == 0 else "utf-16-le"
    # Western spreadsheets save Windows-1252: mostly ASCII, and nothing beyond it that is good UTF-8.
    readable = content.decode("utf-8", "ignore")
    western = readable.isascii() and 0 < len(content) - len(readable) < 0.1 * len(content)
    return "cp1252" if western else "utf-8"
