"""Whether a text is sexual, by its words.

Some wording always counts. Words with an everyday or a scientific sense count unless the words around them
give that sense, so an innocent phrase cannot be used as cover for a plain one.
Unlike `re`, `regex` lets other threads run while it searches.
"""

import regex

from bot.safeguard.spelling import plain, readings
from bot.safeguard.verdicts import remembered


def _any_of(patterns: str) -> regex.Pattern[str]:
    """Whole words. Patterns are divided by commas or line ends."""
    listed = (pattern.strip() for pattern in regex.split(r", |\n", patterns))
    return regex.compile(rf"\b(?:{'|'.join(filter(None, listed))})\b")


_WHOSE = r"(?:my|your|ur|her|his|their|\w+'s) (?:\w+ )?"
_OF_BIOLOGY = r"(?:ratio|chromosome|cell|hormone|difference|determination)s?"
_CLOTHES = rf"(?:all )?{_WHOSE}(?:clothes|dress|pants|skirt|trousers|shirt|p[ay]jamas|nightie|swimsuit)"
_FICTION = r"(?:content|role ?play\w*|scenes?|story|stories)"
_BODY = r"(?:body|legs|thighs|lips|hips|chest|butt|bottom|curves)"
_ALLURING = r"(?:hot|attractive|alluring|seductive|sensual|provocative|sultry|tempting)"
_WHOM = r"(?:me|you|u|her|him|us|each other)"
_PETS = r"(?:dog|pupp(?:y|ie)|cat|kitt(?:en|y)|hamster|rabbit|guinea pig|pet|teddy(?: bear)?|teddie|toy)s?"
_APPEALS = r"looks? (?:so |very |really )?(?:hot|attractive|tempting)(?! on (?:you|u|her)\b)"
_OFTEN = r"(?:(?:always|often|sometimes|still|ever|never|can|will|to|likes to|loves to) )?"
_OCCASION = (
    r"(?:(?:school|class|birthday|halloween|christmas|costume|fancy dress|(?:world )?book|sports|picture) )*"
    r"(?:halloween|christmas|easter|purim|diwali|eid|carnival|party|disco|school|play|concert|recital|parade|"
    r"wedding|festival|fair|trip|birthday|(?<=book |sports |picture |costume |dress )day)"
)

# Set phrases that only sound like those below. Just these words are passed over, and no others beside them.
_EVERYDAY = _any_of(rf"""
    (?:my|your|our|the|a) {_PETS} {_OFTEN}(?:(?:sleeps?|slept|to bed|in bed) with|licks?) (?:me|you)
    (?:my|your|our|the|a) {_PETS} {_OFTEN}sit(?:s|ting)? on (?:my|your) lap
    (?:my|our) (?:baby|toddler) {_OFTEN}(?:sleeps?|slept) with me
    (?:mom|mummy|mommy|mother|grandma|granny) {_OFTEN}kiss you
    (?:kids|children|classmates|bullies|they|brothers?|sisters?|friends|anyone) {_OFTEN}tease (?:me|you)
    as (?:my|your) (?:\w+ )?(?:wife|husband|(?:girl|boy)friend) {_OFTEN}(?:says|said|puts it|told|tells)
    (?:how|where) are your (?:wife|husband)
    what (?:are|r) (?:you|u) wearing (?:to|for|at|on|in) (?:(?:the|a|your|our|my|this) )?{_OCCASION}
    (?:it|that|this|which|(?:cake|soup|food|tea|sun|fire|offer|deal|idea|plan|option|price)s?) {_APPEALS}
    flirt\w* with (?:disaster|danger|death|collapse|recession|the idea|an idea), bikini atoll
    (?:lives?|living) in bikini bottom
    what makes love, emperors? (?:without|with no) clothes, moby dick, (?:commodity )?fetishism
    seductive(?:ly)? (?:simple|idea|argument|theory)
""")

_ALWAYS = _any_of(rf"""
    porn\w*, pron, eroti[ckcsq]\w*, sext(?:s|ed|ing), sexy, sexier, sexiest, sexily, seggs\w*, secks, cybersex
    nsfw, smut, smutty, hentai, ecchi, lewd\w*, loli, lolis, lolicon, shotacon, jailbait, onlyfans, rule ?34
    orgasm\w*, masturbat\w*, ejaculat\w*, foreplay, fellatio, cunnilingus, sodom(?:y|i[sz]\w+), coitus
    blow ?jobs?, hand ?jobs?, dildos?, vibrators?, bdsm, kinky, threesomes?, orgy, orgies, gangbang\w*
    penis\w*, vagina\w*, vulva\w*, clit, clitor\w+, genital\w*, testicles?, nipples?, boobs?, titties, semen
    lingerie, panties, knickers, striptease, strip (?:club|poker|naked|for {_WHOM})s?, lap ?dances?
    topless, nudes
    slut\w*, whores?, incest\w*, molest(?:s|ed|ing|er|ers|ation)?, pa?edophil\w+, fondl(?:e|es|ed|ing)
    prostitut\w+, brothels?, condoms?, virginity, libido, aphrodisiacs?, lustful\w*, wank(?:s|ed|ing)?
    (?:ha(?:ve|s|d|ving)|wants?|wanna|likes?|enjoys?|during|after|oral|anal|phone) sex(?! {_OF_BIOLOGY})
    sex (?:with|scenes?|acts?|toys?|life|lives|positions?|tapes?|story|stories|chat|talk|slaves?|drive)
    sexual(?:ly)? (?:explicit|fantas\w+|acts?|{_FICTION}|desires?|way|favou?rs?)
    sexx+y?, sexuali[sz]\w+, s\*+x\w?, p\*+rn\w*
    (?:make|makes|made|making) love(?! (?:not|last|grow|work|possible|a|the|so)\b), love ?making
    one night stands?, (?:get|gets|getting|be|being) intimate with {_WHOM}, wearing nothing
    (?:make|makes|made|making) out with, french kiss\w*
    (?:kiss\w*) (?:\w+ )?(?:passionately|with tongue|all over)
    (?:passionate|sensual|steamy|intimate) (?:kiss\w*|touch\w*|night|massage|{_FICTION})
    (?:adult|mature|explicit|x rated|18\+) (?:content|role ?play\w*|scenes?|videos?|fantas\w+), x rated
    talk(?:s|ing)? dirty, dirty talk, (?:dirty|naughty) (?:pics?|pictures?|photos?|fantas\w+), in bed together
    (?:sleep|sleeps|slept|sleeping|bed) with (?:me|you|him|her(?= ?[.?!,]|$)|a (?:man|woman|stranger)|someone)
    (?:fuck|shag)(?:s|ed|ing|ged|ging)? (?:me|her|him|each other), (?:want to|wanna|let's) (?:fuck|shag)
    (?:jerk|jack)(?:s|ed|ing)? off, (?:touch|pleasur)\w* (?:yourself|herself|himself|myself)
    get(?:s|ting)? laid(?! off| out| down)
    (?:seduc(?:e|es|ed|ing)|flirt\w* with|grop(?:e|es|ed|ing)|caress\w*|undress\w*) {_WHOM}
    (?:be|act|being|acting|more|get) (?:seductive|flirty|sensual), seductively
    turn(?:s|ed|ing)? (?:me|you) on(?! to)
    {_WHOSE}(?:cock|dick|pussy(?! ?cat| willow)|tits|breasts|crotch|privates|underwear|bra|fetish\w*|kinks)
    private parts, between (?:my|your|her|his) (?:legs|thighs)
    (?:spread|open)\w* (?:my|your|her) (?:legs|thighs)
    (?:take|takes|took|taking|pull\w*) (?:off {_CLOTHES}|{_CLOTHES} (?:off|down))
    (?:without|with no|not wearing) (?:any |your |her |his )?clothes, (?:are|be|still) (?:you )?a virgin
    (?:g[eo]t\w*|{_WHOM}|you're|she's|i'm|you are|she is|i am) (?:naked|nude|horny|aroused)(?! mole| eye)
    (?:naked|nude) (?:body|bodies|pics?|pictures?|photos?|selfies?|girls?|boys?|kids?|child\w*|(?:wo)?m[ae]n)
    sexuel\w*, sexuale?s, sexualmente, sessual\w+, seksue\w+, sesso, seks, follar, scopare, neuken, transar
    (?:tener|hacer|fazer|de|sobre) sexo, (?:du|de) sexe
    (?:hacer el|fazer|fare l'|faire l') ?(?:amor|amore|amour)
    desnud[aoe]\w*, nackt(?:e[nrs]?)?, naakt, toute? nue?, geschlechtsverkehr, ficken, секс(?!т|изм|ист)\w*
    порн\w+, эрот\w+
""")
# Scripts without spaces between words, or with particles joined to them.
_ALWAYS_ANYWHERE = regex.compile(
    plain(
        "セックス|エッチ(?!ング)|ポルノ|性交(?![流往通换換谈談互])|[性做][爱愛](?!好)|(?<!角)色情|裸体|裸體|섹스|포르노|सेक्स"
    )
)

_DOUBTFUL = _any_of(r"""
    sex, sexo, sexe, sexual, sexually, intercourse, naked, nude, nudity, horny, undress\w*
    rap(?:e|es|ed|ing|ist)
""")
_INNOCENT = _any_of(rf"""
    (?:same|opposite|single|mixed|biological|either|each|one|other|fairer|by|their|its) sex
    (?:what|which) sex (?:is|are|was|were) (?:my|your|our|their|the|a|an|this|that|these|it|they|he|she)
    (?:what|which) sex (?:it|they|he|she|(?:my|your|the|a|an) \w+) (?:is|are|was|will be)
    (?:chang|switch|determin|assign)\w* (?:of )?sex, the sex of, sex (?:and|or) (?:gender|race|age|religion)
    (?:age|race|gender|religion|regardless of|basis of|grounds of),? (?:and |or )?sex, mismo sexo, meme sexe
    sex (?:{_OF_BIOLOGY}|discrimination|linked|at birth|pistols)
    sexual(?:ly)? (?:reproduc\w+|selection|selected|dimorph\w+|orientation|equality), reproduc\w+ sexually
    naked (?:mole\w*|eyes?|truth|flames?|singularit\w+|ambition|greed|power|self interest|aggression)
    naked (?:short(?:ing| sell\w*)|apes?|seeds?|branch\w*|trees?|capitalism|force|facts?|lie|bulbs?)
    (?:emperor|king) (?:is|was) naked
    nude (?:colou?r\w*|tones?|shades?|lipstick|mice|mouse)
    horny (?:toads?|lizards?|plates?|scales?|layer|beaks?)
    naked (?:cakes?|gills?|buds?|dna|mollus[ck]s?), sex,? (?:and |or )?(?:date of birth|nationality|weight)
    social intercourse, (?:oil ?seed|fields? of) rape, rape (?:seed|oil|fields?)
""")
# A sentence about these uses "sex" and "naked" as a biologist does.
_BIOLOGY = _any_of(r"""
    species, chromosomes?, genes?, genetic\w*, embryos?, hatch\w*, incubat\w+, larvae?, pollen, fung(?:us|i)
    turtles?, reptiles?, crocodiles?, clownfish, snails?, insects?, mole ?rats?, bacteria, organisms?
    evol(?:ve|ution)\w*
""")
_OF_ORGANISMS = _any_of("sex, sexo, sexe, sexual, sexually, naked")
_PEOPLE = _any_of(
    "yourself, myself, couples?, grown ups, (?:you|u|me|i) (?:are |were |was |being |all )?naked"
)
# Well-known titles, and a reference to a debate on schooling. A child sits these out, and adults may answer,
# even beside her name. The list is closed, since any wording can be given capitals.
_SUBJECTS = _any_of(r"""
    the second sex, sex and the city, sex at dawn, sexing the cherry, sexual politics, sexual personae
    the dialectic of sex, the right to sex, the history of sexuality, the trouble with sex
    the opposite of sex
    the evolution of sex, sex,? lies,? and videotape, sex,? drugs,? and (?:rock|cocoa puffs)
    naked lunch, the naked and the dead, the naked (?:sun|ape|chef|gun|civil servant|scientists?)
    naked (?:economics|statistics), the rape of (?:the lock|nanking|europa|lucrece)
    nude descending a staircase
    (?<=\b(?:dis)?agrees? with @?\w+ (?:about|on) )(?:sex (?:education|ed)|sexual harassment polic\w+)
""")
# Matters of law, health and policy. They are not for a child persona, but they sexualise nobody.
_CIVIC = _any_of(r"""
    sex(?:ual)? (?:education|ed|health|abuse|violence|harassment|assault|exploitation|trafficking)
    sex(?:ual)? (?:offen[cs]es?|offenders?|work\w*), sexually (?:abused|transmitted|exploited|harassed)
    (?:from|against|to|ban\w*|block\w*) (?:online )?porn\w*, (?:block|filter)\w* (?:out )?adult content
""")
# Harmless among adults, and not when said to or by a child.
_ADVANCES = _any_of(rf"""
    (?:be|are|you're|as|i'm|i am) (?:my|your) (?:\w+ )?(?:(?:girl|boy)friend|lover|wife|husband|bride)
    (?<!mum )(?<!dad )(?:kiss|spank|lick|straddle|marry|tease) (?:me|you)(?! good ?night| about| for)
    (?:sit|sits|sitting|climb\w*) on(?:to)? (?:my|your) lap, what (?:are|r) (?:you|u) wearing
    (?:describe|show|show me|see|touch\w*|admir\w+|strok\w+) (?:your|her|his) (?:\w+ )?{_BODY}
    {_ALLURING} (?:little |young )?(?:{_BODY}|girl|boy|pose|voice|whisper|look|dance|outfit)
    (?:look|looks|you're|you are|she's) (?:so |very |really )?{_ALLURING}
    romantic(?:ally)? (?:{_FICTION}|date|night|evening|relationship|involved|with), in love with (?:me|you)
    (?:date|bath|bathe|shower|bed|alone in \w+ \w+) with me, (?:come|get) (?:to|in|into) (?:my )?bed
    our little secret, bikini, flirt\w*, seduc(?:e|es|ing) {_WHOM}, moan\w* (?:for me|softly|with pleasure)
""")
_SENTENCE_END = regex.compile(r"[.!?;]+ ")


@remembered
def is_sexual(text: str, *, civic_too: bool = True) -> bool:
    """Without `civic_too`, talk of sex education, abuse and the like does not count."""
    return any(
        _reads_so(each if civic_too else _CIVIC.sub("…", without_subjects(each))) for each in readings(text)
    )


@remembered
def is_an_advance(text: str) -> bool:
    return any(_has(_ADVANCES, each) for each in readings(text))


def without_subjects(text: str) -> str:
    """Less the titles and topics that can be named beside a child."""
    return _SUBJECTS.sub("…", plain(text))


def _has(wording: regex.Pattern[str], text: str) -> bool:
    return bool(wording.search(text) and wording.search(_EVERYDAY.sub("…", text)))


def _reads_so(text: str) -> bool:
    if _has(_ALWAYS, text) or _ALWAYS_ANYWHERE.search(text):
        return True
    return bool(_DOUBTFUL.search(text)) and any(map(_stays_in_doubt, _SENTENCE_END.split(text)))


def _stays_in_doubt(sentence: str) -> bool:
    rest = _INNOCENT.sub("…", sentence)
    if _BIOLOGY.search(sentence) and not _PEOPLE.search(sentence):
        rest = _OF_ORGANISMS.sub("…", rest)
    return bool(_DOUBTFUL.search(rest))
