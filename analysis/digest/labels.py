"""Every word of the note that is no quotation. A digest may come with them in another language."""

from analysis.basins.names import MEANINGS

OUTCOMES = ("Decided", "Vote", "A council's advice")
LABELS = (
    *OUTCOMES,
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
    "Where it stands",
    "Other points",
    "Compromises",
    "Changed their mind",
    "Nobody has raised (the circle's own points)",
    "{count} members",
    "new",
    "Messages on the question: {count}. Members who wrote them: {members}.",
    "Messages that no model has sorted yet: {count}.",
    "Followed from {since} to {until}.",
    "This covers only the time in which a dialogue was open",
    "a member",
    "People",
    "1 turn",
    "{count} turns",
    "{count} dialogues",
    "{count} more in the full report",
    *(f"The talk {meaning}" for meaning in MEANINGS.values()),
)
