"""What is particular to MASE's logs: the question stands beside the turns, and agents go by slugs."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from storage.importing.lines import Line, field

_SLUG = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")
_CAST = {"elowen", "orin", "nyra", "ilya", "sefi", "tala", "luma", "human"}


def agent_called(name: str, agent_id: str | None) -> str:
    """Orin, of `pipes-and-loops-orin`. A name that is no slug stays."""
    if not _SLUG.fullmatch(name):
        return name
    known = [word for word in re.split("[-_]", f"{agent_id or ''}-{name}".lower()) if word in _CAST]
    own = agent_id if agent_id and agent_id.isalpha() else name
    return (known[0] if known else re.sub("[-_]", " ", own)).title()


def with_question(log: dict[str, Any], line: int, dialogue: str, turns: Sequence[Line]) -> Iterator[Line]:
    question = field(log, "provocation_text")
    if question and not (turns and turns[0].text.strip() == question):
        asker = next((turn.speaker for turn in turns if turn.kind == "human"), "Human")
        time = field(log, "start_time")
        yield Line(line, asker, question, kind="human", time=time, dialogue=dialogue)
    yield from turns
