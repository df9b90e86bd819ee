"""Reads the files that people typed into validated settings."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from storage.settings.spelling import explain
from storage.settings.typed_yaml import KeyPath, Mistake, Reader
from storage.text.decoding import UNICODE, encoding_of
from storage.text.markup import unfenced

MAX_BYTES = 1_000_000
MOST_PROBLEMS_SHOWN = 20

Schema = TypeVar("Schema", bound=BaseModel)

log = logging.getLogger(__name__)


class DocumentError(Exception):
    """A config or persona file cannot be used. The message names the file, the line and the fix."""


class Section(BaseModel):
    """Base of every schema: immutable, and a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)


@dataclass(frozen=True)
class Document:
    source: str
    values: dict[str, Any]
    lines: dict[KeyPath, int]

    def validate(self, schema: type[Schema], values: Mapping[str, Any] | None = None) -> Schema:
        """Check this document's values, or `values` derived from them, against a schema."""
        try:
            return schema.model_validate(self.values if values is None else values)
        except ValidationError as error:
            found = error.errors()[:MOST_PROBLEMS_SHOWN]
            problems = [f"{self.place(each['loc'])}: {explain(each, schema)}" for each in found]
            raise DocumentError("\n".join(problems)) from None

    def place(self, path: KeyPath) -> str:
        while path and path not in self.lines:
            path = path[:-1]
        return f"{self.source}, line {self.lines[path]}" if path else self.source


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DocumentError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise DocumentError(f"{path} is larger than 1 MB. Is it the right file?")
    return decode(data, str(path))


def decode(data: bytes, source: str) -> str:
    """Text as editors save it: in Unicode or a common code page, with any line ends."""
    if data.startswith(b"{\\rtf"):
        raise DocumentError(f"{source} was saved as rich text. Save it as plain text, in UTF-8.")
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise DocumentError(
            f"{source} is not readable text: line {line} has a byte that is not {encoding}. Save it as UTF-8."
        ) from None
    if "\0" in text:
        raise DocumentError(f"{source} is not readable text. Save it as UTF-8.")
    if encoding not in UNICODE and not text.isascii():
        log.warning("%s was read as %s. If letters look wrong, save it as UTF-8.", source, encoding)
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return unfenced(text.replace("\r\n", "\n").replace("\r", "\n"))


def parse(text: str, source: str, schema: type[BaseModel] | None = None) -> Document:
    """With a schema, its keys are also found in other letter case, or with - or spaces for _."""
    reader = Reader(text, source)
    try:
        return Document(source, reader.read(schema), reader.lines)
    except Mistake as mistake:
        raise DocumentError(f"{source}, {mistake}") from None
