"""What the instruments show: an open dialogue's latest turns, and an ended one as its report has it."""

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
from analysis.series import spread
from analysis.talk import WINDOW, read_talk
from bot.commands.reasons import compared
from bot.commands.views import sides_of
from bot.console.desk import Desk
from bot.console.wire import Json, excerpt
from bot.debate.ledger import Ledger
from bot.forces import Bodies, ForceModel, MessageBody, Stakes
from bot.forces.state import Floats
from bot.reports.decisions import as_turn
from bot.reports.editions import ORBIT_POINTS
from bot.reports.vectors import vectors_of
from storage import DialogueRecord, Message, Store
from storage.browsing import NO_END
from storage.records import DialogueState

READ_TURNS = psi.INTEGRITY_POINTS + WINDOW - 1  # One block of integrity, however long the dialogue.
TRAIL_TURNS = 24

Orbits = dict[str, list[list[float]]]


async def panels(desk: Desk, dialogue: DialogueRecord | None) -> Json:
    """Every panel's data. Without a dialogue, the bodies are at home and there is nothing to read."""
    sources = desk.sources_of(dialogue.room if dialogue else None)
    store, ended = desk.store, bool(dialogue and dialogue.ended_at)
    turns = (
        await store.analyses.recent_turns(dialogue.id, NO_END if ended else READ_TURNS) if dialogue else []
    )
    spoken = await desk.browsing.persona_turns(dialogue.id) if dialogue else []
    charted = await store.analyses.orbits([spoken[row] for row in spread(len(spoken), ORBIT_POINTS)])
    trails = charted if ended else await store.analyses.orbits([turn.id for turn in turns[-TRAIL_TURNS:]])
    counts = await desk.browsing.turns_by_speaker(dialogue.id) if dialogue else {}
    vectors = await vectors_of(turns, sources.store, sources.embedder) if len(turns) >= WINDOW else None
    return {
        "turns": sum(counts.values()),
        "ended": ended,
        "views": await _views(store, dialogue) if dialogue else None,
        "documents": await desk.browsing.documents(dialogue.id) if dialogue else [],
        "orbit": _orbit(
            sources.forces, dialogue.state if dialogue else DialogueState(), trails, charted, ended
        )
        | {"span": _span(turns if ended else turns[-TRAIL_TURNS:])},
        "shares": [{"speaker": name, "turns": count} for name, count in counts.items()],
        "needs": {"basin": WINDOW, "psi": WINDOW, "integrity": WINDOW + psi.MIN_POINTS - 1},
    } | await asyncio.to_thread(_readings, turns, vectors, sources.embedder.name, whole=ended)


async def _views(store: Store, dialogue: DialogueRecord) -> Json | None:
    """Who holds which point. None if nothing was argued, or if an erasure has taken the ledger."""
    record = await store.ledgers.get(dialogue.state.framed or 0)
    if not (record and ((ledger := Ledger.from_record(record)).points or ledger.sides)):
        return None
    return {"question": excerpt(ledger.question.text), "sides": list(map(asdict, sides_of(ledger)))}


def _orbit(forces: ForceModel, saved: DialogueState, trails: Orbits, charted: Orbits, ended: bool) -> Json:
    """The bodies' places, with the pulls and urges that the next choice of speaker would compare."""
    space, rng = forces.space, np.random.default_rng(0)
    on_line, at_rest = space.homes.shape[1] == 1, forces.start(rng)
    # Positions saved with another cast, or none saved as for an import, mean nothing here.
    known = saved.space == space.fingerprint
    bodies = Bodies.from_json(saved.bodies) if known else at_rest
    messages = tuple(map(MessageBody.from_json, saved.messages)) if known else ()
    stakes = Stakes.from_json(saved.stakes) if known and saved.stakes else Stakes()
    decision, labels = forces.decide(bodies, messages, forces.names, rng, stakes), forces.describe(bodies)
    width = max(space.homes.shape[1], 2)
    orbits = [np.array(each) for each in charted.values() if known and len(each[0]) == width]
    by_default = np.ones(1) if on_line else space.across
    upwards = geometry.upwards(orbits) if orbits else by_default

    def point(position: Floats, tone: float = 0) -> list[float]:
        up = (np.array([tone]) if on_line else position[1:]) @ upwards
        return [round(float(position[0]), 4), round(float(up), 4)]

    def trail(name: str) -> list[list[float]]:
        places = np.array(trails.get(name, []) if known else [])
        return [point(place, place[1]) for place in places if len(place) == width]

    count, pulls = len(forces.names), decision.pulls.round(4)
    return {
        "known": known,
        "rule": decision.rule,
        "compared": compared(decision.rule),
        "across": "mood" if on_line else "meaning",
        "calm_is_up": on_line and bool(upwards[0] < 0),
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


def _readings(turns: Sequence[Message], vectors: Vectors | None, model: str, *, whole: bool) -> Json:
    if vectors is None:
        return {"basin": None, "episodes": [], "psi": [], "psi_value": None, "integrity": None, "span": None}
    talk = read_talk([as_turn(turn) for turn in turns], vectors)
    fitted = fitted_for(model, vectors.shape[1])
    windows = label_windows(talk, fitted)
    basins, path = timeline(windows, fitted.name), psi.psi_path(talk, geometry.curvatures(talk.vectors))
    shape, basin = psi.trajectory(path, talk), None
    if whole and basins:
        basin = _basin(basins.clearest, basins.confidence, turns) | {"span": _span(turns)}
    elif windows and windows[-1].last == len(turns):
        basin = _basin(windows[-1], windows[-1].confidence, turns) | {"span": _span(turns[-WINDOW:])}
    return {
        "span": _span(turns),
        "basin": basin,
        "episodes": [
            {"basin": each.basin, "first": turns[each.first - 1].turn, "last": turns[each.last - 1].turn}
            for each in (basins.sequence if basins else [])
        ],
        "psi": path.round(4).tolist(),
        "psi_value": {
            "values": (path.mean(axis=0) if whole else path[-1]).tolist(),
            "span": _span(turns if whole else turns[-WINDOW:]),
        },
        "integrity": shape and {"value": shape.integrity, "label": shape.integrity_label},
    }


def _basin(window: Window, confidence: float, turns: Sequence[Message]) -> Json:
    return {
        "name": window.basin,
        "meaning": MEANINGS[window.basin],
        "confidence": min(confidence, 0.99),
        "probabilities": window.probabilities,
        "evidence": [asdict(each) for each in window.evidence],
        "evidence_span": _span(turns[window.first - 1 : window.last]),
        "turns": [{"turn": turns[row - 1].turn, "id": turns[row - 1].id} for row in sorted(window.turns)],
    }


def _span(turns: Sequence[Message]) -> list[int | None] | None:
    return [turns[0].turn, turns[-1].turn] if turns else None
