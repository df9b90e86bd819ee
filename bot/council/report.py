"""The two documents of a council. Their fields are strange-mca's, and more."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from bot.config.council import CouncilSettings
from bot.council import phases
from bot.council.count import count_first_answers
from bot.council.deliberation import Outcome, Record
from bot.council.figures import Figure, Figures
from bot.council.phases import Json
from bot.council.seating import Seats
from bot.council.similarity import Similarity, Thresholds, change, thresholds_for
from bot.council.tree import ROOT, Plan, Tree
from bot.models.reasoning import without_reasoning
from bot.safeguard import Guard
from bot.text.answers import split_dissent
from bot.text.figures import asks_for_a_quantity
from storage.councils import CouncilReply
from storage.text.words import words


def final_state(task: str, settings: CouncilSettings, outcome: Outcome, threshold: float) -> Json:
    loops = [asdict(each) for each in outcome.reflections]
    return {
        "original_task": task,
        "agent_history": {
            node: [_record(each[node]) for each in outcome.rounds] for node in outcome.rounds[0]
        },
        "current_round": len(outcome.rounds) + 1,
        "max_rounds": settings.max_rounds,
        "convergence_threshold": threshold,
        "enable_downward_signals": settings.downward_signals,
        "converged": outcome.stop_reason == "converged",
        "stop_reason": outcome.stop_reason,
        "convergence_scores": outcome.scores,
        "final_response": outcome.answer or "",
    } | ({"strange_loops": loops} if loops else {})


def report(
    state: Json,
    settings: CouncilSettings,
    seats: Seats,
    used: Sequence[CouncilReply],
    paid_for: Sequence[CouncilReply],
    similarity: Similarity,
    thresholds: Thresholds,
) -> Json:
    """`paid_for` also holds the failures that were made good when the council was taken up again. Blocks."""
    tree, history = Tree(settings.depth, settings.children), state["agent_history"]
    rounds = [dict(zip(history, records, strict=True)) for records in zip(*history.values(), strict=True)]
    metrics, analysis = phases.analyse(tree, rounds, similarity, thresholds)
    scores = dict(enumerate(state["convergence_scores"], 2))
    assigned = [seats[node].perspective for node in sorted(tree.leaves)]
    models = {reply.node: reply.model for reply in used}
    meaning = similarity if similarity.method == "embedding" else Similarity("embedding", similarity.embedder)
    # Not from the rounds, which lack all the answers of a step in which the budget ran out.
    first = {reply.node: reply.text for reply in used if (reply.round, reply.step) == (1, "answer")}
    answers = {node: first.get(node) or "" for node in tree.leaves}
    # Another model's cosines may be high for any two texts, and would count all answers as one.
    is_known = thresholds_for("embedding", meaning.embedder.name).calibrated
    alike = meaning if is_known else Similarity("jaccard", meaning.embedder)
    return {
        "task": state["original_task"],
        "final_response": state["final_response"],
        "dissent": _dissent(state, rounds, seats, meaning),
        "first_answers": count_first_answers(state["original_task"], answers, seats, alike),
        "config": settings.model_dump(mode="json")
        | {
            "cpp": settings.children,
            "model": ", ".join(sorted(set(models.values()))),
            "convergence_threshold": state["convergence_threshold"],
            "enable_downward_signals": settings.downward_signals,
            "perspectives": list(settings.perspectives) or assigned,
            "similarity_method": similarity.method,
            "stop_similarity": settings.stops_by,
            "embedding_model": similarity.embedder.name,
        },
        "members": {
            node: asdict(seat) | {"role": tree.role(node), "model": models.get(node)}
            for node, seat in seats.items()
        },
        "convergence": {
            "converged": state["converged"],
            "stop_reason": state["stop_reason"],
            "rounds_used": len(rounds),
            "score_trajectory": state["convergence_scores"],
        },
        "summary_metrics": _costs(paid_for)
        | {"planned_llm_calls": Plan.of(settings).calls}
        | _revisions(history)
        | {"mean_reply_words": [_mean_words(used, number) for number in range(1, len(rounds) + 1)]}
        | {"phase_analysis": analysis},
        "failures": [
            {"round": r.round, "node": r.node, "member": seats[r.node].name, "step": r.step, "error": r.error}
            for r in sorted(used, key=lambda reply: reply.id)
            if r.error
        ],
        "rounds": [
            {
                "round": number,
                "agents": records,
                "convergence_score": scores.get(number),
                "phase_metrics": own,
            }
            for number, (records, own) in enumerate(zip(rounds, metrics, strict=True), 1)
        ],
    } | ({"strange_loops": state["strange_loops"]} if "strange_loops" in state else {})


def doubted_figures(
    state: Json, seats: Seats, used: Sequence[CouncilReply], figures: Figures, guard: Guard
) -> list[Json]:
    """Those that disagree with what was given, also where they were left out of a reply.

    In a question of quantity: those of the answer that do not follow from what was given.
    """
    replies = sorted(used, key=lambda reply: (reply.round, reply.node, reply.step))
    texts, answer = [reply.text for reply in replies if reply.text], state["final_response"]
    if not figures.given:
        return []
    if asks_for_a_quantity(state["original_task"]):
        doubts = [each for each in figures.doubts("\n".join([*texts, answer])) if each.is_unfounded]
        found: list[tuple[str, Figure, Figure | None]] = [
            (ROOT, each.figure, None) for each in doubts if each.figure.sentence.strip() in answer
        ]
    else:
        found = [
            (reply.node, each.figure, each.against)
            for reply in replies
            for each in figures.doubts(without_reasoning(reply.raw) or "", [reply.text or ""])
            if each.against and not guard.sexualises(f"{each.figure.clause}\n{each.against.clause}")
        ]
    first = {(figure.value, against): (node, figure, against) for node, figure, against in reversed(found)}
    return [
        {
            "member": seats[node].name,
            "said": figure.clause,
            "given": against and against.clause,
            "source": against and against.source,
        }
        for node, figure, against in reversed(first.values())
    ]


def _record(record: Record) -> Json:
    before, after = record.response or "", record.lateral_response
    fields: dict[str, Any] = {
        "response": before,
        "lateral_response": after,
        "revised": after is not None and after.strip() != before.strip(),
        "change": round(change(before, after), 3) if after and record.exchanged else None,
        "signal_sent": record.signal_sent,
        "signal_received": record.signal_received,
        "absent": not before or None,
        "stand_in": record.stand_in,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _costs(replies: Sequence[CouncilReply]) -> Json:
    read, written = sum(r.prompt_tokens for r in replies), sum(r.reply_tokens for r in replies)
    return {
        "total_llm_calls": sum(reply.calls for reply in replies),
        "prompt_tokens": read,
        "completion_tokens": written,
        "total_tokens": read + written,
        "tokens_estimated": any(reply.estimated for reply in replies),
        "model_seconds": round(sum(reply.seconds for reply in replies), 3),
    }


def _revisions(history: dict[str, list[Json]]) -> Json:
    exchanges = [record for records in history.values() for record in records if "change" in record]
    return {
        "lateral_exchanges": len(exchanges),
        "lateral_revision_rate": round(fmean([each["revised"] for each in exchanges] or [0]), 3),
        "mean_lateral_change": round(fmean([each["change"] for each in exchanges] or [0]), 3),
        "per_agent_revision_counts": {
            node: sum(record["revised"] for record in records) for node, records in history.items()
        },
    }


def _mean_words(replies: Sequence[CouncilReply], number: int) -> float | None:
    lengths = [
        len(words(reply.text))
        for reply in replies
        if reply.text and reply.round == number and reply.step not in ("signal", "reflect")
    ]
    return round(fmean(lengths), 1) if lengths else None


def _dissent(state: Json, rounds: Sequence[dict[str, Json]], seats: Seats, meaning: Similarity) -> list[Json]:
    """What the integrator states. A small model often states nothing: then the farthest view is quoted."""
    if not (last := next((each for each in reversed(rounds) if each[ROOT]["response"]), None)):
        return []
    answer, stated = split_dissent(state["final_response"])
    stated = split_dissent(last[ROOT]["response"])[1] if stated is None else stated
    if stated is not None:
        author = last[ROOT].get("stand_in", ROOT)
        return (
            [{"node": author, "member": seats[author].name, "text": stated, "stated": True}] if stated else []
        )
    views = {
        node: view
        for node, record in last.items()
        if seats[node].perspective and (view := record.get("lateral_response") or record["response"])
    }
    meaning.prepare([answer, *views.values()])
    node = min(views, key=lambda each: meaning(answer, views[each]))
    same = words(views[node]) == words(answer)
    return [] if same else [{"node": node, "member": seats[node].name, "text": views[node], "stated": False}]
