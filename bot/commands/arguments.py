"""Reads a command's arguments: cuts a typed line into them, and checks each."""

import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from bot.commands.base import Call
from bot.commands.table import Command, Parameter
from bot.config.schema import LONGEST_POLL, MAX_TURNS
from bot.errors import Refusal
from bot.locale import say
from bot.rooms.markdown import plain
from personas import Cast
from personas.persona import fold
from storage.settings.spelling import suggest

_GAP = re.compile(r"[\s,]*(?P<and>(?:and\b|&)\s*)?", re.IGNORECASE)
_NAME_END = re.compile(r"(?<=[^\s,:])(?=[\s,:]|$|[.!?;…](?!\w)|(?P<owns>['’]s?(?!\w)))")
_LASTING = (
    r"(?:for )?(?P<count>\d{1,6}(?:\.\d+)?|an?|one) ?"
    r"(?P<unit>s(?:ec(?:ond)?s?)?|m(?:in(?:ut[eo])?s?)?|h(?:ours?|rs?|oras?)?|d(?:ays?|[ií]as?)?|w(?:eeks?)?)"
)
# Only where it can be no part of the question, or of its last option.
_ENDS_IN_A_DURATION = re.compile(
    rf"(?i)(?:(?<=[?？])\s+\(?|(?:(?<=\.)\s+|\n|\s\()(?=for ))(?P<lasts>{_LASTING})[).]?\s*$"
)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def split(command: Command, rest: str, cast: Cast) -> tuple[dict[str, str], str]:
    """The arguments in what was typed after a command's name, and any words that are left over."""
    arguments, lasts = {}, ""
    if any(each.kind == "duration" for each in command.parameters) and (
        ending := _ENDS_IN_A_DURATION.search(rest)
    ):
        lasts, rest = ending["lasts"], rest[: ending.start()]
    for parameter in command.typed_parameters:
        is_persona = parameter.kind == "persona"
        if parameter.kind == "duration":
            value = lasts
        elif parameter.kind == "text":
            value, rest = rest, ""
        elif is_persona and not parameter.required and _name_at(rest, 0, cast):
            names, rest = steered(rest, cast)
            value = names[0] if len(names) == 1 else ""
        elif is_persona and command.parameters == (parameter,) and not _leading_name(rest, cast, True)[1]:
            value, rest = rest.rstrip(",:"), ""  # Whole: it may be a name of several words that has left.
        elif is_persona:
            value, rest = _leading_name(rest, cast, parameter.required)
        elif parameter.kind == "name" and (found := _leading_name(rest, cast, True))[1]:
            value, rest = found
        else:
            value, rest = [*re.split(r"\s*=\s*|\s+", rest, maxsplit=1), ""][:2]
        arguments[parameter.name] = value
    return arguments, rest


def checked(call: Call, command: Command, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The values that the handler takes. Raises Refusal.

    They are checked here for every platform, since Discord passes on values that it never offered.
    """
    values = {}
    for parameter in command.typed_parameters:
        given = "" if arguments.get(parameter.name) is None else str(arguments[parameter.name]).strip()
        if parameter.required and not given and not (parameter.or_file and call.files):
            usage = command.usage(call.prefix)
            raise Refusal(say("The {name} is missing. Write `{usage}`.", name=parameter.name, usage=usage))
        muted = call.coordinator.record.muted if parameter.or_muted else ()
        values[parameter.name] = _converted(parameter, given, call.cast, muted) if given else None
    return values


def steered(text: str, cast: Cast) -> tuple[list[str], str]:
    """The personas that a steering note is for, and the note. With no names, everyone reads it.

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


def _name_at(text: str, start: int, cast: Cast) -> tuple[str, int, bool] | None:
    """The longest name there, where it ends, and whether it is a possessive."""
    for end in reversed(list(_NAME_END.finditer(text, start, start + 100))):
        if persona := cast.find(text[start : end.start()]):
            return persona.name, end.start(), bool(end["owns"])
    return None


def _leading_name(text: str, cast: Cast, required: bool) -> tuple[str, str]:
    """The name that a text starts with, which may be several words, and the rest."""
    word_ends = [word.end() for word in re.finditer(r"[^\s,:]+", text)][:8]
    for end in reversed(word_ends):
        if cast.find(text[:end]):
            marked = text.startswith("@") or text[end:].startswith((":", ","))
            if required or marked:
                return text[:end], text[end:].lstrip(" \t\n,:")
    # An unknown name is passed on, to be refused with a suggestion.
    if word_ends and (required or text.startswith("@")):
        return text[: word_ends[0]], ""
    return "", text


def _converted(parameter: Parameter, given: str, cast: Cast, other_names: Sequence[str]) -> Any:
    if parameter.kind == "persona":
        if persona := cast.find(given):
            return persona
        if other := next((name for name in other_names if fold(name) == fold(given.removeprefix("@"))), None):
            return other
        raise Refusal(
            say(
                "Nobody here is called {name}. {hint}",
                name=plain(given[:80]),
                hint=suggest(given, cast.names),
            )
        )
    if parameter.kind == "turns":
        if re.fullmatch(r"[0-9]{1,9}", given) and 1 <= int(given) <= MAX_TURNS:
            return int(given)
        raise Refusal(
            say("The number of turns must be a whole number from 1 to {max_turns}.", max_turns=MAX_TURNS)
        )
    if parameter.kind == "duration":
        return _duration(given)
    if parameter.choices:
        word = given.casefold().replace("-", "_")
        begun = [choice for choice in parameter.choices if choice.startswith(word)]
        if word in begun or len(begun) == 1:
            return word if word in begun else begun[0]
        raise Refusal(
            say(
                "There is no {name} {given}. {hint}",
                name=parameter.name,
                given=plain(given[:80]),
                hint=suggest(given, list(parameter.choices)),
            )
        )
    return given


def _duration(given: str) -> timedelta:
    if found := re.fullmatch(_LASTING, given, re.IGNORECASE):
        count = 1 if found["count"].isalpha() else float(found["count"])
        if timedelta() < (lasts := timedelta(**{_UNITS[found["unit"][0].lower()]: count})) <= LONGEST_POLL:
            return lasts
    raise Refusal(say("Say how long as 10m, 12h or 3 days, up to {days} days.", days=LONGEST_POLL.days))
