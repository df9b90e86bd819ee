"""Tells whom a typed injection is for from whom it is about."""

import re

from personas import Cast

_GAP = re.compile(r"[\s,]*(?P<and>(?:and\b|&)\s*)?", re.IGNORECASE)
_NAME_END = re.compile(r"(?<=[^\s,:])(?=[\s,:]|$|[.!?;…](?!\w)|(?P<owns>['’]s?(?!\w)))")


def steered(text: str, cast: Cast) -> tuple[list[str], str]:
    """Those who are to read it, and the note. With no names, everyone reads it.

    Only a single addressee's name is cut off: "Luma and Orin, argue with each other" needs both.
    """
    names, marked, joined, end = list[str](), list[str](), False, 0
    while (gap := _GAP.match(text, end)) and (found := _name_at(text, gap.end(), cast)):
        name, stop, owns = found
        joined |= bool(gap["and"])
        if owns:
            if gap["and"]:
                return [], text
            break
        names.append(name)
        marked += [name] * text.startswith("@", gap.end())
        end = stop
    if not (first := _name_at(text, 0, cast)):
        return [], text
    if not (marked == names or text.startswith((":", ","), end)):
        # The last names begin a sentence. In "@Luma, Orin is wrong" it is said to Luma.
        names = marked if text.startswith("@") and not joined else []
    names = list(dict.fromkeys(names))
    return names, text[first[1] :].lstrip(".!?;…").lstrip(" \t\n,:") if len(names) == 1 else text


def begins_with_a_name(text: str, cast: Cast) -> bool:
    return _name_at(text, 0, cast) is not None


def _name_at(text: str, start: int, cast: Cast) -> tuple[str, int, bool] | None:
    """The longest name there, where it ends, and whether it is a possessive."""
    for end in reversed(list(_NAME_END.finditer(text, start, start + 100))):
        if persona := cast.find(text[start : end.start()]):
            return persona.name, end.start(), bool(end["owns"])
    return None
