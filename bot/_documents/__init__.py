"""Turns the files and links that members share into text, or into a small picture."""

from bot._documents._addresses import is_public
from bot._documents._files import read_file
from bot._documents._links import links_in
from bot._documents._results import MAX_CHARACTERS, MAX_FILE_BYTES, Document, Picture, Reason, Unreadable
from bot._documents._web import download, read_link

__all__ = [
    "MAX_CHARACTERS",
    "MAX_FILE_BYTES",
    "Document",
    "Picture",
    "Reason",
    "Unreadable",
    "download",
    "is_public",
    "links_in",
    "read_file",
    "read_link",
]
