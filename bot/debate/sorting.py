"""Says what kind of question was raised, and words its two answers if it has two.

A small model cannot tell seven kinds apart in one call. So the wording decides what it can, and the model
is asked one small thing at a time.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from bot.config.languages import language_name
from bot.debate.ledger import Kind
from bot.debate.vetting import is_sound
from bot.models import Asker
from storage.text.language import foreign_language
from storage.text.sentences import sentences

Need = Literal["opinion", "advice", "fact", "chat"]

ANSWER_TOKENS = 90
LONGEST_QUESTION = 600  # Characters, from its end.

NEEDING = """\
Sort messages. Reply with one word: opinion (people disagree about it), fact (it asks for information, a \
figure or instructions) or chat (a greeting, a joke, or a remark about this conversation)."""
QUIZ = """\
Say whether a question is about politics, economics, society or values (reply: issue), or is a quiz question \
on science, history or geography (reply: quiz). One word."""
WHOSE = """\
Say whose decision a message is about. Reply with one word: private (the writer's own life, job, family or \
friends) or public (a club, a workplace, a town or society)."""
FORM = "Sort questions. Reply with one word: closed (yes or no would answer it) or open."
ANSWERING = """\
Turn a question or statement into its two opposite answers, in its own language, with no reasons.
"Should we paint the hall?"
Yes: We should paint the hall.
No: We should leave the hall as it is."""
CHOOSING = """\
Turn a question into its two possible answers, in its own language, with no reasons.
"Tea or coffee at our meetings?"
A: We should serve tea at our meetings.
B: We should serve coffee at our meetings."""

_KNOWN_LANGUAGES = (None, "es", "de", "fr")  # None is English.
_OPEN = re.compile(
    r"(?i)(?:^|[,:;] )\W*(?:(?:so|and|but|to|in|for|at|on|by|a|de|en|à|mit|für) )?(?:who(?:m|se)?|whats?|"
    r"which|when(?! (?:it|a|the|we|you|they|people)\b)|where|why|how|qué|quién\w*|cuál\w*|"
    r"cómo|dónde|cuándo|"
    r"cuánt\w+|por qué|wer|wen|wem|was(?= (?:soll|k[aöo]nn|tun|mach|ist|sind|w[äü]r))|wie|"
    r"wo\w*(?= (?:soll|k[aöo]nn))|"
    r"welche\w*|wann|warum|qui|que(?:l\w*)?|quoi|comment|où|quand|pourquoi|combien|qu['’]est)\b"
)
_ASKS_FOR_IDEAS = re.compile(r"(?i)\b(?:ideas|any idea|suggestions?|thoughts on|options for|ways to)\b")
_WEIGHS = re.compile(
    r"(?i)\b(?:should|ought|shall we|deber[ií]a\w*|soll(?:en|te|ten)?|devrai\w+|devrions|faut-il)\b"
    r"|\bis it (?:ever )?(?:right|wrong|fair|acceptable|ethical|moral|ok|okay|better|worth)\b"
    r"|\b(?:how|what) (?:can|could|do) (?:we|our)\b|\bhow (?:can|could) the\b|\bdo we need\b"
)
_ON_ONES_OWN = re.compile(
    r"(?i)\b(?:should I|what would you do|debería yo|soll(?:te)? ich|devrais-je|dois-je)\b"
)
_ASKING = re.compile(r"[?？؟]")
_REQUESTS = re.compile(
    r"(?i)\W*(?:please|tell|explain|write|describe|list|show|give (?:me|us)|help|summari[sz]e|translate|"
    r"hi|hello|hey|what|who|how|when|where|which|"
    r"explica\w*|cu[eé]nta\w+|escrib\w+|erkl[äa]r\w*|schreib\w*|expliqu\w+|écri\w+)\b"
)
_NEEDS_HELP = re.compile(
    r"(?i)\b(?:advice|what (?:can|do) (?:I|we) do|how (?:can|do) I (?:tell|deal|cope|help))\b"
)
_EITHER = re.compile(r"(?i) (?:or|vs\.?|versus|o|oder|ou) (?!not\b|no\b|nicht\b|pas\b|non\b)")
_ONESELF = re.compile(
    r"\b(?:I|(?i:i'?m|my|me|mis?|yo|debo|ich|mein\w*|mi(?:ch|r)|je|mon|ma|mes|moi)|i(?= \w)|"
    r"(?i:our (?:baby|son|daughter|child|kid|mother|father|parent|marriage)s?))\b"
)
_PURPOSE = re.compile(r",(?: in order| so as)? to .*|,? (?:so that|because) .*")
_ALL_NOT = re.compile(r"^(All|Every\w*)\b(.*? (?:should|must)) not\b")
_ANSWER = re.compile(r"^[\W\d]*\w{1,4}\W{0,3}[:：)]\W*(\w.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Sorted:
    kind: Kind
    answers: Sequence[str] = ()


async def need_of(text: str, asker: Asker, *, provoked: bool = False) -> Need | None:
    """What a message calls for. None if the model would not say. A statement that `provoked` is a motion."""
    asked, is_stated = f'"{_clipped(text)}"', provoked and not (_ASKING.search(text) or _REQUESTS.match(text))
    is_plain = is_stated or _WEIGHS.search(asked)
    label = "opinion" if is_plain else await asker.pick(NEEDING, asked, ("opinion", "fact", "chat"))
    # A small model takes many a disputed yes-or-no question for one of fact.
    may_be_disputed = provoked and label != "opinion" and _ASKING.search(text) and not _OPEN.search(text)
    if may_be_disputed and await asker.pick(QUIZ, asked, ("issue", "quiz")) == "issue":
        label = "opinion"
    if _ON_ONES_OWN.search(text):
        return "advice"
    is_about_oneself = _ONESELF.search(text) or foreign_language(text) not in _KNOWN_LANGUAGES
    may_be_advice = is_about_oneself and (label == "opinion" or _NEEDS_HELP.search(text))
    if may_be_advice and await asker.pick(WHOSE, asked, ("private", "public")) == "private":
        return "advice"
    return next((each for each in get_args(Need) if each == label), None)


async def sort(text: str, need: Need | None, asker: Asker) -> Sorted:
    if need != "opinion":
        return Sorted("personal" if need == "advice" else "fact" if need == "fact" else "plain")
    if (kind := await _form_of(_clipped(text), asker)) == "options":
        return Sorted(kind)
    language = foreign_language(text)
    task = f'"{_clipped(text)}"' + (f"\nWrite both in {language_name(language)}." if language else "")
    reply = await asker.text(CHOOSING if kind == "choice" else ANSWERING, task, ANSWER_TOKENS, temperature=0)
    answers = [sentences(found)[0].strip(' *"') for found in _ANSWER.findall(reply)]
    if kind == "motion":  # Nobody is against it "to keep the waiting list long".
        answers[1:] = [_PURPOSE.sub(".", each) for each in answers[1:]]
        # Whoever doubts that all should does not hold that none should.
        answers[1:] = [_ALL_NOT.sub(lambda it: f"Not {it[1].lower()}{it[2]}", each) for each in answers[1:]]
    if len(set(answers)) != 2:
        return Sorted("options" if kind == "choice" else "plain")
    if not all([await is_sound(answer, asker) for answer in answers[:2]]):  # Nobody is dealt such a side.
        return Sorted("fact")
    return Sorted(kind, answers[:2])


async def _form_of(text: str, asker: Asker) -> Kind:
    said = [each.strip() for each in sentences(text)]
    questions = [each for each in said if re.search(r"[?？؟]\W*$", each)]
    # In "Should we go? Why or why not?" the first question is the real one.
    asked = next(iter(questions), said[-1] if said else "")
    if foreign_language(text) in _KNOWN_LANGUAGES:
        is_open = bool(_OPEN.search(asked) if questions else _OPEN.match(asked)) or bool(
            (_ASKS_FOR_IDEAS.search(asked) if questions else _ASKS_FOR_IDEAS.match(asked))
            and not re.match(r"(?i)should|is|are|do", asked)
        )
    else:
        is_open = await asker.pick(FORM, f'"{asked}"', ("closed", "open")) == "open"
    if questions and len(_EITHER.findall(asked)) == 1 and (not is_open or re.search("[,:]|^Which", asked)):
        return "choice"
    return "options" if is_open else "motion"


def _clipped(text: str) -> str:
    return " ".join(text[-LONGEST_QUESTION:].split())
