"""Holds a council and measures it.

Its models answer through a tape, as a dialogue's do, and a tape lets no outage through. So every failure that
the council reports is a result.
"""

import asyncio
from itertools import count

from bot.council import Result, convene_async
from bot.council.tree import Plan
from bot.experiments.runs import Outcome, Run
from bot.models.tape import Tape
from bot.tasks import until_one_ends


async def hold_council(run: Run) -> Outcome:
    tape = Tape(run.tape)
    calls, replies = Plan.of(run.config.council).calls, count(1)
    result: asyncio.Future[Result] = asyncio.Future()

    async def convene() -> None:
        result.set_result(
            await convene_async(
                run.provocation,
                config=run.config.model_copy(update={"data_dir": run.folder / "data"}),
                out=run.folder,
                on_reply=lambda reply: run.advance(next(replies) / calls, tape.is_live),
                on_open=lambda services: services.models.record_on(tape),
                embedder=run.embedder,
                seed=run.config.forces.seed,
            )
        )

    await until_one_ends([convene(), tape.raise_trouble()])
    return _measured(result.result())


def _measured(result: Result) -> Outcome:
    if result.stop_reason in ("error", "budget"):
        cause = "ran out of calls" if result.stop_reason == "budget" else "could write nothing usable"
        return Outcome({}, problem=f"the council {cause}")
    analysis = result.report["summary_metrics"]["phase_analysis"]
    converged = analysis["genuinely_converged"]
    values = {
        "sibling_shift": analysis["final_minus_baseline"],
        "sibling_similarity": analysis["final_mean_leaf_sibling_similarity"],
        "stability": analysis["mean_agent_stability"],
        "root_similarity": next(reversed(analysis["root_similarity_trajectory"]), None),
        "converged": None if converged is None else int(converged),
        "rounds": result.report["convergence"]["rounds_used"],
        "failed_steps": len(result.report["failures"]),
    }
    return Outcome(values, result.phase)
