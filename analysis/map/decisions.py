"""Finds the lines that state a group's decision outright, by their wording alone.

Only a few set forms count. A decision that is merely implied ("Thai it is") cannot be told from one person's
wish, so it is left for a host to record.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from analysis.digest.quotes import Quote, lines, quotable, quote
from analysis.map.quoting import READ, matter_of
from analysis.turns import Turn

LOOKS_BACK = 60  # Turns.
COUNT_WITHIN = 2  # Turns before a decision.
# Every form below holds one of these, so a store can find the candidates itself.
CUES = (
    *("decid", "décid", "decis", "agreed", "resolved", "settled", "vote", "carrie", "pass", "approv"),
    *("adopt", "reject", "defeat", "fail", "accepted", "acord", "aprob", "beschl"),
    *("poll", "ballot", "result", "consensus"),
)

_WHEN = r"(?:last night|tonight|today|yesterday|this (?:morning|afternoon|evening|week)|on \w+day)"
_AT_A_MEETING = (
    r"(?:after|at|in|on|following|from|by) (?:[\w'’]+ ){0,4}?"
    rf"(?:meeting|vote|poll|ballot|agm|egm|call|discussion|debate|hands|session|retro)(?: {_WHEN})?"
)
_SCORE = r"(?:by )?(?:\d+ ?(?:votes )?(?:to|-|–) ?\d+|unanimously)"
_LEAD_IN = re.compile(
    r"(?i)(?:\d+[.)] |@\w+|[\W_]|(?:yes|sadly|happily|briefly|officially|anyway|in short|in the end),|"
    r"(?:the )?(?:result|outcome) of [\w'’ ]{1,30}:|(?:ok(?:ay)?|right|so|then|well|good|great|fine|alright|"
    r"and|also|finally|"
    r"all|folks|everyone(?=[,:!])|hi|fyi|update|news|(?:\w+ ){0,2}(?:result|outcome)s?(?=:)|minutes|minuted|"
    r"summary|recap|"
    rf"main thing|for the (?:record|minutes)|(?:just )?to (?:confirm|sum up|recap)|{_WHEN}|"
    rf"{_AT_A_MEETING})\b)*+"
)
_BODY = (
    r"(?:our \w+ |our |the )?(?:(?:core|admin|dev|exec\w*|steering|management) )?(?:committee|board|meeting|"
    r"agm|assembly|members|membership|trustees|group|team|"
    r"club|co-?op|mods|mod team|moderators|admins|maintainers|"
    r"residents|tenants|officers|organi[sz]ers|stewards|crew|pta|branch|society|association|"
    r"collective|guild|choir|band|exec|parents|volunteers|staff|directors|house)"
)
_GROUP = rf"(?:we|everyone|everybody|{_BODY})"
_HAS = r"(?:['’]?ve|['’]re|['’]s| have| has| are)?(?: (?:all|just|now|finally|formally|unanimously|also))*"
_MOTION = r"(?:the |our |\w+['’]s )?(?:motion|proposal|resolution|amendment)(?: \d+| (?:to|on|for) .+?)?"
_FROM = (
    r"(?:from|as of|starting) (?:now|\d+|next|today|tomorrow|\w+day|\w+(?:uary|ber)|march|april|may|june|"
    r"july|"
    r"august)"
)
# People agree with an opinion as often as on a deed, so some forms must go on to say what will be done.
_WILL = (
    r"(?:to|we(?:['’]ll| will)|we(?:['’]re| are) \w+ing|no more|"
    rf".{{1,60}}\b(?:will|may|must|be \w+[dn]|{_FROM}))\b"
)
_A_DEED = rf"(?=[*_ ]*(?:that )?(?:{_WILL}|we (?!are|were|have|had|all|hate|love|need)))"
_NO_OPINION = (
    rf"(?:{_A_DEED}|(?!.*(?:['’](?:s|re)|\b(?:is|are|was|were|has|had|its|would|can|too|very|really|so|more|"
    r"less|much|needs?|\w+er than|seems?|looks?|sounds?|feels?|matters?|sucks?|idea|point|with \w+\W*$))\b)"
    r"(?=\W*(?:$|\w+\W+\w+\W+\w)))"
)
_FORMS = (
    r"(?:decided|(?:final |group |committee |board )?decision(?: made| taken)?|decidido|acordado|décidé|"
    r"beschlossen|beschluss|carried)(?: \(.{1,40}\))?[*_ ]*(?::|[—–]|- )",
    r"(?:decision made|we(?:['’]ve| have)? (?:made|reached) (?:a|our) decision)[:,.!]",
    rf"decided[!.]{_NO_OPINION}",
    rf"(?:the )?(?:result|outcome) of the (?:vote|poll|ballot|meeting):{_A_DEED}",
    r"\w+s met (?:[\w'’]+ ){0,3}and (?:agreed|decided|voted) (?:not )?to\b",
    rf"(?:decided|agreed|resolved|settled)(?: {_SCORE}| {_AT_A_MEETING})[*_ ]*:",
    rf"(?:agreed[*_ ]*:|resolved[*_ ]*:? that|consensus reached[:,.]){_NO_OPINION}",
    rf"(?:the )?(?:vote|poll|ballot|result)s?(?:['’]s| is| are| has)? (?:in|closed)(?:[,:] {_SCORE})?[:,.!]"
    rf"(?: so)?{_A_DEED}",
    rf"(?:(?:resolved|settled)[*_ ]*:|agreed then,){_A_DEED}",
    rf"we(?:['’]ve| have)(?: all)? agreed (?=no |that ){_NO_OPINION}",
    rf"{_GROUP}(?: met (?:[\w'’]+ ){{0,4}}and)?{_HAS} (?:agreed|resolved|voted)(?: {_WHEN})?(?: {_SCORE})?"
    rf"(?::| (?:not )?to\b| on (?!that|this|one|how)| against\b| in favou?r of\b|{_A_DEED})",
    rf"(?:{_BODY}{_HAS}|we(?:['’]ve| have)? all|(?P<anyone>we{_HAS}))(?: met (?:[\w'’]+ ){{0,4}}and)? "
    rf"(?:decided(?: {_WHEN})?(?: {_SCORE})?(?::| (?:not )?to\b| on\b| against\b|{_A_DEED}|"
    rf" that{_NO_OPINION})|settled on\b)",
    rf"{_BODY}{_HAS} (?:approved|rejected|adopted)(?= (?:the|an?) )",
    rf"{_MOTION}(?: is| was| has| has been)? (?:carrie[ds]|passe[ds]|approved|adopted|accepted|rejected|"
    rf"defeated|fail(?:s|ed))(?= {_SCORE}| with \w+ (?:abst|vote|for|against)|[,.:!]| [-–—(]|$)",
    rf"(?:carried|(?:the )?vote (?:passed|carried)) {_SCORE}",
    r"it(?: was| is| has been|['’]s been) (?:\w+ly |also |further )?(?:decided|agreed|resolved)"
    rf"(?: {_AT_A_MEETING})?(?: not to\b|{_A_DEED}| that{_NO_OPINION})",
    rf"(?:it|that)(?:['’]?s| is) (?:decided|settled|agreed)(?: then)?(?::|(?:[,.!]| [-–—]){_NO_OPINION})",
    r"(?:the|our) (?:final |(?:committee|board|group|meeting)['’]s )?decision(?::| is(?::| (?:not )?to\b|"
    r" that\b))",
    r"(?:hemos|se ha) (?:decidido|acordado)\b|queda aprobad[oa]\b",
    r"wir haben beschlossen\b|(?:nous avons|on a) décidé\b",
)
_OPENS_SO = re.compile("|".join(_FORMS), re.IGNORECASE)
_ENDS_SO = re.compile(
    rf"(?i)[,.;] (?:(?:that |which )?(?:passed|carried) {_SCORE}|(?:as )?(?:agreed|decided) {_AT_A_MEETING}|"
    rf"{_GROUP}{_HAS} voted(?: {_SCORE}| {_WHEN}))\W*$"
)
# In what is said to be decided.
_DOUBT = re.compile(
    r"(?i)\?|\b(?:i|im|my|me|should(?:n['’]?t)?|ought|maybe|perhaps|might|probably|imo|imho|apparently|"
    r"supposedly|tb[dc]|pending|undecided|to (?:disagree|differ)|not to decide|nothing|none|"
    r"(?:not|no decision) yet|(?:years?|months?|ages) ago|last (?:year|time)|back in|remember|and yet|so why|"
    r"but (?:nobody|no one|someone|you|then|never)|and (?:look|regret\w*)|not \d|in (?:19\d\d|20[01]\d))\b"
)
# Anywhere in the message.
_NOT_THE_GROUPS = re.compile(
    r"(?i)\b(?:jk|j/k|lol|lmao|kidding|joking|(?:wife|husband|partner|\w+friend) and (?:i|me)|"
    r"my (?:wife|husband|partner|\w+friend|kids|family|(?:old|last|other) \w+)|(?:at|where i) work|"
    r"(?:draft|example|template|wording|rumou?r):|imagine|suppose|hypothetical\w*)(?!\w)|\s/s\b|[😂🤣😜🙃]"
)
_NO_DECISION = re.compile(r"(?i)\W*(?:needed|required|due|deferred|postponed|time|to be|still)\b")
_A_TASK = re.compile(r"(?:^\W*|[,;] (?:and )?| and )(?!We\b)[A-Z]\w+ (?:will|to) \w+")
_LISTED = re.compile(r"(?:[-*•]|\d+[.)])\s+")
_COUNT = re.compile(
    r"(?i)\b\d+ (?:votes )?(?:for|in favou?r|yes|ayes?)\b.{0,12}?\b\d+ (?:against|no|noes|nays?|opposed)\b|"
    r"\b(?:for|in favou?r|yes):? \d+\b.{0,8}?\b(?:against|no):? \d+\b"
)


@dataclass(frozen=True)
class Stated:
    words: Quote
    count: Quote | None  # The show of hands that someone reported just before it.


def decided(turns: Sequence[Turn]) -> list[Stated]:
    return [each for row in range(len(turns)) for each in stated_at(turns, row)]


def stated_at(turns: Sequence[Turn], row: int) -> list[Stated]:
    turn = turns[row]
    if turn.persona or not (found := list(_stated_in(turn.text[:READ]))):
        return []
    # A household says "we decided" too. The room's own decision is on something that was talked about in it.
    before = turns[max(row - LOOKS_BACK, 0) : row]
    last_other = max((at for at, each in enumerate(before) if each.speaker != turn.speaker), default=-1)
    talked_about = {stem for each in before[: last_other + 1] for stem in matter_of(each.text)}
    return [
        Stated(quote(turn, words, row + 1), count_before(turns, row))
        for words, by_anyone in found
        if not by_anyone or last_other < 0 or matter_of(words) & talked_about
    ]


def may_state(text: str) -> bool:
    """Whether a message could hold a decision, whatever came before it."""
    return any(_stated_in(text[:READ]))


def count_before(turns: Sequence[Turn], row: int) -> Quote | None:
    for earlier in range(row - 1, max(row - COUNT_WITHIN, 0) - 1, -1):
        if may_state((turn := turns[earlier]).text):  # Any count before it was its own.
            return None
        for sentence in quotable(turn.text[:READ]):
            if _COUNT.search(sentence) and "?" not in sentence and not turn.persona:
                return quote(turn, sentence, earlier + 1)
    return None


def _stated_in(text: str) -> Iterator[tuple[str, bool]]:
    """Each is an unbroken run of the text, and comes with whether its "we" might be anyone."""
    if any(cue in text.lower() for cue in CUES) and not _NOT_THE_GROUPS.search(text):
        said = lines(text)
        for at, line in enumerate(said):
            if _ENDS_SO.search(line) and _is_firm(line):
                yield line, False
            else:
                yield from _opened_on(line, said[at + 1 :])


def _opened_on(line: str, below: Sequence[str]) -> Iterator[tuple[str, bool]]:
    said, end = [each.strip() for each in quotable(line)], 0
    for sentence, following in zip(said, [*said[1:], ""], strict=True):
        begins = line.index(sentence, end)
        end, lead_in = begins + len(sentence), _LEAD_IN.match(line, begins)
        is_own = lead_in and not set(lead_in[0]) & set('"“«`')
        starts = (lead_in.end(), begins) if lead_in and is_own else ()
        form = next(filter(None, (_OPENS_SO.match(line, each) for each in starts)), None)
        if not form or not form.start() < form.end() <= end or _DOUBT.search(form[0]):
            continue
        matter, until = line[form.end() : end], end
        if not re.search(r"[^\W\d]{2}", re.sub(_SCORE, "", matter)) and "?" not in matter:
            if following:
                matter, until = following, line.index(following, end) + len(following)
            elif line.rstrip("*_").endswith(":"):
                listed = [_LISTED.sub("", each, 1) for each in takewhile(_LISTED.match, below)] or below[:1]
                yield from ((each, False) for each in listed if _is_firm(each))
                continue
            elif not re.search(r"\d| (?:to|on|for) \w+ \w", sentence):  # It says nothing.
                continue
        if _is_firm(matter):
            yield line[begins:until], bool(form["anyone"]) and not re.search(_AT_A_MEETING, sentence, re.I)


def _is_firm(matter: str) -> bool:
    return not (_DOUBT.search(matter) or _NO_DECISION.match(matter) or len(_A_TASK.findall(matter)) > 1)
