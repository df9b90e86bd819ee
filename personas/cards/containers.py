"""Takes a card's JSON and picture out of a file. The kind of file is told from its content."""

import base64
import io
import json
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from personas.cards.exif import user_comment
from storage.settings.files import MAX_BYTES, DocumentError, decode, parse
from storage.text.signatures import PNG, picture_format

MAX_FILE_BYTES = 64_000_000
MAX_UNPACKED_BYTES = 16_000_000  # For the JSON, and for the picture.
MAX_PARTS = 20_000  # Chunks of a PNG, or files in a zip.
MAX_JSON_DEPTH = 32
MAX_JSON_VALUES = 500_000

Warn = Callable[[str], None]

_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_KEYWORDS = ("ccv3", "chara")  # The first wins.
_TOO_LARGE = f"unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB, which is the limit"
FORMATS = "Circle reads cards as JSON, YAML, PNG, WebP and CHARX"
_STRIPPED = f"Chat apps and picture editors strip a card from its picture: download the original. {FORMATS}"
_COMMENTS = re.compile(r"\A(?:\s*+(?:#|//).*+\n)++")
_YAML_CARD = re.compile(r"""^[ \t\xa0]*["']?(?:char_)?name["']?[ \t]*:""", re.IGNORECASE | re.MULTILINE)
_PERSONA_FILE = re.compile(r"^---\s*\n(?:.*\n){0,200}?lens:", re.MULTILINE)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError, struct.error)


class Unreadable(Exception):
    """Goes on a sentence that starts with the file's name."""


class Damaged(Unreadable):
    """Another copy of the card, if the file has one, may be whole."""


def unpack(path: Path, warn: Warn) -> tuple[Any, bytes | None]:
    """The JSON, and the picture if there is one. Nothing is fetched, and no other file is read."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise DocumentError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(
            f"is larger than {MAX_FILE_BYTES // 1_000_000} MB. Export the card without its assets"
        )
    kind = picture_format(data)
    if kind == "PNG":
        return _from_png(data, warn)
    is_jpeg = kind == "JPEG"
    if data.startswith(b"PK") or (is_jpeg and b"PK\x01\x02" in data):  # RisuAI puts the zip behind a JPEG.
        card, icon = _from_zip(data, warn)
        return card, icon or (data if is_jpeg else None)
    if kind == "WEBP" and (comment := user_comment(data, MAX_PARTS)).lstrip().startswith((b"{", b"eyJ")):
        return _json(_chunk_text(b"tEXt", comment), "The card"), data
    if kind:
        raise Unreadable(f"is a picture with no card in it. {_STRIPPED}")
    text = _COMMENTS.sub(lambda above: "\n" * above[0].count("\n"), _text(data, str(path)))
    card = parse_json(text) if text.lstrip().startswith(("{", "[")) else _yaml(text)
    return card, _icon(card, {}, warn)


def _json(data: bytes, source: str) -> Any:
    return parse_json(_text(data, source))


def _text(data: bytes, source: str) -> str:
    if len(data) > MAX_UNPACKED_BYTES:
        raise Unreadable(_TOO_LARGE)
    try:
        return decode(data, source)
    except DocumentError:
        raise Damaged(f"holds no readable card. If it is text, save it as UTF-8. {FORMATS}") from None


def _yaml(text: str) -> Any:
    """As text-generation-webui keeps its characters."""
    if len(text) > MAX_BYTES or not _YAML_CARD.search(text):
        raise Unreadable(f"is no character card. {FORMATS}")
    if _PERSONA_FILE.search(text):
        raise Unreadable("is a persona file already. Copy it into the folder personas of the data directory")
    try:
        return parse(text, "is not valid as a YAML card").values
    except DocumentError as error:
        raise Unreadable(f"{error} {FORMATS}") from None


def parse_json(text: str) -> Any:
    too_much = Unreadable(f"has JSON of more than {MAX_JSON_DEPTH} levels or {MAX_JSON_VALUES} values")
    if sum(map(text.count, ",[{")) > MAX_JSON_VALUES:
        raise too_much
    try:
        card = json.loads(text, strict=False)  # Cards edited by hand have raw line breaks.
    except json.JSONDecodeError as error:
        fault = error.msg.removesuffix(" at").removesuffix(" starting")
        raise Damaged(
            f"holds no valid JSON (line {error.lineno}: {fault}). Mend that line, or export the card again. "
            f"{FORMATS}"
        ) from None
    except (RecursionError, ValueError):  # The second for a number of thousands of digits.
        raise too_much from None
    level = [card]
    for _ in range(MAX_JSON_DEPTH + 1):
        nested = (
            each.values() if isinstance(each, dict) else each for each in level if type(each) in (dict, list)
        )
        level = [value for values in nested for value in values]
    if level:
        raise too_much
    return card


def _from_png(data: bytes, warn: Warn) -> tuple[Any, bytes]:
    texts: dict[str, tuple[bytes, bytes]] = {}
    picture = [PNG]
    for kind, chunk in _chunks(data):
        if kind in _TEXT_CHUNKS:
            keyword, _, rest = chunk[8:-4].partition(b"\0")
            texts.setdefault(keyword[:80].decode("latin-1").strip().lower(), (kind, rest))
        elif kind != b"iCCP":  # It is compressed too, and an avatar does without.
            picture.append(chunk)
    if not (copies := [keyword for keyword in _KEYWORDS if keyword in texts]):
        whole = picture[-1][4:8] == b"IEND"
        raise Unreadable(f"is a {'picture' if whole else 'cut-off picture'} with no card in it. {_STRIPPED}")
    if len(copies) > 1:
        with suppress(Damaged):
            return _json(_chunk_text(*texts[copies[0]]), "The card"), b"".join(picture)
        warn("Its 'ccv3' chunk is damaged, so its 'chara' chunk was read.")
    return _json(_chunk_text(*texts[copies[-1]]), "The card"), b"".join(picture)


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Also those behind IEND, where some tools append the card. Checksums are not checked."""
    at = len(PNG)
    for _ in range(MAX_PARTS):
        end = at + 12 + int.from_bytes(data[at : at + 4])
        if end > len(data) or not data[at + 4 : at + 8].isalpha():
            return
        yield data[at + 4 : at + 8], data[at:end]
        at = end
    raise Unreadable(f"has more than {MAX_PARTS} chunks, which is the limit")


def _chunk_text(kind: bytes, text: bytes) -> bytes:
    compressed = kind == b"zTXt" or (kind == b"iTXt" and text[:1] == b"\1")
    if kind != b"tEXt":
        text = text[1:] if kind == b"zTXt" else text[2:].split(b"\0", 2)[-1]
    try:
        text = zlib.decompressobj().decompress(text, MAX_UNPACKED_BYTES + 1) if compressed else text
        if len(text) > MAX_UNPACKED_BYTES:
            raise Unreadable(_TOO_LARGE)
        return text if b"{" in text[:64] else _base64(text)
    except (zlib.error, ValueError):
        raise Damaged("has a card that is damaged. Download it again") from None


def _base64(text: bytes) -> bytes:
    return base64.b64decode(text.rpartition(b"base64,")[2] + b"==", altchars=b"-_")


def _from_zip(data: bytes, warn: Warn) -> tuple[Any, bytes | None]:
    if data.count(b"PK\x01\x02") > MAX_PARTS:
        raise Unreadable(f"holds more than {MAX_PARTS} files, which is the limit")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {each.filename.replace("\\", "/").lower(): each for each in archive.infolist()}
            # Zipping a folder by hand puts everything one level down.
            cards = sorted((name for name in members if name.split("/")[-1] == "card.json"), key=len)
            if not cards:
                raise Unreadable(
                    f"is a zip with no card.json. Unpack it, and import the cards inside. {FORMATS}"
                )
            root = cards[0].removesuffix("card.json")
            files: dict[str, Callable[[], bytes]] = {
                name.removeprefix(root): partial(_member, archive, member) for name, member in members.items()
            }
            card = _json(files["card.json"](), "card.json")
            return card, _icon(card, files, warn)
    except _ZIP_ERRORS as error:
        raise Unreadable(f"is a zip that cannot be opened ({error}). Download it again") from None


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Only for these two does zipfile stop unpacking when it has enough.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("is packed in an unusual way. Pack it again as an ordinary zip")
    if member.file_size > MAX_UNPACKED_BYTES:
        raise Unreadable(_TOO_LARGE)
    with archive.open(member) as file:
        return file.read(MAX_UNPACKED_BYTES)


def _icon(card: Any, files: dict[str, Callable[[], bytes]], warn: Warn) -> bytes | None:
    data = card.get("data", card) if isinstance(card, dict) else None
    assets = data.get("assets") if isinstance(data, dict) else None
    listed = [each for each in assets if isinstance(each, dict)] if isinstance(assets, list) else []
    icons = [each for each in listed if str(each.get("type")).lower() == "icon"]
    if not icons:
        return None
    uri = str(min(icons, key=lambda icon: icon.get("name") != "main").get("uri"))
    with suppress(Unreadable, KeyError, *_ZIP_ERRORS):
        if uri.startswith("ccdefault:"):
            return None
        if uri.startswith("data:"):
            return _base64(uri.encode())
        return files[re.sub("^embedd?ed://", "", uri.lower())]()  # The specification spells it embeded.
    warn("Its picture is not inside the file, or is damaged or too large, so it has no avatar.")
    return None
