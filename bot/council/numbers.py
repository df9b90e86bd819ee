"""Reads numbers: the one that a clause gives as its answer, or all that stand in it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from bot.council.questions import Question
from bot.council.terms import NOT, terms
from storage.text.language import is_foreign

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: at for at, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * at for at, word in enumerate(_TENS.split(), 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9}
_SIGNS = {"$": "dollar", "€": "euro", "£": "pound", "%": "percent", "per cent": "percent"}
_SIGNS |= {"usd": "dollar", "eur": "euro", "gbp": "pound", "min": "minute", "hr": "hour"}
_UNITS = """second minute hour day week month year dollar euro pound cent percent degree mile metre meter
kilometre kilometer km cm kg gram litre liter page word"""

_WORD = rf"(?:{'|'.join([*_WORDS, *_SCALES])})(?<!k)\b"
_VALUE = (
    rf"(?:(?<![\w.,:/])[-−]?\d{{1,15}}(?:[.,]\d{{1,9}}| \d{{3}}\b){{0,5}}(?![\d:/]|st|nd|rd|th|[.,]\d)"
    rf"(?: ?(?:{'|'.join(_SCALES)})\b)?|\b{_WORD}(?:(?:[ -]|(?<=hundred) and ){_WORD})*)"
)
_AMOUNT = re.compile(
    rf"(?P<sign>[$€£])? ?(?P<low>{_VALUE})(?:(?: ?[-–] ?| to | or | and )[$€£]?(?P<high>{_VALUE}))?"
    rf"(?:[ -]?(?P<unit>[$€£%]|(?:{'|'.join([*_UNITS.split(), *filter(str.isalpha, _SIGNS)])}|per cent)"
    rf"(?=s?\b))s?)?(?: (?:a|per|each|every) (?P<per>day|week|month|year|person|member)\b)?"
)
_MILLIONS = re.compile(r"(?<=[$€£])([\d.]+)m\b")
_ROUGHLY = frozenset(terms("about around roughly approximately exactly some between number estimate total"))
# A bound is not the number itself, and neither is a number with a fraction in words.
_NOT_ITSELF = re.compile(r"\b(?:than|least|most|under|over|up to|too|half|quarter|no one|if)\b")


@dataclass(frozen=True)
class Amount:
    low: float
    high: float
    unit: str = ""  # In the singular.
    per: str = ""

    def __str__(self) -> str:
        figures = "–".join(map(_figure, dict.fromkeys([self.low, self.high])))
        unit = self.unit + "s" * (self.high != 1 and self.unit not in ("", "percent", "km", "cm", "kg"))
        return " ".join(filter(None, [figures, unit, self.per and f"a {self.per}"]))


def amount_in(question: Question, clause: str) -> Amount | None:
    clause = clause.casefold()
    found = [each for each in _AMOUNT.finditer(clause) if not _is_pronoun(each, clause)]
    # Of the task's own numbers, one may be the answer, but not in "For 30 members" or beside another.
    given = {each["low"] for each in _AMOUNT.finditer(question.task.casefold())}
    found = [each for each in found if not _is_quoted(each, clause, question.task.casefold())]
    found = [each for each in found if each["low"] not in given] or found
    if len(found) != 1 or _NOT_ITSELF.search(clause) or NOT in terms(clause):
        return None
    [match] = found
    rest = set(terms(clause.replace(match[0], " "))) - _ROUGHLY
    if question.kind != "number" and not rest <= set(terms(question.task)):
        return None  # "3 benches" and "3 trees" are two answers.
    try:
        low, high = (_value(match[end] or match["low"], question.task) for end in ("low", "high"))
    except ValueError:  # Such as a version or a date.
        return None
    unit = match["sign"] or match["unit"] or ""
    # In "2 to 3 thousand" the scale is that of both.
    low *= next((scale for name, scale in _SCALES.items() if _scales_both(match, name)), 1)
    return Amount(low, high, _SIGNS.get(unit, unit), match["per"] or "") if low <= high else None


def figures_in(clause: str, task: str) -> Iterator[tuple[float, str, int]]:
    """Each number's value, its unit or else the word after it, and its place. A range gives both ends."""
    clause = _MILLIONS.sub(r"\1 million", clause.lower())
    for match in _AMOUNT.finditer(clause):
        unit, following = match["sign"] or match["unit"], terms(clause[match.end() :][:40])[:1]
        scale = next((scale for name, scale in _SCALES.items() if _scales_both(match, name)), 1)
        for end in () if _is_pronoun(match, clause) else filter(match.group, ("low", "high")):
            with suppress(ValueError):
                value = float(_value(match[end], task) * (scale if end == "low" else 1))
                yield value, _SIGNS.get(unit, unit) or "".join(following), match.start()


def _is_pronoun(match: re.Match[str], clause: str) -> bool:
    return match[0].strip() == "one" and not re.search(
        r"(?:^|\b(?:just|only|need|buy|say|is) )one\b(?! (?:of|might|could|should|must|can|thing))", clause
    )


def _is_quoted(match: re.Match[str], clause: str, task: str) -> bool:
    """With the word after it, it stands in the task as well."""
    following = re.match(r" \w+", clause[match.end() :])
    return bool(following and re.search(rf"\b{re.escape(match['low'] + following[0])}\b(?!.* or )", task))


def _scales_both(match: re.Match[str], scale: str) -> bool:
    return (match["high"] or "").endswith(scale) and bool(re.fullmatch(r"[\d.]{1,3}", match["low"]))


def _value(text: str, task: str) -> float:
    if digits := re.match(r"[-−]?[\d., ]*\d", text):
        figure = digits[0].replace("−", "-").replace(" ", "")
        # "1.500" is fifteen hundred in German.
        if re.fullmatch(r"-?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?", figure) and is_foreign(task):
            figure = figure.replace(".", "")
        figure = re.sub(r",(?=\d{3}(?!\d))", "", figure).replace(",", ".")
        return float(figure) * _SCALES.get(text[digits.end() :].strip(), 1)
    total = part = 0.0
    for word in re.findall(r"\b(?!and)\w+", text):
        part = part + _WORDS[word] if word in _WORDS else (part or 1) * _SCALES[word]
        if _SCALES.get(word, 0) >= 1000:
            total, part = total + part, 0
    return total + part


def _figure(value: float) -> str:
    """A year has no comma."""
    return f"{value:,.15g}" if abs(value) >= 10_000 else f"{value:.15g}"
