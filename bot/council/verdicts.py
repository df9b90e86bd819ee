"""Reads the verdict that an answer opens with.

A wrong vote is worse than none. So only what is said outright is read: a word that might turn the sense,
which is any that the task does not have, leaves the answer unread.
"""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from bot.council.questions import Option, Question
from bot.council.terms import NOT, WRAPPING, stem, terms
from storage.prompts import ERASED
from storage.text.sentences import sentences
from storage.text.words import words

Found = TypeVar("Found")

LONGEST_VERDICT = 14  # Words.

_YES = "yes|yeah|yep|aye|ja|oui|sí|si|sì|sim|tak|evet|да|так|ναι|はい|是的|是|네|예|نعم|כן|हाँ|हां"
_NO = "no|nope|nay|nein|nee|nej|nei|non|não|nie|hayır|нет|ні|όχι|いいえ|不是|不|否|아니요|아니오|لا|לא|नहीं"
_SO = r"(?:(?:my|the|a|an|short|simple|clear|firm|resounding|cautious|answer|vote|verdict|is|it's|i|i'd|"
_SO += r"would|say|so|oh|absolutely|definitely) )*"
# "No doubt" and "No one" are no answers.
_OUTRIGHT = re.compile(
    rf"{_SO}(?:(?P<yes>{_YES})(?:$|(?<=yes) )|(?:{_NO})(?:$|(?<=no) (?=(?:i|we|it|they|the|our|way)\b)))"
)
_ASSENT = re.compile(r"absolutely|definitely|certainly|of course|i agree|i(?:'m| am) (?:for it|in favou?r)")
_REFUSAL = re.compile(
    r"(?:absolutely|definitely|certainly|of course) not|not at all|i disagree|i(?:'m| am) against(?: it)?|"
    r"i (?:don't|do not) think so"
)
_HEDGE = re.compile(
    r"\b(?:depends|yes,? (?:and|or) no|no,? (?:and|or) yes|(?:not |un)sure|hard to say|"
    r"(?:cannot|can't) (?:say|decide|tell)|(?:don't|do not) know)\b|^\W*(?:maybe|perhaps)\b",
    re.I,
)
_DECLARED = re.compile(
    r"\b(?:my (?:answer|vote|verdict|choice|pick)|I (?:vote|choose|pick))\b|^(?:answer|number|choice):", re.I
)
_CLAUSE = re.compile(
    r"[;，、()]|[,:](?!\d)|(?<!\d)[–—]| - | (?=(?:because|since|but|though|although|while|whereas|"
    r"rather than|instead of|so that)\b)",
    re.I,
)
_ASIDE = re.compile(
    r"(?:as|from|in (?:my|our|the end|short|this)|if|while|whereas|although|though|given|since|because|"
    r"rather|instead|unlike|despite|considering|after|when|but|which|so that|with|for me|to me|hmm+|ah|oh|"
    r"okay|ok|look|listen|friends?|overall|first|ultimately|frankly|hello|hi|(?:[\w'’]+ ){1,4}question$)\b",
    re.I,
)
_PLEASANTRY = re.compile(
    r"\W*(?:(?:[\w'’]+ ){1,4}question|(?i:hello|hi|greetings|thank you|thanks|dear|hmm+|ah|well)|"
    r"I(?: am|['’]m) [A-Z]\w+)(?:,? (?:dear|my|an? specialist|everyone|all|council|friends?)\b[\w ]*)?\W*"
)
_LEAD_IN = re.compile(r"^(?:(?:I|We)(?:['’]d)? )(?:(?:think|we|would|should|choose|pick|say|suggest) )*")
_OUGHT = frozenset({"should", "shouldn't", "must", "mustn't", "ought", "let's"})
_JUDGING = re.compile(r" (?:is|are|was|would|will|has|seems?|feels?|looks?)\b(?P<how>.*)")
_PRAISE = re.compile(
    r"(?: be)?(?: \w+ly)?(?: the| a| an| my| our)? "
    r"(?:best|better|right|good|great|ideal|wiser|stronger|choice|pick|answer|way|one|winner|must)\b"
)


def first_of(read: Callable[[str], Found | None], answer: str) -> Found | None:
    """What `read` makes of the first clause of the verdict that it can read."""
    return next((found for clause in _clauses(answer) if (found := read(clause)) is not None), None)


def yes_or_no(question: Question, answer: str) -> str | None:
    said = [side for clause in _clauses(answer) if (side := _side(question.claim, clause))]
    # "Yes, we should not" is neither. To a question with a "not" in it, only the first word tells.
    return said[0] if said and (len(set(said)) == 1 or NOT in terms(question.claim)) else None


def choice(question: Question, answer: str) -> str | None:
    said = [name for clause in _clauses(answer) if (name := _chosen(question, clause))]
    return said[0] if len(set(said)) == 1 else None


def gist(question: Question, answer: str) -> str | None:
    """The few words that answer an open task."""

    def whole(clause: str) -> str | None:
        # "I would name the cat" only repeats the question, but a bare word of it picks something out.
        said = terms(clause)
        repeats = {*said} <= {*terms(question.asked)} and not len(said) == len(words(clause)) <= 2
        is_empty = repeats or re.fullmatch(f"{_YES}|{_NO}", clause.casefold())
        return None if is_empty or _ASIDE.match(clause) else _LEAD_IN.sub("", clause)

    found = first_of(whole, answer)
    return found if found and len(words(found)) <= LONGEST_VERDICT else None


def _clauses(answer: str) -> Iterator[str]:
    """Of the first sentence that says anything, and of any that is declared to be the answer."""
    said = [each for line in answer.splitlines() for each in sentences(re.sub('[*_`#"“”«»]', "", line))]
    said = [each for each in said if words(each) and not _PLEASANTRY.fullmatch(each)]
    for at, sentence in enumerate(said):
        if (not at or _DECLARED.search(sentence)) and not sentence.rstrip().endswith(("?", "？")):
            # What follows "because" is no longer the verdict, and may well be in doubt.
            verdict = re.split(r"(?<=\w),? (?:because|since)\b", sentence)[0]
            if not (_HEDGE.search(verdict) or ERASED in verdict):
                yield from filter(words, (each.strip(" .!。！…¡") for each in _CLAUSE.split(verdict)))


def _side(claim: str, clause: str) -> str | None:
    said = " ".join(words(clause))
    if outright := _OUTRIGHT.match(said) or _OUTRIGHT.fullmatch(clause):  # Chinese has no spaces.
        return "yes" if outright["yes"] else "no"
    if _ASSENT.fullmatch(said) or _REFUSAL.fullmatch(said):
        return "yes" if _ASSENT.fullmatch(said) else "no"
    return _echo(claim, said.split()) if claim and NOT not in terms(claim) else None


def _echo(claim: str, said: list[str]) -> str | None:
    """An answer may say the question again, from its subject or its verb on: "We should not build it"."""
    verb, asked = words(claim)[0], terms(claim)
    own = [stem(word) for word in said if word not in WRAPPING]
    echoed = [term for term in own if term != NOT]
    runs = (asked[start:] for start in range(1 if words(claim)[1:2] in (["we"], ["i"]) else 2))
    run = next((run for run in runs if run and run[: len(echoed)] == echoed[: len(run)]), None)
    if run is None:
        return None
    # Up to the last word of the echo. In "Banning cars would be folly", no "should" comes before that.
    ends = [at for at, word in enumerate(said) if word not in WRAPPING and stem(word) != NOT]
    part = said[: ends[len(run) - 1] + 1] if len(echoed) > len(run) else said
    negations = sum(stem(word) == NOT for word in part)
    is_stated = bool({*_OUGHT, verb, f"{verb}n't"} & {*part})
    is_order = verb in _OUGHT and re.fullmatch(r"(?:don't |do not )?\w+ (?:it|them|the .+)", " ".join(said))
    if not (is_stated or (is_order and 0 < len(echoed) <= len(run))) or negations != own.count(NOT):
        return None
    return {0: "yes", 1: "no"}.get(negations)


def _chosen(question: Question, clause: str) -> str | None:
    said = " ".join(words(clause))
    if re.match(r"(?:i choose |i say )?(?:neither|none|both)(?: of (?:them|these|the \w+))?$", said):
        return "both" if "both" in said else "neither"
    for option in question.options:
        marked = option.mark and re.fullmatch(rf"(?:i (?:choose|pick) )?(?:option )?{option.mark}", said)
        if marked or words(option.name) == words(clause):
            return option.name
    if (judged := _JUDGING.search(said)) and _hits(question, terms(said[: judged.start()])):
        if not _PRAISE.match(judged["how"]):  # "Rust is too hard" names an option too.
            return None
        said = said[: judged.start()]
    known, own = set(terms(question.task)), terms(re.split(r" (?:over|before) ", said)[0])
    cut = next((at for at, term in enumerate(own) if term not in known), len(own))
    if not (hits := _hits(question, own[:cut])):
        return None
    (best, share), *rest = sorted(hits.items(), key=lambda each: -each[1])
    is_alone = not rest or (rest[0][1] < share and not re.search(r" (?:and|or|then|than) ", said))
    is_denied = own.count(NOT) != terms(best.name).count(NOT)
    # "Build a monorail" has half of "build a tram".
    is_whole = cut == len(own) or (share == 1 and not _hits(question, own[cut:]))
    return best.name if is_alone and is_whole and not is_denied else None


def _hits(question: Question, said: list[str]) -> dict[Option, float]:
    """For each option that is named, the share of the words that only it has."""
    hits = {}
    # In "the old bridge or a new one", both are bridges.
    refers_back = words(question.options[-1].name)[-1] in ("one", "ones", "it", "them")
    shared = terms(question.options[0].name)[1:][-1:] if refers_back else []
    for option in question.options:
        others = {term for each in question.options if each is not option for term in terms(each.name)}
        if named := (own := set(terms(option.name)) - others - {*shared}) & set(said):
            hits[option] = len(named) / len(own)
    return hits
