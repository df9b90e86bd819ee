"""Turns the files and links that members share into text, or into a small picture."""

from bot.documents.addresses import is_public
from bot.documents.files import read_file
from bot.documents.results import MAX_CHARACTERS, MAX_FILE_BYTES, Document, Picture, Reason, Unreadable
from bot.documents.web import download, read_link

__all__ = [
    "MAX_CHARACTERS",
    "MAX_FILE_BYTES",
    "Document",
    "Picture",
    "Reason",
    "Unreadable",
    "download",
    "is_public",
    "read_file",
    "read_link",
]
