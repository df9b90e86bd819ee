"""Reading a request's arguments, and writing JSON."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Any, TypeVar

from aiohttp import web

from storage import Message
from storage.browsing import terms_of
from storage.exports import as_json
from storage.text.words import folded, searchable

PAGE = 10  # A screenful. The page asks for more as it is scrolled.
LONGEST_SEARCH = 200
EXCERPT = 240

Json = dict[str, Any]
Item = TypeVar("Item")


class Problem(Exception):
    """A request that cannot be served. The message says why."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def encode(data: Any) -> str:
    return json.dumps(data, separators=(",", ":"), default=lambda moment: moment.isoformat())


def reply(data: Any, status: int = 200) -> web.Response:
    return web.json_response(data, status=status, dumps=encode)


def page(
    found: Sequence[Item], shown: Callable[[Item], Json], key: Callable[[Item], object], terms: Sequence[str]
) -> web.Response:
    """One page of a list. `found` is up to one more than a page, which tells whether there is a next."""
    following = str(key(found[PAGE - 1])) if len(found) > PAGE else None
    return listing([shown(each) for each in found[:PAGE]], following, terms)


def listing(items: list[Json], following: str | None, terms: Sequence[str]) -> web.Response:
    """`marks` are the terms as these items spell them, so that the page need not know how search compares."""
    marks = {mark for text in _texts_in(items) for mark in _spellings(text, terms)} if terms else set()
    return reply({"items": items, "next": following, "marks": sorted(marks)})


def _texts_in(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _texts_in(each)


def _spellings(text: str, terms: Sequence[str]) -> Iterator[str]:
    """The runs of a text that fold to one of the terms."""
    letters: list[str] = []
    for character in text:
        if letters and unicodedata.combining(character):
            letters[-1] += character
        else:
            letters.append(character)
    # Folding changes lengths, so each folded character remembers the letter that it came from.
    origins = [at for at, letter in enumerate(letters) for _ in folded(letter)]
    plain = "".join(map(folded, letters))
    for term in filter(None, map(folded, terms)):
        for match in re.finditer(r"\s+".join(map(re.escape, term.split())), plain):
            yield "".join(letters[origins[match.start()] : origins[match.end() - 1] + 1])


def message_json(message: Message) -> Json:
    return as_json(message) | {"id": message.id, "target": ", ".join(message.targets) or None}


def span_of(turns: Sequence[Message]) -> list[int | None] | None:
    return [turns[0].turn, turns[-1].turn] if turns else None


def holds_all(text: str, terms: Sequence[str]) -> bool:
    return all(searchable(term) in searchable(text) for term in terms)


def excerpt(text: str, terms: Sequence[str] = ()) -> str:
    """The start of a text, or the part around the first term."""
    text = " ".join(text.split())
    term, start = folded(terms[0]) if terms else "", 0
    if term and (found := folded(text).find(term)) > 0:
        # Folding changes lengths, so the place is looked for in the text itself.
        at = bisect_left(range(len(text)), found, key=lambda end: len(folded(text[:end])))
        start = text.rfind(" ", 0, max(at - 40, 0)) + 1 if at + len(term) > EXCERPT // 2 else 0
        if at + len(term) - start > EXCERPT:  # A script without spaces.
            start = at
    return ("…" if start else "") + text[start : start + EXCERPT] + ("…" if text[start + EXCERPT :] else "")


def number(request: web.Request, name: str) -> int | None:
    given = request.match_info.get(name) or request.query.get(name)
    if given and not re.fullmatch(r"[0-9]{1,18}", given):
        raise Problem(400, f"'{name}' must be a whole number.")
    return int(given) if given else None


def day(text: str) -> date:
    try:
        if 1 < (found := date.fromisoformat(text)).year < 9999:
            return found
    except ValueError:
        pass
    raise Problem(400, "Write the date like 2026-01-31.")


def search_terms(request: web.Request) -> list[str]:
    if len(query := request.query.get("q", "")) > LONGEST_SEARCH:
        raise Problem(400, f"A search may have {LONGEST_SEARCH} characters at most.")
    return terms_of(query)


async def body(request: web.Request, required: str, *optional: str) -> dict[str, str]:
    """A JSON object's strings. A form on another site cannot send this type without asking first."""
    if request.content_type != "application/json":
        raise Problem(415, "Send JSON, with Content-Type: application/json.")
    try:
        data = json.loads(await request.read())
    except (ValueError, RecursionError, web.RequestPayloadError):
        raise Problem(400, "The body is not JSON.") from None
    given = {name: data.get(name) for name in (required, *optional)} if isinstance(data, dict) else {}
    for name in (required, *(each for each in optional if given.get(each) is not None)):
        if not isinstance(given.get(name), str):
            raise Problem(400, f"The body must be an object whose '{name}' is a string.")
    # JSON can carry half a surrogate pair, which nothing after this could encode.
    return {name: (value or "").encode(errors="replace").decode() for name, value in given.items()}
