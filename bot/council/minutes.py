"""What a room is told of its council."""

from collections.abc import Sequence

from analysis.digest.markup import counted, listed
from bot.config.council import CouncilSettings
from bot.council.phases import Json
from bot.council.result import (
    answer_in,
    cautions_of,
    dissent_of,
    ending_of,
    failures_of,
    first_answers_of,
)
from bot.council.seating import Seat, Seats
from bot.council.tree import ROOT, Plan, Tree, place
from bot.locale import say
from bot.rooms.markdown import plain
from storage.councils import CouncilRecord, CouncilReply, Step
from storage.text.markup import in_plain_sight

STEPS: dict[Step, str] = {
    "answer": "the specialists answer",
    "exchange": "they revise, having heard their siblings",
    "observe": "the coordinators look across their groups",
    "integrate": "the integrator answers",
    "signal": "advice goes down the tree",
    "reflect": "the integrator reads the answer again",
}


def title(record: CouncilRecord) -> str:
    return f"Council: {' '.join(in_plain_sight(record.task.text).split())}"


def opening(record: CouncilRecord, settings: CouncilSettings, seats: Seats, prefix: str) -> str:
    tree, plan = Tree(settings.depth, settings.children), Plan.of(settings)
    groups = [
        listed([plain(seats[leaf].name) for leaf in tree.children(each)])
        for each in tree.level(tree.depth - 1)
    ]
    return (
        f"**Council {record.id} sits.** Specialists: {'; '.join(groups)}. "
        f"{plain(seats[ROOT].name)} writes the answer. "
        f"It takes up to {counted(plan.rounds, 'round')} and {counted(plan.calls, 'call')} to the model. "
        f"`{prefix}cancel` stops it."
    )


def stage(reply: CouncilReply) -> tuple[int, Step, int]:
    """Replies of one stage share a heading."""
    level = place(reply.node)[0] if reply.step in ("observe", "exchange") else 0
    return reply.round, reply.step, level


def when(reply: CouncilReply, plan: Plan) -> str:
    kind, most = ("Pass", plan.passes) if reply.step == "reflect" else ("Round", plan.rounds)
    return f"{kind} {reply.round} of {most}"


def heading(reply: CouncilReply, plan: Plan, done: int) -> str:
    return f"{_bar(done, plan)} **{when(reply, plan)}:** {STEPS[reply.step]}."


def progress_post(record: CouncilRecord, line: str) -> str:
    """With its number, so that after a kill it is not taken for that of another council."""
    return f"Council {record.id} · {line}"


def first_heading(plan: Plan, status: str | None) -> str:
    """A room that cannot edit would show an empty bar for ever. It is told of the `status` command."""
    doing = f"**Round 1 of {plan.rounds}:** {STEPS['answer']}."
    return f"{doing} `{status}` shows how far it has come." if status else f"{_bar(0, plan)} {doing}"


def last_heading(report: Json, plan: Plan) -> str:
    return f"{_bar(plan.calls, plan)} {ending_of(report)}"


def progress(record: CouncilRecord, plan: Plan, replies: Sequence[CouncilReply], prefix: str) -> str:
    where = f", in {when(replies[-1], plan).lower()}" if replies else ""
    return (
        f"Council {record.id} is sitting{where}: {counted(sum(reply.calls for reply in replies), 'call')} "
        f"so far, of {plan.calls:,} planned. `{prefix}cancel` stops it."
    )


def on_behalf(seat: Seat, text: str) -> str:
    """For a member who has no face to post with."""
    return f"**{plain(seat.name)}:** {text}"


def outcome(report: Json) -> str:
    ending = " ".join(filter(None, [ending_of(report), plain(failures_of(report))]))
    counted = first_answers_of(report, plain)
    first = "\n\n**{}:** {}".format(*counted) if counted else ""
    if not report["final_response"]:
        log = " Circle's log says why." if report["failures"] else ""
        return say(
            "**The council reached no answer.** {ending}{log}{first}", ending=ending, log=log, first=first
        )
    label, dissent = dissent_of(report)
    answer = say("**The council's answer**\n{report}", report=answer_in(report))
    cautions = "".join("\n\n**{}:** {}".format(*each) for each in cautions_of(report, plain))
    return f"{answer}{cautions}{first}\n\n**{plain(label)}:** {dissent}\n\n*{ending}*"


def _bar(done: int, plan: Plan) -> str:
    filled = min(10 * done // plan.calls, 10)
    return f"`{'█' * filled}{'░' * (10 - filled)}`"
