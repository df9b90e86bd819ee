"""The picture of the orbits: a running dialogue's forces, or the places that were stored with its turns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis import geometry
from analysis.series import spread
from bot.commands.reasons import compared
from bot.console.services import ConsoleServices
from bot.console.wire import Json, excerpt, span_of
from bot.forces import Bodies, ForceModel, MessageBody, Stakes
from bot.reports.editions import ORBIT_POINTS
from storage import DialogueRecord, Store
from storage.analyses import Snapshot, is_one_space, orbits_in
from storage.records import DialogueState
from storage.text.markup import in_plain_sight

TRAIL_TURNS = 24

Place = Sequence[float]  # The topic axis first.


@dataclass(frozen=True)
class _Plane:
    """The topic axis goes across, and the direction that sets the bodies furthest apart goes up."""

    upwards: Place
    by_mood: bool  # Tone stands in for meaning: on a line, or over a change of cast.

    def at(self, position: Place, tone: float = 0) -> list[float]:
        return self.of([position[0], tone] if self.by_mood else position)

    def of(self, place: Place) -> list[float]:
        return [round(float(place[0]), 4), round(float(np.dot(place[1:], self.upwards)), 4)]


async def orbit_of(console: ConsoleServices, dialogue: DialogueRecord | None) -> Json:
    """An imported dialogue has no bodies. Without a dialogue, they are at home."""
    forces, analyses = console.sources_of(dialogue.room if dialogue else None).forces, console.store.analyses
    saved, ended = (dialogue.state, bool(dialogue.ended_at)) if dialogue else (DialogueState(), False)
    spoken = await console.browsing.persona_turns(dialogue.id) if dialogue else []
    charted = await analyses.snapshots([spoken[row] for row in spread(len(spoken), ORBIT_POINTS)])
    is_live = not ended and (saved.space == forces.space.fingerprint or not charted)
    if is_live:  # Only places in the present space can be drawn beside the present bodies.
        latest = await analyses.snapshots(spoken[-TRAIL_TURNS:])
        charted, shown = ([each for each in own if _is_in(forces, each)] for own in (charted, latest))
        by_mood = forces.space.homes.shape[1] == 1
    else:
        shown, by_mood = charted, not is_one_space(charted)
    orbits = [np.array(each) for each in orbits_in(charted).values()]
    usual = [1.0] if by_mood or not is_live else forces.space.across
    plane = _Plane(list(geometry.upwards(orbits) if orbits else usual), by_mood)
    trails = {name: list(map(plane.of, own)) for name, own in orbits_in(shown).items()}
    drawn = _now(forces, saved, plane) if is_live else _as_stored(shown, plane)
    return drawn | {
        "live": is_live,
        "compared": compared(drawn["rule"]),
        "across": "mood" if by_mood else "meaning",
        "calm_is_up": by_mood and bool(plane.upwards[0] < 0),
        "subjects": [forces.settings.subjects[0], forces.settings.subjects[-1]],
        "bodies": [each | {"trail": trails.get(each["name"], [])} for each in drawn["bodies"]],
        "points": await _points(console.store, shown, plane.at),
        "span": span_of(await console.store.messages.among(each.turn for each in shown)),
    }


def _is_in(forces: ForceModel, snapshot: Snapshot) -> bool:
    widths = {len(each.get("position", ())) for each in snapshot.personas.values()}
    return list(snapshot.personas) == forces.names and widths == {forces.space.homes.shape[1]}


def _now(forces: ForceModel, saved: DialogueState, plane: _Plane) -> Json:
    """With the pulls and urges that the next choice of speaker would compare."""
    rng = np.random.default_rng(0)
    at_rest, known = forces.start(rng), saved.space == forces.space.fingerprint
    bodies = Bodies.from_json(saved.bodies) if known else at_rest
    messages = tuple(map(MessageBody.from_json, saved.messages)) if known else ()
    stakes = Stakes.from_json(saved.stakes) if known and saved.stakes else Stakes()
    decision, labels = forces.decide(bodies, messages, forces.names, rng, stakes), forces.describe(bodies)
    count, pulls = len(forces.names), decision.pulls.round(4)
    return {
        "known": known,
        "rule": decision.rule,
        "bodies": [
            {
                "name": name,
                "at": plane.at(bodies.position[row], bodies.tone[row]),
                "home": plane.at(forces.space.homes[row], at_rest.tone[row]),
                "urge": round(float(decision.urges[row]), 4) if known else 0,
                "pulled_by_bodies": pulls[row, :count].tolist(),
                "pulled_by_messages": pulls[row, count:].tolist(),
                **labels[name],
            }
            for row, name in enumerate(forces.names)
        ],
        "messages": [{"speaker": each.speaker, "at": plane.at(each.position.tolist())} for each in messages],
    }


def _as_stored(snapshots: Sequence[Snapshot], plane: _Plane) -> Json:
    """Whoever took part, where they were last, with the urges that were last compared."""
    last = {name: (body, each.why) for each in snapshots for name, body in each.personas.items()}
    return {
        "known": bool(last),
        "rule": snapshots[-1].why.get("scheduler", "urge") if snapshots else "urge",
        "bodies": [
            {
                "name": name,
                "at": plane.at(body.get("position") or [body["topic_interest"]], body["tone"]),
                "home": None,
                "urge": why.get("urges", {}).get(name, 0),
                "pulled_by_bodies": [],
                "pulled_by_messages": [],
                **{label: body[label] for label in ("topic_interest", "tone", "subject", "mood")},
            }
            for name, (body, why) in last.items()
        ],
        "messages": [],
    }


async def _points(
    store: Store, snapshots: Sequence[Snapshot], at: Callable[[Place], list[float]]
) -> list[Json]:
    """Each where it lay when it last pulled a speaker, or else when it was last on offer."""
    found: dict[int, Json] = {}
    for each in snapshots:
        for point in each.points:
            if point["pull"] or not found.get(point["id"], {}).get("pulled"):
                pulled = {"speaker": each.speaker, "turn": each.turn, "pull": point["pull"]}
                found[point["id"]] = {
                    "at": at(point["position"]),
                    "pulled": pulled if point["pull"] else None,
                }
    notes = [note for point in found if (note := await store.notes.get(point))]
    return [found[note.id] | {"id": note.id, "text": excerpt(in_plain_sight(note.text))} for note in notes]
