"""Tells what describes a character from the example dialogues and directions that cards mix in with it.

The texts have their placeholders filled, but for `{{user}}`.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from personas.cards.labels import kind_of
from personas.persona import fold

_LISTENERS = ("{{user}}", "you", "user", "anon", "interviewer", "me", "human", "q")
_LABEL = re.compile(r"\s*+(?:[->] )?\**+([^\s:：*\"“\[][^:：*\"“,!?]{0,79}+)\**+[:：](?:\*\*)?")
_NEW_EXAMPLE = re.compile(r"<start>|END_OF_DIALOG", re.IGNORECASE)
_SPEECH = re.compile(r"\s*+[*\"“「]")
_SAYS_WHO = re.compile(r"\bI(?: am|['’]m) (?:an?|the) (?!bit\b|little\b|lot\b|one\b).+")
_IS_SOMEONE = re.compile(r"(?:\w+ ){1,3}is an? ")
_FILING = re.compile(r"(?:genre|tags|creator|author|version|examples?(?: \w+)?) ?:", re.IGNORECASE)
# They are meant for a one-to-one role-play, and would have a persona narrate.
_DIRECTION = re.compile(
    r"\b(?:OOC|system (?:note|prompt)|(?:this|the|during|in) (?:\w+ )?role-? ?play|asterisks|"
    r"(?:(?:stay|remain)s? in|breaks?) character|(?:first|second|third)[ -]person|"
    r"(?:\d|two|three|four) paragraphs|following is a (?:conversation|chat))\b"
    r"|\b(?:speak|talk|act|write|reply|respond|decide)\w* (?:for|as|on behalf of) (?:the user|\{\{user\}\})"
    r"|\bimpersonat\w+ (?:the user|\{\{user\}\})",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Row:
    text: str
    label: str | None  # Folded.
    rest: str


def described(text: str, names: Collection[str]) -> tuple[str, str]:
    """The lines that describe, and those that are dialogue."""
    own = {*map(fold, names), "char", "bot"}
    name = "|".join(map(re.escape, names))
    text = re.sub(rf"(?i)(?<=[.!?*\"”>]) ++(?=(?:\{{\{{user\}}\}}|{name}):)", "\n", text)
    # "Ada's personality" says no more than "personality", and a voice is short of room.
    text = re.sub(rf"(?im)(?:^|(?<=[\[;])) *+(?:{name})['’]s (?=\w+(?: \w+)? ?[:=(])", "", text)
    statement = re.compile(rf"(?:{name}) (?:is|was|has|works|lives|likes|loves)\b", re.IGNORECASE)
    about: list[str] = []
    dialogue: list[str] = []
    for at, example in enumerate(_NEW_EXAMPLE.split(text)):
        rows = [_row(line) for line in example.split("\n")]
        speakers = _speakers(rows, own, is_example=at > 0)
        last = max((n for n, row in enumerate(rows) if row.label in speakers), default=0)
        speaker, gap = None, False
        for n, row in enumerate(rows):
            if not row.text.strip():
                gap = True
                continue
            if row.label in speakers:
                speaker = row.label
            elif row.text.lstrip().startswith(("[", "#")) or (row.label and kind_of(row.label)):
                speaker = None
            elif (speaker in own or n > last) and not _SPEECH.match(row.text):
                speaker = None if gap or statement.match(row.text) else speaker
            (dialogue if speaker else about).append(row.text)
            gap = False
        dialogue.append("<START>")
    return "\n".join(about), "\n".join(dialogue)


def spoken(text: str, names: Collection[str]) -> str:
    """The character's own words, without the lines of others and the narration."""
    own = set(map(fold, names))
    said: list[tuple[str | None, str]] = []
    for example in _NEW_EXAMPLE.split(text):
        speaker = None
        for row in map(_row, example.split("\n")):
            known = row.label in own or row.label in _LISTENERS
            if row.label and (known or (row.rest[:1].isspace() and not re.search("[.{]", row.label))):
                speaker = row.label
                said.append((speaker, row.rest))
            else:
                said.append((speaker, row.text))
    if not any(speaker in own for speaker, _ in said):  # Then it goes by a name that the card does not give.
        own = {speaker for speaker, _ in said if speaker and speaker not in _LISTENERS}
    lines = [line for speaker, line in said if speaker is None or speaker in own]
    speech = re.sub(r"\*[^*]*+\*", " ", "\n".join(lines))
    quoted = [each for each in re.findall(r"[\"“]([^\"“”]*+)[\"”]", speech) if len(each) >= 8]
    return "\n".join(quoted) or speech


def describes(sentence: str) -> bool:
    """Not a direction to the model, nor how the card is filed."""
    return not (_DIRECTION.search(sentence) or _FILING.match(sentence))


def introductions(speech: Sequence[str]) -> list[str]:
    """Where the character says who it is."""
    return [found[0] for sentence in speech if (found := _SAYS_WHO.search(sentence))]


def each_labelled(line: Sequence[str]) -> list[str]:
    """A label holds for its whole line, but not for a sentence that says who someone is."""
    found, label = [], ""
    for sentence in line:
        head = sentence.partition(": ")[0]
        if head != sentence and (kind := kind_of(head)):
            label = "" if kind in ("vitals", "calling") else f"{head}: "
            found.append(sentence)
        else:
            found.append(sentence if _IS_SOMEONE.match(sentence) else label + sentence)
    return found


def _row(line: str) -> _Row:
    label = _LABEL.match(line)
    return _Row(line, fold(label[1].strip()), line[label.end() :]) if label else _Row(line, None, line)


def _speakers(rows: list[_Row], own: set[str], *, is_example: bool) -> set[str]:
    """The labels that open a turn. Alone, "Ada: a pilot" is no dialogue, and neither is "Motto: why not?"."""
    labelled = [(row.label, row.rest) for row in rows if row.label and not kind_of(row.label)]
    others = {label for label, _ in labelled if label in _LISTENERS}
    for (label, rest), (following, _) in pairwise(labelled):
        asks = _SPEECH.match(rest) or rest.rstrip().endswith(("?", "？"))
        if label not in own and asks and (following in own or label in others):
            others.add(label)
        if label in others:  # Whoever answers, also under a name that the card does not give.
            others.add(following)
    speaks = any(label in own and _SPEECH.match(rest) for label, rest in labelled)
    return others | own if others or speaks or is_example else set()
