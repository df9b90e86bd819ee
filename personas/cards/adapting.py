"""From a card to a persona."""

import colorsys
import re
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

from personas.cards import interests
from personas.cards.card import Card
from personas.cards.containers import Warn
from personas.cards.describing import described, describes, each_labelled, introductions, spoken
from personas.cards.prose import by_line, filled, plain_sentences, shortened
from personas.cards.voice import Passage, fitted
from personas.persona import Persona, Traits, fold
from storage.settings.files import DocumentError
from storage.text.characters import printable

VOICE_BYTES = 1200  # About 200 words.
MAX_NAME_CHARACTERS = 80
MAX_LORE_CHARACTERS = 20_000
MAX_KEYWORD_CHARACTERS = 200

# A card is written for one listener, and a circle has many.
_LISTENER, _ADDRESSED = "the person you talk to", "friend"
_SOMEONE = "ǂuserǂ"  # The listener, as a word that taking out markup leaves alone.
_RESERVED = ("everyone", "here", "circle")
_TITLES = re.compile(
    r"the|an?|my|your|our|old|little|big|young|dr|doctor|mrs?|ms|miss|sir|lady|lord|captain|prof(?:essor)?|"
    r"king|queen|prince(?:ss)?|saint|st|aunt|uncle|father|mother|sister|brother|agent|detective|master|chef",
    re.IGNORECASE,
)
_YOUNG_TAGS = re.compile(
    r"child(?:ren)?|kids?|minor|underage|(?:pre-?)?teen(?:ager?)?|(?:loli|shota)(?:con)?", re.I
)


_Lines = Sequence[Sequence[str]]  # The sentences of each.


@dataclass(frozen=True)
class Sheet:
    """What a model made of a card. Without a voice, the card's own words serve."""

    lens: str
    voice: str | None
    topics: tuple[str, ...]


def adapt(
    card: Card,
    warn: Warn,
    *,
    name: str | None = None,
    taken: Collection[str] = (),
    size: int = VOICE_BYTES,
    sheet: Sheet | None = None,
) -> Persona:
    """`taken` are the folded names that others answer to. `size` is the voice's limit, in bytes."""
    nickname = _tidy(card.nickname)
    name = _fit_name(name or card.name.strip() or nickname, warn, given=name is not None)
    if fold(name) in taken:
        raise DocumentError(f"Someone in the cast already answers to '{name}'. Choose another with --name.")
    called = nickname or name
    names = [each for each in (name, called, _tidy(card.name), _first_name(name)) if each]

    def parted(text: str) -> tuple[_Lines, str]:
        """What describes, as sentences in which the listener is still a placeholder, and the dialogue."""
        about, dialogue = described(filled(text, called, "{{user}}", warn), names)
        lines = by_line(about.replace("{{user}}", _SOMEONE))
        kept = ([each for each in line if describes(each.replace(_SOMEONE, "{{user}}"))] for line in lines)
        return list(filter(None, kept)), dialogue

    standing = "\n".join(entry.content for entry in card.lore if entry.constant)[:MAX_LORE_CHARACTERS]
    texts = card.description, card.personality, card.scenario, standing, "\n".join(card.instructions)
    parts, dialogues = zip(*map(parted, texts), strict=True)
    description, personality, scenario, lore, notes = parts
    greeting = next(filter(None, card.greetings), "")
    samples = (filled(each, called, "{{user}}", warn) for each in (card.examples, *dialogues, greeting))
    speech = next(
        (said for each in samples if (said := plain_sentences(_addressed(spoken(each, names))))), []
    )
    passages = [
        Passage("", _worded(description), 5),
        Passage("Personality:", _worded(personality), 2),
        Passage("Background:", _worded([*scenario, *lore]), 1.5),
        Passage("", _worded(notes), 1),
        Passage("How you sound:", _worded([list(dict.fromkeys(speech))])[:3], 1.5),
    ]
    opening = f"You are {name}" + (f", called {called}." if called != name else ".")
    voice, cut = (sheet.voice, False) if sheet and sheet.voice else fitted(opening, passages, size)
    if cut:
        warn(
            f"A voice is read on every turn, so this one was cut to {size} bytes. --voice-size changes that."
        )
    if not (description or personality or (sheet and sheet.voice)):
        warn("It has no description or personality. Write some into the persona's file.")
    if keyed := sum(not entry.constant for entry in card.lore):
        warn(f"Circle has no lorebooks: of {keyed} entries, the keys became topics and the text is not used.")

    keys = [key for entry in card.lore for key in entry.keys if not key.startswith("/")]
    written = [each[:MAX_KEYWORD_CHARACTERS] for each in (*card.tags, *keys)[:200]]
    keywords = [" ".join(plain_sentences(filled(each, called, "", warn))) for each in written]
    # Others read the lens too, so it cannot speak of "you".
    who, what, where = (_impersonal(each) for each in (description, personality, scenario))
    # Interview cards keep their list of traits in a note, or let the character say who it is.
    rest = [*what, *(each for each in _impersonal(notes) if ": " in each), *introductions(speech), *where]
    lens = shortened(sheet.lens, interests.LENS_BYTES) if sheet else interests.lens(names, who, rest)
    aliases = {fold(each): each for each in names[1:]}
    return Persona(
        name=name,
        aliases=tuple(
            each for folded, each in aliases.items() if folded not in (*taken, *_RESERVED, fold(name))
        ),
        lens=lens,
        topics=tuple(
            interests.topics(names, [*sheet.topics, *keywords], [])
            if sheet
            else interests.topics(names, keywords, [*who, *rest])
        ),
        voice=voice,
        traits=Traits(**interests.traits(" ".join(chain(*personality, *description)))),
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


def _addressed(speech: str) -> str:
    return speech.replace("{{user}}", _ADDRESSED)


def _impersonal(lines: _Lines) -> list[str]:
    """Without the sentences that are about the listener."""
    found = (each for line in lines for each in each_labelled(line))
    own = (
        each for each in found if not re.match(rf"(?:[^:：]{{1,60}}[:：] ?)?\W*(?:[Tt]he )?{_SOMEONE}", each)
    )
    return [each.replace(_SOMEONE, "a visitor") for each in own]


def _worded(lines: _Lines) -> list[str]:
    """Lines of a list are run together in the voice, so each needs its capital and its full stop."""
    texts = (each.replace(_SOMEONE, _LISTENER) for line in lines for each in line)
    return [
        each[:1].upper() + each[1:] + "." * (each[-1].isalnum() or bool(re.search(r"\w\)$", each)))
        for each in texts
    ]


def _colour(name: str) -> str:
    parts = colorsys.hls_to_rgb(zlib.crc32(name.encode()) % 360 / 360, 0.55, 0.55)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)
