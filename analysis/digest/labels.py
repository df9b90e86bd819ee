"""Every word of the note that is no quotation. A digest may come with them in another language."""

from analysis.basins.names import MEANINGS

LABELS = (
    "Decided",
    "Asked",
    "Opened with",
    "Carried over",
    "In favour",
    "Against",
    "Changed sides",
    "Granted",
    "Views",
    "Talked about",
    "Left open",
    "Also",
    "Vote before",
    "Vote after",
    "yes",
    "no",
    "unsure",
    "a member",
    "People",
    "1 turn",
    "{count} turns",
    "{count} dialogues",
    "{count} more in the full report",
    *(f"The talk {meaning}" for meaning in MEANINGS.values()),
)
