"""What the instruments show of a dialogue: the orbits, and readings of its latest turns."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from analysis import geometry, psi
from analysis.basins.names import MEANINGS
from analysis.basins.scorer import Window, label_windows
from analysis.basins.timeline import timeline
from analysis.embeddings import Vectors
from analysis.fitted import fitted_for
from analysis.talk import WINDOW, read_talk
from bot.forces import Bodies, ForceModel, MessageBody, Stakes
from bot.forces.state import Floats
from bot.reports.editions import as_turn
from bot.reports.vectors import vectors_of
from bot.rooms.web.desk import Desk
from bot.rooms.web.wire import Json
from storage import DialogueRecord, Message

READ_TURNS = psi.INTEGRITY_POINTS + WINDOW - 1  # One block of integrity, however long the dialogue.
TRAIL_TURNS = 24


async def panels(desk: Desk, dialogue: DialogueRecord | None) -> Json:
    """Without a dialogue, the bodies are at home and there is nothing to read."""
    sources = desk.sources_of(dialogue.room if dialogue else None)
    turns = await desk.store.analyses.recent_turns(dialogue.id, READ_TURNS) if dialogue else []
    trails = await desk.store.analyses.orbits([turn.id for turn in turns[-TRAIL_TURNS:]])
    counts = await desk.browsing.turns_by_speaker(dialogue.id) if dialogue else {}
    vectors = await vectors_of(turns, sources.store, sources.embedder) if len(turns) >= WINDOW else None
    return {
        "turns": sum(counts.values()),
        "orbit": _orbit(sources.forces, dialogue.state if dialogue else {}, trails),
        "shares": [{"speaker": name, "turns": count} for name, count in counts.items()],
        "needs": {"basin": WINDOW, "psi": WINDOW, "integrity": WINDOW + psi.MIN_POINTS - 1},
    } | await asyncio.to_thread(_readings, turns, vectors, sources.embedder.name)


def _orbit(forces: ForceModel, saved: Json, trails: dict[str, list[list[float]]]) -> Json:
    """The pulls and urges are those that the next choice of speaker would compare."""
    space, rng = forces.space, np.random.default_rng(0)
    on_line, at_rest = space.homes.shape[1] == 1, forces.start(rng)
    # Positions saved with another cast, or none saved as for an import, mean nothing here.
    known = saved.get("space") == space.fingerprint
    bodies = Bodies.from_json(saved["bodies"]) if known else at_rest
    messages = tuple(map(MessageBody.from_json, saved["messages"])) if known else ()
    stakes = Stakes.from_json(saved["stakes"]) if known and "stakes" in saved else Stakes()
    decision, labels = forces.decide(bodies, messages, forces.names, rng, stakes), forces.describe(bodies)

    def point(position: Floats, tone: float = 0) -> list[float]:
        return [
            round(float(position[0]), 4),
            round(float(tone if on_line else position[1:] @ space.across), 4),
        ]

    def trail(name: str) -> list[list[float]]:
        places = np.array(trails.get(name, []) if known else [])
        return [point(place, place[1]) for place in places if len(place) == max(space.homes.shape[1], 2)]

    count, pulls = len(forces.names), decision.pulls.round(4)
    return {
        "known": known,
        "rule": decision.rule,
        "across": "mood" if on_line else "meaning",
        "subjects": [forces.settings.subjects[0], forces.settings.subjects[-1]],
        "bodies": [
            {
                "name": name,
                "at": point(bodies.position[row], bodies.tone[row]),
                "home": point(space.homes[row], at_rest.tone[row]),
                "trail": trail(name),
                "urge": round(float(decision.urges[row]), 4) if known else 0,
                "pulled_by_bodies": pulls[row, :count].tolist(),
                "pulled_by_messages": pulls[row, count:].tolist(),
                **labels[name],
            }
            for row, name in enumerate(forces.names)
        ],
        "messages": [{"speaker": message.speaker, "at": point(message.position)} for message in messages],
    }


def _readings(turns: Sequence[Message], vectors: Vectors | None, model: str) -> Json:
    if vectors is None:
        return {"basin": None, "episodes": [], "psi": [], "integrity": None}
    talk = read_talk([as_turn(turn) for turn in turns], vectors)
    fitted = fitted_for(model, vectors.shape[1])
    windows = label_windows(talk, fitted)
    basins, path = timeline(windows, fitted.name), psi.psi_path(talk, geometry.curvatures(talk.vectors))
    shape = psi.trajectory(path)
    is_current = windows and windows[-1].last == len(turns)
    return {
        "basin": _basin(windows[-1], turns) if is_current else None,
        "episodes": [
            {"basin": each.basin, "first": turns[each.first - 1].turn, "last": turns[each.last - 1].turn}
            for each in (basins.sequence if basins else [])
        ],
        "psi": path.round(4).tolist(),
        "integrity": shape and {"value": shape.integrity, "label": shape.integrity_label},
    }


def _basin(window: Window, turns: Sequence[Message]) -> Json:
    return {
        "name": window.basin,
        "meaning": MEANINGS[window.basin],
        "confidence": min(window.confidence, 0.99),
        "probabilities": window.probabilities,
        "evidence": [asdict(each) for each in window.evidence],
        "turns": [{"turn": turns[row - 1].turn, "id": turns[row - 1].id} for row in sorted(window.turns)],
    }
