"""Everything that is kept: one SQLite file, and the logs and exports made from it."""

from storage.database import StoreError
from storage.records import DialogueRecord, Generation, Kind, Message, Note, Post, Request, RoomRecord
from storage.store import Store

__all__ = [
    "DialogueRecord",
    "Generation",
    "Kind",
    "Message",
    "Note",
    "Post",
    "Request",
    "RoomRecord",
    "Store",
    "StoreError",
]
