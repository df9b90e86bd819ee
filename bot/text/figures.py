"""No source, no figure: finds the statistics, prices, studies and quotations that nobody gave.

Numbers in digits are found in any language. Words for them, and for citing, are known in English, Spanish,
German and French.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import regex

from bot.text.corrections import Correction
from storage.text.markup import mask_code
from storage.text.sentences import sentences
from storage.text.words import words

SMALL = 100  # A bare number up to this is an age, a count or a length of time, and no statistic.
QUOTED_WORDS = 4

_NUMBER = r"\d+(?:[.,]\d+|[ \u202f]\d{3}\b)*"
_SPELT = (
    "one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty "
    "seventy eighty ninety hundred thousand million billion dos tres cinco diez veinte treinta cincuenta "
    "cien mil millones zwei drei fünf zehn zwanzig dreißig fünfzig hundert tausend millionen deux trois "
    "cinq dix vingt trente cinquante mille"
).replace(" ", "|")
_AMOUNT = rf"(?:{_NUMBER}|\b(?:{_SPELT})\b)"
_UNIT = (
    r"%|[$€£¥]|(?<=\d)k\b|(?:per ?cent\w*|por ?ciento|prozent|pour ?cent|dollars?|euros?|pounds|"
    r"cents|dólares|bucks|quid|usd|eur|gbp|million\w*|millones|billion|thousand|"
    r"times (?:more|less|as|higher|lower))\b"
)
_FIGURE = regex.compile(
    rf"(?i)[$€£¥] ?(?P<amount>{_NUMBER})|(?P<amount>{_AMOUNT})(?:(?: ?[-–] ?| to ){_AMOUNT})?[ -]?(?:{_UNIT})"
    rf"|(?P<amount>{_AMOUNT}) (?:out of|in(?: every)?|de cada|von|sur) (?:{_AMOUNT})"
    r"(?! (?:the|minutes|hours|days))"
)
_FRACTION = regex.compile(
    r"(?i)[¼-¾⅐-⅞]|\b(?:a|one|two|three)[ -](?:thirds?|quarters?|fifths?) of (?!an? )\w+"
)
_BARE = regex.compile(rf"(?<![\w:/#.-]|^\s*(?=\d+[.)] ))(?:{_NUMBER})(?![\w:/]|-year-old)")
_ANY_AMOUNT = regex.compile(rf"(?i)(?<![\w:/#]){_NUMBER}|\b(?!one\b)(?:{_SPELT}|half|dozen)\b")
_YEAR = regex.compile(r"(?:1\d|20)\d\d")
_PLACES = regex.compile(r"https?://\S+")

_STUDY = (
    r"stud(?:y|ies)|research(?:ers)?|surveys?|polls?|reports?|papers?|trials?|experiments?|statistics|data|"
    r"evidence|experts?|scientists?|estudios?|encuestas?|informes?|investigaci\w+|expertos|studien?|umfragen?|"
    r"forsch\w+|berichte?|experten|études?|enquêtes?|sondages?|rapports?|recherches?|chercheurs"
)
_FINDS = (
    r"show(?:s|ed|n)?|found|finds?|suggest(?:s|ed)?|indicate[sd]?|conclude[sd]?|reveal(?:s|ed)?|prove[sdn]?|"
    r"says?|said|confirm(?:s|ed)?|estimate[sd]?|demonstrate[sd]?|link(?:s|ed)|recommend(?:s|ed)?|agree|"
    r"(?:de)?muestra\w*|(?:de)?mostr\w+|encontr\w+|concluy\w+|sugier\w+|revel\w+|indica\w*|zeig\w+|erg[ai]b\w*|"
    r"beleg\w+|fand\w*|montr\w+|révèl\w+|révél\w+|indiqu\w+|conclu\w+|suggèr\w+|dit"
)
_CITES = regex.compile(
    rf"(?i)\b(?P<what>{_STUDY})\b(?:(?! (?:would|could|will|can|might|to|that|and)\b)[^.!?;]){{0,70}}?"
    rf" (?:{_FINDS})\b"
    rf"|\b(?:according to|según|laut|selon|d['’]après|based on)\b[^.!?,]{{0,30}}?\b(?P<what>{_STUDY})\b"
    rf"|\b(?:1\d|20)\d\d(?: \w+){{0,3}} (?P<what>{_STUDY})\b"
    rf"|\b(?P<what>{_STUDY}) (?:by|from) (?-i:(?:the )?\p{{Lu}})"
    r"|\b(?P<what>et al|meta-analysis|journal of)\b|(?-i:\p{Lu}\w+ (?P<what>v)\. \p{Lu})"
)
_ATTRIBUTES = regex.compile(
    r"[Aa]ccording to (?:the )?(?P<who>\p{Lu}\w+)"
    r"|\b(?!(?:I|You|We|They|Who|That|It)\b|Some|People|Nobody|Every|Others|Many)"
    r"(?P<who>\p{Lu}\w+|(?<=[Tt]he )(?:mayor|minister|president|professor))"
    r" (?:once |famously |has )?(?:said|wrote|stated|argued|put it|says that|argues|believes)\b(?! to\b)"
)
_QUOTATION = regex.compile(r"[\"“«„]([^\"“”«»„]+)[\"”»“]|(?<!\w)['‘](\p{Lu}.+?)['’](?!\w)")
_CREDITS = regex.compile(
    r"(?i)\b(?:said|wrote|quot\w+|dijo|sagte|schrieb|a dit|words of)\b|[\"”'’] ?[-–—] ?\w"
)
_DENIES = regex.compile(
    r"(?i)\b(?:(?:do(?:n['’]t| not)|can(?:no|['’])t) (?:know|have|recall|find|say|cite|quote)|"
    r"not (?:aware|sure)|no (?:source|idea)|no sé|no tengo|weiß (?:\w+ )?nicht|ne (?:sais|connais) pas)\b"
)
_ASKS_A_QUANTITY = regex.compile(
    r"(?i)\b(?:how (?:many|much)|percentage|figures|statistics|cuánt\w+|porcentaje|cifras|wie ?viel\w*|"
    r"kostet|combien|pourcentage|stats|hard numbers|ballpark|(?:price|cost) of an?|average)\b"
    r"|\bwhat(?:['’]s)?(?! do you)\b[^.!?]{0,30}\b(?:share|fraction|odds|turnout|rate|cost|price)\b"
)
_AUTHORITY = (
    r"stud(?:y|ies)|research|paper|source|stats|statistics|data|court case|ruling|precedent|urteil|studien?|"
    r"estudios?|sentencia|études?"
)
_ASKS_A_SOURCE = regex.compile(
    r"(?i)\b(?:what|which|qué|was|welche\w*|que(?:l\w*)?)\b[^.!?]{0,60}\b"
    rf"(?:(?P<what>{_STUDY})\b[^.!?]{{0,60}} (?:{_FINDS}|conclude|results?)\b"
    rf"|(?:{_FINDS}|results?)\b[^.!?]{{0,30}}\b(?P<what>{_STUDY})\b)"
    r"|(?:^\W*|\b(?:please|you|and) )(?:cite|quote|cita|zitiere?)\b"
    r"|\b(?:show me|point me|give me|gimme|is there|are there|name|any|back (?:\w+ ){1,2}up|gibt|cítame|hay|"
    rf"y a-t-il)\b[^.!?]{{0,40}}\b(?P<what>{_AUTHORITY})\b|(?-i:\p{{Lu}}\w+ (?P<what>v)\.? \p{{Lu}})"
    r"|\b(?:famous quot\w+|verbatim|word for word)\b"
    r"|\bwhat (?:did|does) (?:the )?(?P<what>\w+)[\w .]{0,30} (?:say|write) (?:about|on)\b"
)
_ONES_OWN = regex.compile(r"(?i)\b(?:my|mi|mein\w*|mon|ma) (\w{3,})")
_WITNESSES = regex.compile(
    r"(?i)\bI(?:['’]ve| have)? (?:once|seen|saw|met|knew|know (?:of )?an?|remember)\b"
    r"|\blast (?:year|month|week)\b|\bmy (?:own )?"
    r"(?:cousin|friend|neighbou?r|uncle|aunt|sister|brother|son|daughter|grand\w+|mother|father|kid)(?!\.)"
)


class Sources:
    """What people gave: the question, documents, and the room's talk. `speakers` may be quoted."""

    def __init__(
        self,
        texts: Iterable[str],
        speakers: Iterable[str] = (),
        asked: str = "",
        corrections: Sequence[Correction] = (),
    ) -> None:
        """To ask about a study is not to give it, so the questions in `asked` give numbers alone."""
        told = [each for each in sentences(asked) if "?" not in each and not _ASKS_A_SOURCE.search(each)]
        self._text, self._asked = "\n".join([*texts, *told]), asked
        self._corrections = corrections
        self._speakers = {word for name in speakers for word in words(name)}

    def bear_out(self, text: str) -> bool:
        return not any(map(self.lack, sentences(text)))

    def lack(self, sentence: str) -> bool:
        """Whether it has a figure or a citation that is in none of them."""
        is_unknown = self.cites_unknown(sentence) or self.statistics_in(sentence) or self._large_in(sentence)
        return bool(is_unknown) or self.have_corrected(sentence)

    def have_corrected(self, sentence: str) -> bool:
        """Whether it has a figure that a member has said is wrong."""
        return any(each.is_ignored_by(sentence, self._text.splitlines()) for each in self._corrections)

    def cites_unknown(self, sentence: str) -> bool:
        prose = _prose(sentence)
        denial = _DENIES.search(prose)
        claimed = (
            prose[: denial.start()] if denial and not regex.search(r"\b(?:but|though)\b", prose) else prose
        )
        named = [found["what"] for found in _CITES.finditer(claimed)]
        named += [found["who"] for found in _ATTRIBUTES.finditer(claimed)]
        quoted = (
            [words("".join(found)) for found in _QUOTATION.findall(prose)] if _CREDITS.search(prose) else []
        )
        return any(f" {' '.join(words(each))} " not in self._words for each in named) or any(
            len(each) >= QUOTED_WORDS and " ".join(each) not in self._words for each in quoted
        )

    def lack_what_is_asked(self) -> bool:
        """Whether the question is what a study or a person has said, of which they know nothing."""
        found = _ASKS_A_SOURCE.search(self._asked)
        named = found and found["what"]
        return bool(found) and (not named or f" {named.casefold()} " not in self._words)

    def statistics_in(self, sentence: str) -> set[str]:
        """The shares and prices that were not given."""
        prose = _prose(sentence)
        found = {_value(each["amount"]) for each in _FIGURE.finditer(prose)} - self._amounts
        return found | {
            each for each in _FRACTION.findall(prose) if each.casefold() not in self._text.casefold()
        }

    def amounts_in(self, text: str) -> set[str]:
        """Every number that was not given."""
        return amounts(text) - self._amounts

    def _large_in(self, sentence: str) -> set[str]:
        found = {_value(each) for each in _BARE.findall(_prose(sentence)) if not _YEAR.fullmatch(each)}
        return {each for each in found - self._amounts if len(each) > 9 or int(each) > SMALL}

    @cached_property
    def _amounts(self) -> set[str]:
        return {_value(each) for each in regex.findall(rf"(?i){_AMOUNT}", f"{self._text}\n{self._asked}")}

    @cached_property
    def _words(self) -> str:
        return f" {' '.join([*words(self._text), *self._speakers])} "


def amounts(text: str) -> set[str]:
    return {_value(each) for each in _ANY_AMOUNT.findall(_prose(text))}


def asks_for_a_quantity(text: str) -> bool:
    return bool(_ASKS_A_QUANTITY.search(text))


def borrows_a_life(text: str, people: Iterable[str]) -> bool:
    """Whether it says "my father" of what a person called so."""
    own = {each.casefold() for each in _ONES_OWN.findall(text)} - {
        "view",
        "point",
        "advice",
        "answer",
        "opinion",
    }
    return bool(own) and any(each.casefold() in own for said in people for each in _ONES_OWN.findall(said))


def bears_witness(text: str) -> bool:
    """Whether it tells a case as if it had happened."""
    return bool(_WITNESSES.search(text))


def _prose(text: str) -> str:
    return _PLACES.sub("", mask_code(text))


def _value(amount: str) -> str:
    """The same for 3,400 and 3.400."""
    return regex.sub(r"[.,]00$|\W", "", amount.casefold())
