"""What kind of agreement a council reached, worked out from the texts of its rounds alone."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import Any

from bot.council.similarity import Similarity, Thresholds, reverses
from bot.council.tree import ROOT, Tree

NOISE = 0.03  # A smaller difference between two similarities means nothing.

Json = dict[str, Any]
Texts = Mapping[str, str]  # By node, without those who failed.


def analyse(
    tree: Tree, rounds: Sequence[Mapping[str, Json]], similarity: Similarity, thresholds: Thresholds
) -> tuple[list[Json], Json]:
    """Each round's `phase_metrics`, and the `phase_analysis`. `rounds` holds each round's records."""
    positions = [_texts(records, "lateral_response", "response") for records in rounds]
    unexchanged = _texts(rounds[0], "response")
    similarity.prepare(text for texts in (*positions, unexchanged) for text in texts.values())
    metrics = [_of_round(tree, texts, similarity) for texts in positions]
    within = [each["mean_leaf_sibling_similarity"] for each in metrics]
    across = [each["cross_group_similarity"] for each in metrics]
    baseline = _of_round(tree, unexchanged, similarity)["mean_leaf_sibling_similarity"]

    def moves(node: str) -> list[float]:
        return [similarity(*pair) for pair in pairwise(texts[node] for texts in positions if node in texts)]

    answers, scores = [texts[ROOT] for texts in positions if ROOT in texts], moves(ROOT)
    stability = _rounded(_mean(_mean(moves(node)) for node in tree.nodes if node != ROOT))
    converged = scores[-1] >= thresholds.convergence and not reverses(*answers[-2:]) if scores else None
    came_back = similarity(answers[-3], answers[-1]) > scores[-1] + NOISE if len(answers) > 2 else None
    return metrics, {
        "similarity_method": similarity.method,
        "baseline_sibling_similarity": baseline,
        "final_mean_leaf_sibling_similarity": _last(within),
        "final_minus_baseline": _difference(_last(within), baseline),
        "final_cross_group_similarity": _last(across),
        "within_minus_cross": _difference(_last(within), _last(across)),
        "noise": NOISE,
        "mean_leaf_sibling_similarity_trajectory": within,
        "cross_group_similarity_trajectory": across,
        "root_similarity_trajectory": list(map(_rounded, scores)),
        "mean_agent_stability": stability,
        "genuinely_converged": converged,
        "cycle_detected": came_back,
        "thresholds": {name: getattr(thresholds, name) for name in ("mush", "stability", "convergence")},
        "thresholds_calibrated": thresholds.calibrated,
        "phase_classification": _phase(converged, _last(within), stability, thresholds),
        "phase_is_heuristic": True,
    }


def _phase(
    converged: bool | None, siblings: float | None, stability: float | None, limits: Thresholds
) -> str:
    if converged is None:
        return "unknown"
    if not converged:
        return "stuck" if stability is not None and stability >= limits.stability else "oscillating"
    if siblings is None:
        return "converged_unmeasured"
    return "converged_collapsed" if siblings >= limits.mush else "converged_hierarchical"


def _of_round(tree: Tree, texts: Texts, similarity: Similarity) -> Json:
    def alike(pairs: Iterable[tuple[str, str]]) -> float | None:
        return _mean(similarity(texts[a], texts[b]) for a, b in pairs if a in texts and b in texts)

    groups = {
        parent: value
        for parent in tree.parents
        if (value := alike(combinations(tree.children(parent), 2))) is not None
    }
    cousins = [(a, b) for a, b in combinations(tree.leaves, 2) if tree.parent(a) != tree.parent(b)]
    return {
        "sibling_similarity_by_group": {parent: _rounded(value) for parent, value in groups.items()},
        "mean_leaf_sibling_similarity": _rounded(_mean(map(groups.get, tree.level(tree.depth - 1)))),
        "cross_group_similarity": _rounded(alike(cousins)),
    }


def _texts(records: Mapping[str, Json], *keys: str) -> Texts:
    present = {node: record for node, record in records.items() if not record.get("absent")}
    return {node: next(record[key] for key in keys if key in record) for node, record in present.items()}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _last(values: Sequence[float | None]) -> float | None:
    return next((value for value in reversed(values) if value is not None), None)


def _difference(one: float | None, other: float | None) -> float | None:
    return None if one is None or other is None else round(one - other, 3)


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 3)
