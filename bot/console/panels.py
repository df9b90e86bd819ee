"""What the instruments show: an open dialogue's latest turns, and an ended one as its report has it."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict

from analysis import geometry, psi
from analysis.basins.names import MEANINGS
from analysis.basins.scorer import Window, label_windows
from analysis.basins.timeline import timeline
from analysis.embeddings import Vectors
from analysis.fitted import fitted_for
from analysis.talk import WINDOW, read_talk
from bot.console.argument import ledgers_of
from bot.console.orbits import orbit_of
from bot.console.readings import kept
from bot.console.services import ConsoleServices
from bot.console.wire import Json, span_of
from bot.reports.decisions import as_turn
from bot.reports.vectors import vectors_of
from storage import DialogueRecord, Message
from storage.browsing import NO_END

READ_TURNS = psi.INTEGRITY_POINTS + WINDOW - 1  # One block of integrity, however long the dialogue.


async def panels(console: ConsoleServices, dialogue: DialogueRecord | None) -> Json:
    """Every panel's data. Without a dialogue, the bodies are at home and there is nothing to read."""
    sources, ended = (
        console.sources_of(dialogue.room if dialogue else None),
        bool(dialogue and dialogue.ended_at),
    )
    counts = await console.browsing.turns_by_speaker(dialogue.id) if dialogue else {}
    ledgers = await ledgers_of(console, dialogue) if dialogue else []

    async def read() -> Json:
        most = NO_END if ended else READ_TURNS
        turns = await console.store.analyses.recent_turns(dialogue.id, most) if dialogue else []
        vectors = await vectors_of(turns, sources.store, sources.embedder) if len(turns) >= WINDOW else None
        return await asyncio.to_thread(_readings, turns, vectors, sources.embedder.name, whole=ended)

    return {
        "turns": (total := sum(counts.values())),
        "ended": ended,
        "views": ledgers[0] if ledgers else None,
        "earlier_views": ledgers[1:],
        "documents": await console.browsing.documents(dialogue.id) if dialogue else [],
        "orbit": await orbit_of(console, dialogue),
        "shares": [{"speaker": name, "turns": n, "share": f"{n / total:.0%}"} for name, n in counts.items()],
        "needs": {"basin": WINDOW, "psi": WINDOW, "integrity": WINDOW + psi.MIN_POINTS - 1},
    } | await (kept(console, dialogue, "panels", read) if dialogue and ended else read())


def _readings(turns: Sequence[Message], vectors: Vectors | None, model: str, *, whole: bool) -> Json:
    if vectors is None:
        return {"basin": None, "episodes": [], "psi": [], "psi_value": None, "integrity": None, "span": None}
    talk = read_talk([as_turn(turn) for turn in turns], vectors)
    fitted = fitted_for(model, vectors.shape[1])
    windows = label_windows(talk, fitted)
    basins, path = timeline(windows, fitted.name), psi.psi_path(talk, geometry.curvatures(talk.vectors))
    shape, basin = psi.trajectory(path, talk), None
    if whole and basins:
        basin = _basin(basins.clearest, basins.confidence, turns) | {"span": span_of(turns)}
    elif windows and windows[-1].last == len(turns):
        basin = _basin(windows[-1], windows[-1].confidence, turns) | {"span": span_of(turns[-WINDOW:])}
    return {
        "span": span_of(turns),
        "basin": basin,
        "episodes": [
            {"basin": each.basin, "first": turns[each.first - 1].turn, "last": turns[each.last - 1].turn}
            for each in (basins.sequence if basins else [])
        ],
        "psi": path.round(4).tolist(),
        "psi_value": {
            "values": (path.mean(axis=0) if whole else path[-1]).tolist(),
            "span": span_of(turns if whole else turns[-WINDOW:]),
        },
        "integrity": shape and {"value": shape.integrity, "label": shape.integrity_label},
    }


def _basin(window: Window, confidence: float, turns: Sequence[Message]) -> Json:
    return {
        "name": window.basin,
        "meaning": MEANINGS[window.basin],
        "confidence": min(confidence, 0.99),
        "confidence_text": f"{min(confidence, 0.99):.0%}",
        "probabilities": window.probabilities,
        "evidence": [asdict(each) for each in window.evidence],
        "evidence_span": span_of(turns[window.first - 1 : window.last]),
        "turns": [{"turn": turns[row - 1].turn, "id": turns[row - 1].id} for row in sorted(window.turns)],
    }
