"""Holds a council and measures it. It stores each reply itself, and goes on from them after a stop."""

from itertools import count

from bot.council import convene_async
from bot.council.tree import Plan
from bot.errors import ModelError
from bot.experiments.runs import Outcome, Run
from bot.services import utc_now
from storage.councils import CouncilReply

# A member who writes nothing usable, or runs out of calls, is a result. A server that fails is not.
OWN_FAILURES = ("nothing fit to post", "no call left")


async def hold_council(run: Run) -> Outcome:
    calls, replies, began = Plan.of(run.config.council).calls, count(1), utc_now()

    def on_reply(reply: CouncilReply) -> None:
        if reply.error and not any(words in reply.error for words in OWN_FAILURES):
            raise ModelError(reply.error)
        run.advance(next(replies) / calls, reply.time >= began)

    result = await convene_async(
        run.provocation,
        config=run.config.model_copy(update={"data_dir": run.folder / "data"}),
        out=run.folder,
        on_reply=on_reply,
        embedder=run.embedder,
        seed=run.config.forces.seed,
    )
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
