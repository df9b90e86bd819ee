"""What is particular to DiscordChatExporter's CSV. Unlike its JSON, it marks neither bots nor joins."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from storage.importing.lines import Line, optional

# The exporter's own words for what Discord shows between messages.
_EVENT = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Left the group|Changed the channel (?:icon|name)"
    r"|Added (?:a recipient|.{1,40} to the group)|Removed (?:a recipient|.{1,40} from the group)"
    r"|Started a call that lasted [\d,]+ minutes)\.|Changed the channel name: .+"
)
_CIRCLE = re.compile(r"Circle(?:#\d{4})?")

log = logging.getLogger(__name__)


def discord_turns(rows: Iterable[tuple[Line, Mapping[str, str]]]) -> Iterator[Line]:
    """Each row comes as any sheet's would be read, and with its cells."""
    said: list[tuple[Line, str]] = []
    empty = rounded = 0
    for line, cells in rows:
        if not line.text.strip():
            empty += not optional(cells.get("attachments"))
        elif not _EVENT.fullmatch(line.text):
            author = (optional(cells.get("author_id")) or "").lstrip("'").removesuffix(".0")
            rounded += bool(author) and not author.isdecimal()
            said.append((line, author if author.isdecimal() else ""))
    names = Counter(author for author, _ in {(author, line.speaker) for line, author in said})
    for line, author in said:
        yield replace(
            line,
            speaker=line.speaker.removesuffix("#0000") or line.speaker,
            kind="notice" if _CIRCLE.fullmatch(line.speaker) else line.kind,
            author=f"discord:{author}" if author else None,
            # A webhook has one id for all who speak through it.
            account=f"discord:{author}" if author and names[author] == 1 else f"named:{line.speaker}",
        )
    if empty:
        log.warning("Rows with no text were left out: %d. A JSON export has what bots say in embeds.", empty)
    if rounded:
        log.warning(
            "A spreadsheet has rounded the AuthorID of %d rows, so opt-outs and `forget` do not reach them.",
            rounded,
        )
