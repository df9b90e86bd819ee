"""From a file to its lines. The format is told from the content, never from the name."""

import io
import logging
import re
import zipfile
import zlib
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import IO

from storage.importing import logs, records, sheets
from storage.importing.lines import Broken, Line, TranscriptError
from storage.importing.speakers import one_spelling_each, told_apart
from storage.text.decoding import UNICODE, encoding_of
from storage.text.markup import unfenced
from storage.text.signatures import picture_format

# At both limits at once, importing takes 1.4 GB of memory.
MAX_UNZIPPED_BYTES = 50_000_000  # Also for a file that is not zipped.
MAX_MESSAGES = 200_000
MAX_COMPRESSION = 200  # Real exports shrink ten to thirty times.
MAX_MESSAGE_CHARACTERS = 1_000_000

_FORMATS = (
    "Circle reads these formats: JSON Lines with speaker and text, CSV with the columns Agent and Utterance, "
    "its own logs, DiscordChatExporter's JSON and CSV, Element's JSON, SillyTavern's chats and MASE's logs."
)
_NO_TEXT = re.compile(rb"%PDF-|RIFF|\xd0\xcf\x11\xe0|\x1f\x8b|SQLite format")

# A title leaves its lines behind, empty, so that line numbers hold. A sheet's reader finds its own header.
_TITLE = re.compile(r"(?:\s*+(?:#|//)[^\n]*+\n){1,30}+(?=\s*+(?:[{\[]|=== ))")
_JSON = re.compile(r"\{|\[(?![^\W\d][^\n\]]*\])")  # Not a sheet's title, such as "[Draft] Bees".

log = logging.getLogger(__name__)


def read_transcript(path: Path, encoding: str | None = None) -> list[Line]:
    """All of the file, with at least one turn in it, or a TranscriptError."""
    lines: list[Line] = []
    try:
        text = _decoded(_content(path), encoding, path).lstrip("\ufeff")
        lines.extend(islice(_parse(text), MAX_MESSAGES + 1))
        if len(lines) > MAX_MESSAGES:
            raise TranscriptError(
                f"{path} has over {MAX_MESSAGES:,} messages, which is the limit. Export it in parts."
            )
        if long := next((line for line in lines if len(line.text) > MAX_MESSAGE_CHARACTERS), None):
            raise Broken(long.number, "this message has over a million characters, which is the limit")
    except Broken as error:
        # What fails before its first message is most likely of another format.
        raise TranscriptError(f"{path}, {error}." + ("" if lines else f" {_FORMATS}")) from None
    except OSError as error:
        raise TranscriptError(f"Cannot read {path}: {error.strerror}.") from None
    if not any(line.is_turn for line in lines):
        raise TranscriptError(f"{path} holds no turns. {_FORMATS}")
    return one_spelling_each(told_apart(lines), path)


def _parse(text: str) -> Iterable[Line]:
    text = text.removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    text = unfenced(text)
    if title := _TITLE.match(text):
        text = "\n" * title[0].count("\n") + text[title.end() :]
    start = text.lstrip()[:400]
    if not start:
        return []
    if re.match(r"(\[\d{4}-\d\d-\d\d|===)\xa0", start):  # A log that was copied from a web page.
        text, start = text.replace("\xa0", " "), start.replace("\xa0", " ")
    if logs.CHAT_ENTRY.match(start):
        return logs.read_chat_log(text)
    if logs.FULL_ENTRY.match(start):
        return logs.read_full_log(text)
    if _JSON.match(start):
        return records.read_json(text)
    return sheets.read_sheet(text)


def _content(path: Path) -> bytes:
    too_large = TranscriptError(f"{path} is larger than 50 MB, which is the limit. Export it in parts.")
    with path.open("rb") as file:
        if file.peek(4).startswith(b"PK\x03\x04"):
            return _unzipped(file if file.seekable() else io.BytesIO(file.read(MAX_UNZIPPED_BYTES)), path)
        if path.stat().st_size > MAX_UNZIPPED_BYTES:
            raise too_large
        content = file.read(MAX_UNZIPPED_BYTES + 1)  # A pipe has no size.
    if len(content) > MAX_UNZIPPED_BYTES:
        raise too_large
    return content


def _unzipped(file: IO[bytes], path: Path) -> bytes:
    """Element packs its export when it has attachments."""
    try:
        with zipfile.ZipFile(file) as archive:
            exports = [
                each for each in archive.infolist() if Path(each.filename).name.lower() == "export.json"
            ]
            if not exports:
                raise TranscriptError(
                    f"{path} is a zip with no export.json. Unpack it, or if it is a workbook, save it as CSV."
                    f" {_FORMATS}"
                )
            export = min(exports, key=lambda each: len(each.filename))
            most = min(MAX_UNZIPPED_BYTES, 10_000_000 + MAX_COMPRESSION * export.compress_size)
            # With other methods, zipfile unpacks all there is before it looks at the size.
            if export.file_size > most or export.compress_type not in (
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
            ):
                raise TranscriptError(
                    f"{path} is a zip past the limits: under 50 MB unpacked, and deflated {MAX_COMPRESSION} "
                    "times at most. If you trust it, unpack it yourself."
                )
            with archive.open(export) as packed:
                return packed.read(most)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise TranscriptError(f"{path} is a zip that cannot be opened: {error}.") from None


def _decoded(content: bytes, encoding: str | None, path: Path) -> str:
    if _NO_TEXT.match(content) or picture_format(content):
        raise TranscriptError(f"{path} is no text file. {_FORMATS}")
    name = encoding or encoding_of(content)
    try:
        text = content.decode(name)
    except LookupError:
        raise TranscriptError(f"There is no encoding '{name}'. Give --encoding one like cp1251.") from None
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(name, "replace").count("\n") + 1
        raise Broken(
            line, f"this is not {name} text. Save it as UTF-8, or name its encoding with --encoding"
        ) from None
    if name not in UNICODE and not (encoding or text.isascii()):
        log.warning("%s is not UTF-8 and was read as %s. If letters look wrong, use --encoding.", path, name)
    return text
