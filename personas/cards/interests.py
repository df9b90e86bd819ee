"""What a card does not have and the force model needs: a lens, topics and traits. No model is asked."""

import re
from collections.abc import Iterator, Sequence

from personas.cards.labels import Kind, kind_of
from personas.cards.prose import shortened
from personas.cards.voice import LOOKS

LENS_BYTES = 110  # Every persona's prompt lists every lens.
TOPIC_BYTES = 90
MOST_TOPICS = 30

_LABELLED = re.compile(r"([\w'’ /&-]{1,60}?) ?(?:: |:$|：)(.*)")
_VITALS = re.compile(r"\d+|[\w -]{1,20} years? old|(?:fe)?male|(?:an? )?(?:\w+,? ){0,2}(?:wo)?man", re.I)
_IS = "is|are|am|was|est|ist|es|è|é|[-–—]"
_WITH_LOOKS = re.compile(r",? (?:with|who (?:has|wears)|wearing) .*")
_FOND_OF = re.compile(r"\b(?:loves|likes|enjoys|studies|collects) (?!to )([^;]+)", re.I)
_DELIVERY = re.compile(r"\b(?:speaks? (?:in|with)|speech|voice|accent)\b", re.I)
_CLAUSE_END = re.compile(r"[,;:，、；()]| [-–—] | (?:and|but|who|which|because|while) ")
# Card sites file cards under these, which say nothing of what a character cares about.
_SHELVES = re.compile(
    r"(?:fe)?male|wom[ae]n|m[ae]n|human|oc|original(?: character)?|n?sfw|english|role ?play|rp|tavern|root|"
    r"(?:any|male|fem\w*) ?pov|scenario|character|fictional|anime|games?|cute|multiple greetings|v\d",
    re.I,
)
_TRAIT_WORDS = {
    "openness": (
        "curious|creative|imaginative|inventive|adventurous|artistic|eccentric|dreamy|whimsical",
        "traditional|conventional|practical|conservative|literal|stubborn",
    ),
    "conscientiousness": (
        "careful|precise|meticulous|disciplined|diligent|organi[sz]ed|methodical|dutiful|strict",
        "lazy|careless|reckless|impulsive|chaotic|messy|forgetful",
    ),
    "extraversion": (
        "outgoing|talkative|cheerful|energetic|loud|bubbly|sociable|chatty|boisterous",
        "shy|quiet|reserved|introverted|terse|taciturn|aloof|laconic",
    ),
    "agreeableness": (
        "kind(?! of)|gentle|warm|caring|friendly|patient|compassionate|polite|generous",
        "rude|blunt|sarcastic|cynical|arrogant|cruel|grumpy|gruff|hostile",
    ),
    "neuroticism": (
        "anxious|nervous|moody|insecure|paranoid|irritable|volatile|melancholic",
        "calm|stoic|serene|confident|composed|unflappable|steady",
    ),
}


def lens(names: Sequence[str], description: Sequence[str], others: Sequence[str]) -> str:
    """Who the card says that the character is: its calling if that is listed, else the first words on it."""
    ranked = [
        (rank, at, phrase)
        for at, sentences in enumerate((description, others))
        for kind, text in _entries(sentences, names)
        if (rank := _rank(kind, text, names, is_first_hand=not at)) is not None
        and (phrase := _about(_without_looks(text), names).partition(";")[0])
    ]
    best = min(ranked, key=lambda each: each[:2])[2] if ranked else f"the outlook of {names[0]}"
    return shortened(best, LENS_BYTES)


def topics(names: Sequence[str], keywords: Sequence[str], sentences: Sequence[str]) -> list[str]:
    """Tags, lorebook keys and listed interests make up half at most. The rest are the card's own clauses."""
    every = _entries(sentences, names)
    entries = [(kind, _without_looks(text)) for kind, text in every if _tells(kind, text, names)]
    listed = [text for kind, text in entries if kind in ("interests", "calling")]
    listed += [fond for kind, text in entries if kind != "interests" for fond in _FOND_OF.findall(text)]
    items = [item for text in listed for item in _CLAUSE_END.split(text)]
    named = [each for each in (*items, *keywords) if not _SHELVES.fullmatch(each.strip())]
    clauses = [
        clause
        for kind, text in entries
        if kind not in ("interests", "manner") and not _DELIVERY.search(text)
        for clause in _CLAUSE_END.split(_FOND_OF.sub("", text))
        if len(_about(clause, names).split()) > 1 or not clause.isascii()
    ]
    found: dict[str, str] = {}
    for each in (*named[: MOST_TOPICS // 2], *clauses, *named):
        if len(topic := shortened(_about(each, names), TOPIC_BYTES)) > 1:
            found.setdefault(topic.casefold(), topic)
        if len(found) == MOST_TOPICS:
            break
    return list(found.values())


def traits(text: str) -> dict[str, float]:
    """From English words for a temperament. Each moves its trait a step from the middle."""

    def count(words: str) -> int:
        return len(set(re.findall(rf"(?<!not )(?<!never )(?<!n't )\b(?:{words})\b", text.lower())))

    steps = {trait: count(high) - count(low) for trait, (high, low) in _TRAIT_WORDS.items()}
    return {trait: round(0.5 + 0.15 * max(-2, min(step, 2)), 2) for trait, step in steps.items() if step}


def _entries(sentences: Sequence[str], names: Sequence[str]) -> Iterator[tuple[Kind | None, str]]:
    """Each sentence without its label, and the kind of that label or of the heading above it."""
    heading: Kind | None = None
    for sentence in sentences:
        labelled = _LABELLED.fullmatch(sentence)
        if labelled and labelled[2]:
            is_own = labelled[1].casefold() in map(str.casefold, names)
            yield "summary" if is_own else kind_of(labelled[1]) or heading or "other", labelled[2]
        elif labelled or kind_of(sentence):
            heading = kind_of(labelled[1] if labelled else sentence)
        elif _about(sentence, names) != _bare(sentence):
            yield None, sentence  # A sentence on the character is no item of a list.
        else:
            yield heading, sentence
            heading = None if heading in ("calling", "vitals") else heading


def _rank(kind: Kind | None, text: str, names: Sequence[str], *, is_first_hand: bool) -> int | None:
    """How fit for a lens it is. The lowest wins."""
    if not _tells(kind, text, names) or kind == "manner":
        return None
    about = _about(text, names)
    says_who = bool(re.match(r"(?:an?|the) ", about, re.I)) and (about != _bare(text) or kind == "summary")
    has_subject = about != _bare(text) or bool(re.match(r"an? ", about, re.I))
    if kind == "calling":
        return 0
    if kind in (None, "summary") and is_first_hand and (has_subject or kind):
        may_be_the_listener = re.match(r"You(?: are|['’]re) an? ", text)
        return 2 if may_be_the_listener else 1
    if says_who:
        return 2
    return 3 if kind is None and is_first_hand else 4 if kind in (None, "temperament") else 5


def _tells(kind: Kind | None, text: str, names: Sequence[str]) -> bool:
    """Whether it is about more than the character's looks or vital statistics."""
    if kind in ("looks", "vitals", "setting") or text.endswith((":", "?")):
        return False
    about = _about(_without_looks(text), names)
    is_a_name = about.casefold() in map(str.casefold, names)
    return not (is_a_name or LOOKS.search(re.sub(r"^an? tall,? ", "", about)) or _VITALS.fullmatch(about))


def _without_looks(text: str) -> str:
    """Of "a pilot with grey hair" or "pilot, calm, grey hair", the rest."""
    if len(items := text.split(", ")) > 2 and all(len(item.split()) < 4 for item in items):
        return ", ".join(item for item in items if not LOOKS.search(item)) or text
    return _WITH_LOOKS.sub(lambda rest: "" if LOOKS.search(rest[0]) else rest[0], text)


def _bare(sentence: str) -> str:
    """Without its last stop, and without quotation marks unless they are a pair inside it."""
    text = sentence.strip(" .!?…。！？*")
    inside = len(re.findall('["“”]', text)) % 2 == 0 and not text.startswith(('"', "“"))
    return text if inside else re.sub('["“”]', "", text).strip(" .!?…")


def _about(sentence: str, names: Sequence[str]) -> str:
    """Without its subject, so that of "Ada is a sailor." only "a sailor" is left."""
    name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    subject = (
        rf"(?:(?:you are|I am|this is) )?(?>{name})(?:['’]s(?= an? )|,)?|(?:he|she|they|you|I)(?:['’]\w+)?"
    )
    start = rf"^(?:(?:and|but) )?(?:(?:{subject})(?: |$)|(?:{name})是)?(?:(?:{_IS}) )?"
    return re.sub(start, "", _bare(sentence), flags=re.I).strip()
