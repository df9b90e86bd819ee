"""The sentences that the note and the report share. `most` is the longest that a quotation may be."""

from itertools import groupby

from analysis.basins.names import MEANINGS, TRANSITIONAL
from analysis.dialogue import TOO_SHORT
from analysis.digest.contents import Digest, Past
from analysis.digest.markup import counted, linked, listed, plain, quoted
from analysis.digest.moments import Disagreement, Steering, Turning
from analysis.digest.quotes import Quote, shorten
from analysis.digest.story import Story
from analysis.talk import WINDOW

SURE = 0.6
FEWEST_FAR = 3  # Turns.
COMPARABLE_TURNS = 12
# For each figure: the least difference worth a remark, and the words for more and for less.
_REMARKS = {
    "stance": (0.2, "more agreeable", "more argumentative"),
    "velocity": (0.06, "quicker to change subject", "slower to change subject"),
    "uptake_excess": (0.04, "more responsive", "less responsive"),
}


def who(quote: Quote) -> str:
    return plain(shorten(quote.persona, 32)) if quote.persona else "a member"


def where(quote: Quote) -> str:
    return linked(f"turn {quote.number or quote.turn}", quote.link)


def when(story: Story, digest: Digest) -> str:
    return story.began.strftime("%a %H:%M %Z" if digest.weekly else "%H:%M %Z").strip() if story.began else ""


def course(story: Story) -> str:
    first, last = (_topics(words) for words in (story.first_topics, story.last_topics))
    if first and last:
        return f"It went from {first} to {last}."
    return f"It dwelt on {first or last}." if first or last else ""


def pattern(story: Story) -> str:
    """A basin tells only the manner of the talk, so what is known of its matter stands beside it."""
    told, far = [_manner(story)], story.far_turns or 0
    if story.is_staged and story.analysis.basins:
        told.append("The personas were given their sides, so that says little.")
    if far >= max(FEWEST_FAR, story.turns / 4):
        told.append(f"Of its {story.turns:,} turns, {far:,} were far in meaning from the opening.")
    return " ".join(told)


def _manner(story: Story) -> str:
    basins = story.analysis.basins
    if not basins:
        if story.analysis.why_no_basin == TOO_SHORT:
            return f"It is too short to name a pattern, which takes {WINDOW} turns."
        return "Patterns are only named for talk in English."
    lasting = {name for name, turns in basins.residence.items() if name != TRANSITIONAL and turns >= 6}
    told = [name for name, _ in groupby(each.basin for each in basins.sequence if each.basin in lasting)]
    if len(told) == len(lasting) and len(told) in (2, 3):  # A basin that came back has no one place in order.
        *earlier, last = map(_basin, told)
        return f"The talk {', then '.join(earlier)}; later it {last}."
    unsure = (
        ", though the signs are mixed" if basins.confidence < SURE and basins.basin != TRANSITIONAL else ""
    )
    return f"The talk {_basin(basins.basin)}{unsure}."


def turning(moment: Turning, most: int) -> str:
    towards = f", towards {_topics(moment.towards)}," if moment.towards else ""
    said = moment.quote
    return f"It turned at {where(said)}{towards} when {who(said)} said {quoted(said, most)}"


def disagreement(moment: Disagreement, most: int) -> str:
    claim, reply = moment.claim, moment.reply
    answerer = who(reply) if claim.persona or reply.persona else "another"
    return (
        f"**Sharpest disagreement** ({where(reply)}): {who(claim)} said {quoted(claim, most)} "
        f"and {answerer} answered {quoted(reply, most)}"
    )


def open_question(question: Quote, most: int) -> str:
    return f"**Left open:** {quoted(question, most)} ({who(question)}, {where(question)})"


def steering(moment: Steering, most: int) -> str:
    outcome = {
        "nothing followed": "No turn followed",
        "nothing before": "The talk began under it",
        "closer": "The next turns moved towards it",
        "turned": "The talk then changed course",
        "no change": "The subject hardly moved",
    }[moment.outcome]
    if moment.towards and moment.outcome != "no change":
        outcome += f", taking up {_topics(moment.towards)}"
    if moment.basin_before and moment.basin_after not in (None, moment.basin_before, TRANSITIONAL):
        outcome += f"; the pattern became {moment.basin_after}"
    label = linked("Injection", moment.note.link)
    return f"**{label}** after turn {moment.after}: {quoted(moment.note, most)} {outcome}."


def comparison(digest: Digest, past: Past) -> str:
    now, then = digest.tally, past.tally
    label = "**Against the week before:**" if digest.weekly else "**Against the last seven days:**"
    if not then.turns:
        return f"{label} they were quiet."
    usual = then.turns / past.periods
    size = "busier" if now.turns > 1.25 * usual else "quieter" if now.turns < 0.8 * usual else "about as busy"
    usually = f"{usual:,.0f} then" if digest.weekly else f"usually {usual:,.0f}"
    remarks = [f"{size} ({counted(now.turns, 'turn')}; {usually})"]
    for figure, (least, more, less) in _REMARKS.items():
        ours, theirs = getattr(now, figure), getattr(then, figure)
        comparable = min(now.turns, then.turns) >= COMPARABLE_TURNS and None not in (ours, theirs)
        if comparable and abs(ours - theirs) >= least:
            remarks.append(more if ours > theirs else less)
    return f"{label} {listed(remarks[:3])}."


def shares(digest: Digest, most: int | None = None) -> str:
    everyone = digest.shares
    personas = [f"{plain(shorten(name, 32))} {share:.0%}" for name, share in everyone if name]
    if most is not None and len(personas) > most:
        personas[most:] = [f"other personas {sum(share for name, share in everyone[most:] if name):.0%}"]
    people = [f"people {share:.0%}" for name, share in everyone if not name]
    return f"**Speaking shares:** {', '.join(personas + people)}."


def figures(digest: Digest) -> str:
    velocity, curvature = (
        TOO_SHORT if value is None else f"{value:.2f}"
        for value in (digest.tally.velocity, digest.tally.curvature)
    )
    tokens = f" Tokens: {digest.tokens[0]:,} read, {digest.tokens[1]:,} written." if digest.tokens else ""
    return f"**Figures:** semantic velocity {velocity}, curvature {curvature}.{tokens}"


def _basin(name: str) -> str:
    return f"{MEANINGS[name]} ({name})"


def _topics(words: list[str]) -> str:
    return listed([f"*{word}*" for word in words])
