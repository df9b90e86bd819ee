"""From a card to a persona."""

import colorsys
import re
import zlib
from collections.abc import Collection

from personas.cards import interests
from personas.cards.card import Card
from personas.cards.containers import Warn
from personas.cards.prose import filled, printable, sentences
from personas.cards.voice import Passage, fitted
from personas.documents import DocumentError
from personas.persona import Persona, Traits, fold

VOICE_BYTES = 1200  # About 200 words.
MAX_NAME_CHARACTERS = 80
MAX_LORE_CHARACTERS = 20_000
MAX_KEYWORD_CHARACTERS = 200

# A card is written for one listener, and a circle has many.
_LISTENER, _ADDRESSED = "the person you talk to", "friend"
_RESERVED = ("everyone", "here", "circle")
_LISTENERS = ("{{user}}", "<user>", "you", "user")
_LABEL = re.compile(r"\s*+\**+([^\s:：*\"“][^:：*\"“,!?]{0,79}+)\**+[:：](?:\*\*)?")
_NEW_EXAMPLE = re.compile(r"<start>|END_OF_DIALOG", re.IGNORECASE)
_TITLES = re.compile(
    r"the|an?|my|your|our|old|little|big|young|dr|doctor|mrs?|ms|miss|sir|lady|lord|captain|prof(?:essor)?|"
    r"king|queen|prince(?:ss)?|saint|st|aunt|uncle|father|mother|sister|brother|agent|detective|master|chef",
    re.IGNORECASE,
)
_YOUNG_TAGS = re.compile(
    r"child(?:ren)?|kids?|minor|underage|(?:pre-?)?teen(?:ager?)?|(?:loli|shota)(?:con)?", re.I
)


def adapt(
    card: Card, warn: Warn, *, name: str | None = None, taken: Collection[str] = (), size: int = VOICE_BYTES
) -> Persona:
    """`taken` are the folded names that others answer to. `size` is the voice's limit, in bytes."""
    nickname = _tidy(card.nickname)
    name = _fit_name(name or card.name.strip() or nickname, warn, given=name is not None)
    if fold(name) in taken:
        raise DocumentError(f"Someone in the cast already answers to '{name}'. Choose another with --name.")
    called = nickname or name
    names = [each for each in (name, called, _tidy(card.name), _first_name(name)) if each]

    def prose(text: str, user: str = _LISTENER) -> list[str]:
        return [each[:1].upper() + each[1:] for each in sentences(filled(text, called, user, warn))]

    description, personality, scenario = map(prose, (card.description, card.personality, card.scenario))
    standing = "\n".join(entry.content for entry in card.lore if entry.constant)[:MAX_LORE_CHARACTERS]
    greeting = next(filter(None, card.greetings), "")
    speech = _spoken(filled(card.examples, called, "{{user}}", warn), names) or _spoken(greeting, names)
    passages = [
        Passage("", _closed(description), 5),
        Passage("Personality:", _closed(personality), 2),
        Passage("Background:", _closed([*scenario, *prose(standing)]), 1.5),
        Passage("", _closed(prose("\n".join(card.instructions))), 1),
        Passage("How you sound:", _closed(prose(speech, _ADDRESSED))[:3], 1.5),
    ]
    opening = f"You are {name}" + (f", called {called}." if called != name else ".")
    voice, cut = fitted(opening, passages, size)
    if cut:
        warn(
            f"A voice is read on every turn, so this one was cut to {size} bytes. --voice-size changes that."
        )
    if not (description or personality):
        warn("It has no description or personality. Write some into the persona's file.")
    if keyed := sum(not entry.constant for entry in card.lore):
        warn(f"Circle has no lorebooks: of {keyed} entries, the keys became topics and the text is not used.")

    keys = [key for entry in card.lore for key in entry.keys if not key.startswith("/")]
    written = [each[:MAX_KEYWORD_CHARACTERS] for each in (*card.tags, *keys)[:200]]
    keywords = [" ".join(sentences(filled(each, called, "", warn))) for each in written]
    # Others read the lens too, so it cannot speak of "you".
    who, what, where = (
        prose(each, "a visitor") for each in (card.description, card.personality, card.scenario)
    )
    aliases = {fold(each): each for each in names[1:]}
    return Persona(
        name=name,
        aliases=tuple(
            each for folded, each in aliases.items() if folded not in (*taken, *_RESERVED, fold(name))
        ),
        lens=interests.lens(names, who, [*what, *where]),
        topics=tuple(interests.topics(names, keywords, [*who, *what, *where])),
        voice=voice,
        traits=Traits(**interests.traits(" ".join([*personality, *description]))),
        talkativeness=1.0 if card.talkativeness is None else 2 * card.talkativeness,
        child=any(_YOUNG_TAGS.fullmatch(tag) for tag in card.tags),
        colour=_colour(name),
    )


def _tidy(name: str) -> str:
    """Cut short too, since it is written out for every {{char}}."""
    words = re.sub(r"\{\{\w*\}\}|[@#:`{}<>]", " ", printable(name)).split()
    return " ".join(words)[:MAX_NAME_CHARACTERS].strip()


def _fit_name(written: str, warn: Warn, *, given: bool) -> str:
    """A name that Discord takes for a webhook."""
    name = re.sub("(?i)(?<=dis)c(?=ord)|c(?=lyde)", lambda c: "K" if c[0] == "C" else "k", _tidy(written))
    if not name:
        raise DocumentError("The card has no name. Give it one with --name.")
    if fold(name) in _RESERVED or re.search("discord|clyde", name.casefold()):
        raise DocumentError(f"The name '{name}' is reserved. Choose another with --name.")
    if name != " ".join(written.split()):
        warn(
            f"Discord would refuse the name, so it is now '{name}'."
            + ("" if given else " --name changes it.")
        )
    return name


def _first_name(name: str) -> str:
    """Nobody types "@Captain Mara Voss"."""
    words = re.findall(r"[^\W\d_][\w'’-]*", name)
    return next((word for word in words if len(word) > 2 and not _TITLES.fullmatch(word)), "")


def _spoken(text: str, names: Collection[str]) -> str:
    """The character's own words, without the lines of others and the narration."""
    own = {"{{char}}", "<bot>", *map(fold, names)}
    said: list[tuple[str | None, str]] = []
    for example in _NEW_EXAMPLE.split(text):
        speaker = None
        for line in example.split("\n"):
            if label := _LABEL.match(line):
                who, rest = fold(label[1].strip()), line[label.end() :]
                if who in own or who in _LISTENERS or (rest[:1].isspace() and not re.search("[.{]", who)):
                    speaker, line = who, rest
            said.append((speaker, line))
    if not any(speaker in own for speaker, _ in said):  # Then it goes by a name that the card does not give.
        own = {speaker for speaker, _ in said if speaker and speaker not in _LISTENERS}
    lines = [line for speaker, line in said if speaker is None or speaker in own]
    speech = re.sub(r"\*[^*]*+\*", " ", "\n".join(lines))
    return "\n".join(re.findall(r"[\"“]([^\"“”]{8,}+)[\"”]", speech)) or speech


def _closed(found: list[str]) -> list[str]:
    """Lines of a list are run together in the voice, so each needs its full stop."""
    return [f"{each}." if each[-1].isalnum() else each for each in found]


def _colour(name: str) -> str:
    parts = colorsys.hls_to_rgb(zlib.crc32(name.encode()) % 360 / 360, 0.55, 0.55)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)
