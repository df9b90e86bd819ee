"""The ledger's side of a choice: the jobs on offer, and their points as bodies."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.conversation.dialogue import Dialogue
from bot.debate import phases
from bot.debate.ledger import Job, Ledger, Point
from bot.debate.subject import apart_from
from bot.forces import ForceModel, PointBody
from bot.safeguard import Guard
from personas import Cast
from storage.records import JobDone, Reasons


@dataclass(frozen=True)
class Offers:
    jobs: dict[str, list[Job]]  # By persona, the weightiest first.

    @classmethod
    def to(cls, free: Sequence[str], cast: Cast, dialogue: Dialogue) -> "Offers":
        guard, now = Guard(cast), dialogue.moment
        return cls(
            phases.offers(now, cast, free, lambda name, text: guard.may_read(cast[name], text)) if now else {}
        )

    def bodies(self, forces: ForceModel, dialogue: Dialogue) -> list[PointBody]:
        takers: dict[int, tuple[Point, list[str]]] = {}
        for name, jobs in self.jobs.items():
            for point in filter(None, (job.pulling for job in jobs)):
                takers.setdefault(point.id, (point, []))[1].append(name)
        return [_body(point, names, forces, dialogue) for point, names in takers.values()]

    def job_of(self, speaker: str, pulled_by: int | None) -> Job | None:
        jobs = self.jobs.get(speaker, [])
        pulled = (job for job in jobs if job.pulling and job.pulling.id == pulled_by)
        return next(pulled, jobs[0] if jobs else None)


def reasons_for(job: Job | None, ledger: Ledger | None, speaker: str) -> Reasons:
    """What is stored of the ledger with a turn. Points are named by the ids of their notes."""
    if not ledger or ledger.kind not in (*phases.ARGUED, "personal"):
        return {}
    side = job.point.side if job and job.point and job.aim != "grant" else ledger.sides.get(speaker)
    point, target = (each.id if each else None for each in ((job.point, job.target) if job else (None, None)))
    done = JobDone(aim=job.aim, point=point, target=target) if job else None
    if done and job and job.point and job.point.passage:
        done["passage"] = job.point.passage
    return {
        "question": ledger.question.id,
        "kind": ledger.kind,
        "side": side if ledger.is_two_sided else None,
        "job": done,
    }


def _body(point: Point, takers: list[str], forces: ForceModel, dialogue: Dialogue) -> PointBody:
    """A point that a lens found lies at that persona's home, until it is said."""
    assert dialogue.ledger and dialogue.framed, "Only a ledger has points."
    if point.lens in forces.names and not point.holder:
        position = forces.space.homes[forces.names.index(point.lens)]
    else:
        position = forces.space.place(apart_from(dialogue.framed.vector, dialogue.ledger.vectors[point.id]))
    return PointBody(point.id, position, point.weight, takers)
