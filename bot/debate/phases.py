"""The course of a debate, as one table, and the jobs that each persona could take next. No I/O."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from bot.debate.ledger import Aim, Job, Kind, Ledger, Point
from personas import Cast

ADVISERS = 4
FEWEST_BEFORE_CLOSING = 4
FEWEST_BEFORE_GRANTING = 6
ARGUED: tuple[Kind, ...] = ("motion", "choice", "options")


@dataclass(frozen=True)
class Moment:
    """Where a debate stands before a turn."""

    ledger: Ledger
    left: int  # Turns, this one included.
    bought: bool  # Someone asked for them. A reaction to a person gets no second closing.

    def closes_in(self, turns: int) -> bool:
        ledger = self.ledger
        long_enough = ledger.turns + turns > FEWEST_BEFORE_CLOSING
        return self.left == turns and long_enough and (self.bought or not ledger.closed)


@dataclass(frozen=True)
class Phase:
    name: str
    kinds: tuple[Kind, ...]
    is_due: Callable[[Moment], bool]
    aims: tuple[Aim, ...]  # The first for which there is a point and a speaker.


def _has_advised(now: Moment) -> bool:
    ledger = now.ledger
    has_no_more = "list None" in ledger.searched and all(each.holder for each in ledger.points)
    return (
        not ledger.closed and ledger.turns > 0 and (ledger.turns >= ADVISERS or now.left == 1 or has_no_more)
    )


def _owes_a_member(now: Moment) -> bool:
    return bool(now.ledger.members_point()) and not (now.bought and now.closes_in(1))


def _nears_its_end(now: Moment) -> bool:
    return now.closes_in(2) and now.ledger.turns >= FEWEST_BEFORE_GRANTING


# The first that is due. With no job to be had, the turn is free talk.
PHASES = (
    Phase("asking", ("personal",), _has_advised, ("ask",)),
    Phase("advice", ("personal",), lambda now: True, ("advise",)),
    Phase("members", ARGUED, _owes_a_member, ("answer",)),
    Phase("closing", ARGUED, lambda now: now.closes_in(1), ("close",)),
    Phase("granting", ("motion", "choice"), _nears_its_end, ("grant", "answer", "make")),
    Phase("costs", ("options",), lambda now: now.ledger.turns % 2 == 1, ("answer", "make")),
    Phase("clash", ("motion", "choice"), lambda now: now.ledger.turns % 3 == 2, ("answer", "make")),
    Phase("case", ARGUED, lambda now: True, ("make", "answer")),
)


def aims_at(now: Moment) -> tuple[Aim, ...]:
    return next((each.aims for each in PHASES if now.ledger.kind in each.kinds and each.is_due(now)), ())


def offers(
    now: Moment, cast: Cast, free: Sequence[str], may_say: Callable[[str, str], bool]
) -> dict[str, list[Job]]:
    """The jobs that those who are `free` could take now, for as many of them as have one."""
    ledger = now.ledger
    for aim in aims_at(now):
        found = {
            name: [
                job
                for job in _jobs(aim, ledger, name)
                if all(may_say(name, text) for text in _words(job, ledger))
            ]
            for name in free
        }
        if able := [name for name in free if found[name]]:
            return {name: found[name] for name in _preferred(aim, now, cast, able)}
    return {}


def side_due(ledger: Ledger) -> int | None:
    """The side that has made fewer points, or else did not speak last. None if there are not two."""
    if not ledger.is_two_sided:
        return None
    said = sorted((each for each in ledger.points if each.turn), key=lambda each: each.turn or 0)
    made = [sum(each.against is None and each.side == side for each in said) for side in (0, 1)]
    if made[0] == made[1]:
        return 1 - said[-1].side if said else 0
    return made.index(min(made))


def point_to_answer(ledger: Ledger, cast: Cast) -> Point | None:
    """A member's, or else the latest of the side with fewer objections. A child is not argued down."""
    if raised := ledger.members_point():
        return raised
    standing = [
        each
        for each in _standing(ledger)
        if not ((holder := cast.find(each.holder or "")) and holder.anchor)
        and (ledger.objection_to(each) or f"objection {each.id}" not in ledger.searched)
    ]
    return max(standing, key=lambda each: (-_objections(ledger, each.side), each.turn or 0), default=None)


def point_to_grant(ledger: Ledger) -> Point | None:
    """The strongest that stands, of the side that has had fewer objections."""
    standing = [each for each in _standing(ledger) if f"objection {each.id}" not in ledger.searched]
    return min(standing, key=lambda each: _objections(ledger, each.side), default=None)


def _standing(ledger: Ledger) -> list[Point]:
    return [each for each in ledger.reasons() if ledger.state_of(each) == "said"]


def _objections(ledger: Ledger, side: int) -> int:
    return sum(ledger.state_of(each) == "answered" for each in ledger.reasons(side))


def _jobs(aim: Aim, ledger: Ledger, name: str) -> Iterator[Job]:
    side = ledger.sides.get(name) if ledger.is_two_sided else None
    unsaid = [each for each in ledger.points if not each.holder and side in (None, each.side)]
    match aim:
        case "close" | "ask":
            yield Job(aim)
        case "advise":  # In its order, since one step leads to the next.
            yield from [Job(aim, each) for each in ledger.reasons() if each in unsaid][:1]
        case "make":
            reasons = [each for each in ledger.reasons() if each in unsaid]
            due = [each for each in reasons if each.side == side_due(ledger)]
            due = due or reasons
            # A far weaker point waits, however near it lies to a lens.
            yield from (Job(aim, each) for each in due if each.weight >= due[0].weight / 2)
        case "answer":
            for target in [raised] if (raised := ledger.members_point()) else ledger.reasons():
                if (own := ledger.objection_to(target)) in unsaid and target.holder not in (None, name):
                    yield Job(aim, own, target)
        case "grant" if (granted := point_to_grant(ledger)) and side == 1 - granted.side:
            yield Job(aim, granted)


def _words(job: Job, ledger: Ledger) -> list[str]:
    """All that its speaker would read or say."""
    shown = [job.point, job.target or ledger.objection_to(job.point)] if job.point else ledger.reasons()
    return [each.text for each in (*ledger.answers, *shown) if each]


def _preferred(aim: Aim, now: Moment, cast: Cast, able: Sequence[str]) -> Sequence[str]:
    """Narrowed by each wish in turn, as long as somebody is left."""
    ledger, due = now.ledger, side_due(now.ledger)
    heard = {each.holder for each in ledger.points}

    # The anchor keeps to small words, in which a point is easily lost. So it closes, and does nothing else.
    wishes: list[Callable[[str], bool]] = [
        lambda name: cast[name].anchor == (aim == "close"),
        lambda name: aim == "close" or name not in ledger.unplaced,
    ]
    if aim == "make" and due is not None:
        wishes.append(lambda name: ledger.sides.get(name, due) == due)
    # On a motion, objections come from those who have spoken, so that each of the others gets a point.
    is_for_the_heard = ledger.is_two_sided and aim in ("answer", "grant")
    wishes.append(lambda name: aim == "close" or (name in heard) == is_for_the_heard)
    for wish in wishes:
        able = list(filter(wish, able)) or able
    return able
