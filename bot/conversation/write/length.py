"""How long a reply should be, when a person has asked for more than a chat message."""

import regex

from storage.text.markup import spoken

DEPTH_WORDS = 200
WORDS_AN_ITEM = 25
TOKENS_A_WORD = 2.2  # With room for languages that take more than English, and for running over.

_WORDS = (
    r"words?|w[oö]rte?r?n?|mots|palabras|palavras|parole|woorden|ord|s[łl][oó]w|kelime|"
    r"слов|字|語|词|단어|كلمة"
)
_ITEMS = (
    r"reasons|ways|ideas|examples|steps|points|tips|things|arguments|options|gründe|ideen|beispiele|"
    r"raisons|idées|exemples|razones|ejemplos|motivi|esempi|razões|причин|идей|个理由|つの"
)
_FEW = "three|four|five|six|seven|eight|nine|ten"
_COUNTED = regex.compile(
    r"(?<![\d.,])(?P<count>\d{1,3}(?:[,. ]?\d{3})?)[\s-]*"
    rf"(?:(?P<words>{_WORDS})|(?:\w+ )?(?:{_ITEMS}))(?![a-z])"
)
_DEPTH = regex.compile(
    rf"\b(?:(?:a|and|please|you) list\b|(?<=^|[.!?,:] |@\w+ )list\b|(?:{_FEW}) (?:\w+ )?(?:{_ITEMS})|"
    r"bullet point|in (?:\w+ )?(?:depth|detail)|detailed|at length|step[ -]by[ -]step|elaborate|"
    r"pros and cons|ausführlich|liste\b|lista\b|lijst|en détail|detall|detalh|dettagli|uitgebreid|"
    r"szczegół|ayrıntılı|подробн|список|перечисл|بالتفصيل)|详细|詳しく|列出|リスト|자세히"
)


def words_asked_for(text: str) -> int | None:
    said = spoken(text).casefold()
    counted = list(_COUNTED.finditer(said))
    for found in sorted(counted, key=lambda found: not found["words"]):
        count = int(regex.sub(r"\D", "", found["count"]))
        return max(count if found["words"] else count * WORDS_AN_ITEM, 1)
    return DEPTH_WORDS if _DEPTH.search(said) else None
