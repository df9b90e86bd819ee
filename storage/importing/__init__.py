"""Transcripts from files: reading them, and adding them to the store."""

from storage.importing.lines import Line, TranscriptError
from storage.importing.reading import read_transcript
from storage.importing.saving import Imported, save_transcript
from storage.importing.times import DateOrder

__all__ = ["DateOrder", "Imported", "Line", "TranscriptError", "read_transcript", "save_transcript"]
