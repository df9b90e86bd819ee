"""A card's text as plain sentences: placeholders filled, and markup and list notations taken out."""

import html
import random
import re

from personas.cards.containers import Warn
from personas.cards.labels import kind_of
from storage.text.characters import printable
from storage.text.sentences import sentences

MAX_NESTING = 8

_MACRO = re.compile(r"\{\{([^{}]*+)\}\}")
_OLD_PLACEHOLDER = re.compile(r"<(bot|char|user)>|(?<!\{)\{(char|user)\}(?!\})", re.IGNORECASE)
_SILENT = ("comment", "hidden_key", "original", "trim", "noop")
_MARKUP = re.compile(
    r"^[ \t]*+@@.*+"  # A lorebook's decorators.
    r"|!\[[^\]\n]{0,200}+\]\([^)\n]{0,2000}+\)|https?://\S++"
    r"|<(?:style|script)\b[^<]*+"
    r"|</?[a-z|!][^<>\n]{0,500}+>|\[/?INST\]|\*{2,}+|`++|^[ \t]*+(?:#++|[-*•>+]++|\d\d?[.)])(?: |$)",
    re.IGNORECASE | re.MULTILINE,
)
_W_PLUS_PLUS = re.compile(r'(?<![\w ])[ ]*+(\w[\w ]{0,30})\(\s*+("[^()]{0,2000}+)\)')  # Likes("tea" + "maps")
# Likes(tea + maps), where it cannot be an aside in a sentence.
_UNQUOTED = re.compile(r"(?:^|(?<=[\[{),;:+]))[ ]*+(\w++(?: \w++)?)\(([^()\n]{1,2000}+)\)", re.MULTILINE)
_QUOTED_LIST = re.compile(r'["“][^"“”\n]{1,200}+["”](?: *+[,+] *+["“][^"“”\n]{1,200}+["”])++')
_QUOTED_ENTRY = re.compile(r'^ *+"?([^"\n:]{1,60}+)"?: *+(?:["“]([^"“”\n]*+)["”][ ,.]*+$)?', re.MULTILINE)


def filled(text: str, char: str, user: str, warn: Warn) -> str:
    """A persona's voice is fixed, so what a card leaves to chance is drawn once, the same each time."""
    chance = random.Random(char)

    def value(macro: re.Match[str]) -> str:
        name, _, argument = macro[1].partition(":")
        name = name.strip().lower()
        if name in ("char", "bot", "charifnotgroup"):
            return char
        if name.startswith("random_user"):  # Character.AI's stand-ins for other listeners.
            return user
        if name in ("random", "pick"):
            options = argument[1:].split("::") if argument[:1] == ":" else re.split(r"(?<!\\),", argument)
            return chance.choice(options).replace("\\,", ",").strip()
        if dice := re.fullmatch(r"roll[: ]+(?:(\d\d?)?d)?([1-9]\d{0,5})", macro[1].strip().lower()):
            return str(sum(chance.randint(1, int(dice[2])) for _ in range(int(dice[1] or 1))))
        known = {"user": user, "newline": "\n", "reverse": argument[::-1]} | dict.fromkeys(_SILENT, "")
        if name not in known and not name.startswith("//"):
            warn(f"Circle has nothing to put for {{{{{name[:20]}}}}}, and left it out.")
        return known.get(name, "")

    text = _OLD_PLACEHOLDER.sub(lambda old: f"{{{{{old[1] or old[2]}}}}}", printable(text).replace("\t", " "))
    for _ in range(MAX_NESTING):
        text = _MACRO.sub(value, text)
    return text


def plain_sentences(text: str) -> list[str]:
    """Each line of a list, as in "Likes: tea, maps", counts as one."""
    return [sentence for line in by_line(text) for sentence in line]


def by_line(text: str) -> list[list[str]]:
    """The sentences of each line that has any."""
    text = _MARKUP.sub(" ", printable(html.unescape(text)).replace("\t", " "))
    text = _W_PLUS_PLUS.sub(lambda trait: f"\n{trait[1]}: {_listed(trait[2])}\n", text)
    text = _UNQUOTED.sub(lambda trait: _as_entry(trait[1], trait[2]) or trait[0], text)
    text = _QUOTED_LIST.sub(lambda items: _listed(items[0]), text)
    text = re.sub(r"([:=]) *+\[([^\[\]:=\n]*+)\]", r"\1 \2", text)
    text = re.sub(r";\s*+(?=[\w'’ ]{1,60}[:=])|[\[\]{}]", "\n", text)
    text = re.sub(r"(?m)^([\w'’ /-]{1,60}?) ?= ?", r"\1: ", text)
    text = _QUOTED_ENTRY.sub(_unquoted, text)
    lines = (
        [" ".join(part.split()).strip(",;+ ") for part in sentences(line) if re.search(r"\w", part)]
        for line in text.split("\n")
    )
    return [line for line in lines if line]


def shortened(text: str, size: int) -> str:
    """To so many bytes, which follow tokens across scripts better than characters do. Cut at a pause."""
    if len(text.encode()) <= size:
        return text
    start = text.encode()[:size].decode(errors="ignore")
    for pause in (r"[,;，、；]| [-–—] ", r" (?:and|but|who|which|that|with) ", " "):
        if cuts := [each.start() for each in re.finditer(pause, start) if each.start() > len(start) // 2]:
            return start[: cuts[-1]].rstrip()
    return start.rstrip()


def _listed(items: str) -> str:
    return ", ".join(item.strip().strip('"“”') for item in re.split(r'["”]\s*+[+,]?\s*+["“]', items))


def _as_entry(label: str, items: str) -> str | None:
    """Not `hair(long, red)`, which is one item of a list."""
    is_entry = kind_of(label) is not None and not re.fullmatch("hair|eyes|skin", label)
    return f"\n{label}: {items.replace(' + ', ', ')}\n" if is_entry else None


def _unquoted(entry: re.Match[str]) -> str:
    return f"{entry[1]}: {entry[2] or ''}" if kind_of(entry[1]) else entry[0]
