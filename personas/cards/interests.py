"""What a card does not have and the force model needs: a lens, topics and traits. No model is asked."""

import re
from collections.abc import Sequence

from personas.cards.prose import shortened
from personas.cards.voice import LOOKS

LENS_BYTES = 110  # Every persona's prompt lists every lens.
TOPIC_BYTES = 90
MOST_TOPICS = 30

_LABELLED = re.compile(r"([\w'’ /]{1,40}): (.+)")
_CALLING = re.compile(r"occupation|profession|job|role|class\b|title|description|summary", re.I)
_INTERESTS = re.compile(r"like|love|hate|interest|hobb|skill|goal|expert|knowledge|passion|value|belie", re.I)
_VITALS = re.compile(r"\b(?:name|character|age|gender|sex\w*|species|race|pronouns|birthday)\b", re.I)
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
    listed = [match for sentence in description if (match := _LABELLED.fullmatch(sentence))]
    calling = [match[2] for match in listed if _CALLING.search(match[1])]
    candidates = [*calling, *(_unlabelled(each) for each in description if _tells(each)), *others]
    phrases = [phrase for each in candidates if (phrase := _about(each, names))]
    return shortened(next(iter(phrases), f"the outlook of {names[0]}"), LENS_BYTES)


def topics(names: Sequence[str], keywords: Sequence[str], sentences: Sequence[str]) -> list[str]:
    """Tags, lorebook keys and listed interests make up half at most. The rest are the card's own clauses."""
    listed = [match for sentence in sentences if (match := _LABELLED.fullmatch(sentence))]
    items = [item for match in listed if _INTERESTS.search(match[1]) for item in _CLAUSE_END.split(match[2])]
    named = [each for each in (*items, *keywords) if not _SHELVES.fullmatch(each.strip())]
    clauses = [
        clause
        for sentence in sentences
        if _tells(sentence) and not _DELIVERY.search(sentence)
        for clause in _CLAUSE_END.split(_unlabelled(sentence))
        if len(clause.split()) > 1 or not clause.isascii()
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


def _tells(sentence: str) -> bool:
    """Whether it is about more than the character's looks or vital statistics."""
    labelled = _LABELLED.fullmatch(sentence)
    return not (
        LOOKS.search(sentence) or sentence.endswith(":") or (labelled and _VITALS.search(labelled[1]))
    )


def _unlabelled(sentence: str) -> str:
    return match[2] if (match := _LABELLED.fullmatch(sentence)) else sentence


def _about(sentence: str, names: Sequence[str]) -> str:
    """Without its subject, so that of "Ada is a sailor." only "a sailor" is left."""
    subject = "|".join(
        [*map(re.escape, sorted(names, key=len, reverse=True)), "he", "she", "they", "you", "I"]
    )
    start = rf"^(?:(?:and|but) )?(?:(?:{subject})(?:['’](?:s|re|m)|,)?(?: |$))?(?:(?:is|are|am|was) )?"
    return re.sub(start, "", sentence.strip(' .!?…。！？"“”*'), flags=re.I).strip()
