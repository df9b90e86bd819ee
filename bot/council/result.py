"""What a council comes to, and how that is put into words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from analysis.digest.markup import counted
from bot.council.phases import NOISE, Json
from bot.locale import say
from bot.text.answers import split_dissent
from storage.councils import StopReason

# Each stop reason in a word or two, and as the start of a sentence.
_ENDINGS = {
    "converged": ("settled", "The answer settled in round {round}"),
    "round_limit": ("reached its last round", "It stopped at the limit of {rounds}"),
    "budget": ("used up its calls", "The budget ran out in round {round}"),
    "error": ("failed", "The model failed in round {round}"),
}
_MOST_NAMED = 8  # Of a larger council, only the report names each member.
_MOST_GROUPS = 6
_MOST_FIGURES = 3
_SHORT_ANSWER = 30  # Characters.


@dataclass(frozen=True)
class Result:
    report: Json  # As mca_report.json.
    state: Json  # As final_state.json.
    folder: Path | None = None  # Where those two were written.

    @property
    def answer(self) -> str:
        """Without the dissent. Empty if the council failed before it had one."""
        return answer_in(self.report)

    @property
    def dissent(self) -> list[Json]:
        return list(self.report["dissent"])

    @property
    def first_answers(self) -> Json | None:
        """The count of what the specialists said before they heard each other. An old report has none."""
        return self.report.get("first_answers")

    @property
    def stop_reason(self) -> StopReason:
        reason: StopReason = self.report["convergence"]["stop_reason"]
        return reason

    @property
    def phase(self) -> str:
        return str(self.report["summary_metrics"]["phase_analysis"]["phase_classification"])

    @property
    def calls(self) -> int:
        return int(self.report["summary_metrics"]["total_llm_calls"])


def answer_in(report: Json) -> str:
    return split_dissent(report["final_response"])[0]


def dissent_of(report: Json) -> tuple[str, str]:
    """A label, and the text that goes under it."""
    if not report.get("dissent"):
        return say("Dissent"), say(
            "the integrator names none. That proves nothing: models tend to agree with what they read."
        )
    [dissent] = report["dissent"]
    farthest = say("Dissent ({member}, farthest from the answer)", member=dissent["member"])
    return say("Dissent") if dissent["stated"] else farthest, dissent["text"]


def cautions_of(report: Json, shown: Callable[[str], str] = str) -> Iterator[tuple[str, str]]:
    """Labels, each with what the reader should know before trusting the answer. An old report has none."""
    doubted = report.get("figures", [])
    for each in doubted[:_MOST_FIGURES]:
        words = {name: shown(each[name] or "") for name in ("member", "said", "given")}
        if each["given"]:
            source = shown(each["source"] or say("the task"))
            text = say("{member} said “{said}”, but {source} says “{given}”.", source=source, **words)
            yield say("A figure disagrees"), text
        else:
            text = say("“{said}” is not in the task, and no simple sum leads to it.", **words)
            yield say("Check this figure"), text
    if more := len(doubted[_MOST_FIGURES:]):
        yield say("Figures"), say("{count} more may be wrong.", count=more)
    for each in report.get("partly_read", []):
        text = say("{read} of the {passages} passages of {name}.", **each | {"name": shown(each["name"])})
        yield say("Read in part"), text


def first_answers_of(report: Json, shown: Callable[[str], str] = str) -> tuple[str, str] | None:
    """A label, and the count that goes under it. Names and answers pass through `shown`."""
    tally = report.get("first_answers")
    if not tally or len(tally["absent"]) == tally["asked"]:
        return None
    label = f"First answers of the {counted(tally['asked'], 'specialist')}, before any discussion"
    parts = "; ".join(_parts(tally, shown))
    if not tally["groups"]:
        return label, "they cannot be counted, since none opens with a plain answer."
    if not tally["counted"]:
        # Three titles are worth a list. Three sentences are there to be read in full.
        listed = f" {parts}." * all(len(each["answer"]) <= _SHORT_ANSWER for each in tally["groups"])
        return label, f"they cannot be counted, since no two are plainly alike.{listed}"
    middle = f" The median is {tally['median']}." if tally["median"] else ""
    return label, f"{parts}.{middle}{' Like answers are grouped.' * (tally['kind'] == 'open')}"


def _parts(tally: Json, shown: Callable[[str], str]) -> Iterator[str]:
    def part(what: str, members: list[str]) -> str:
        named = f" ({shown(', '.join(members))})" if tally["asked"] <= _MOST_NAMED else ""
        return f"{len(members)} {what}{named}"

    form = {"yes_no": "{}", "number": "for {}"}.get(tally["kind"], "for “{}”")
    for group in tally["groups"][:_MOST_GROUPS]:
        yield part(form.format(shown(group["answer"])), group["members"])
    others = [name for group in tally["groups"][_MOST_GROUPS:] for name in group["members"]]
    rest = {"for other answers": others, "unclear": tally["unclear"], "missing": tally["absent"]}
    yield from (part(what, members) for what, members in rest.items() if members)


def outcome_of(reason: StopReason | None) -> str:
    return _ENDINGS[reason][0] if reason in _ENDINGS else reason or "unfinished"


def ending_of(report: Json) -> str:
    rounds, calls = report["convergence"]["rounds_used"], report["summary_metrics"]["total_llm_calls"]
    how = _ENDINGS[report["convergence"]["stop_reason"]][1].format(
        round=rounds, rounds=counted(rounds, "round")
    )
    return f"{how}, after {counted(calls, 'call')}."


def failures_of(report: Json) -> str:
    """Who failed, without why: that may name a server."""
    names = [failure["member"] for failure in report["failures"]]
    listed = ", ".join(f"{name} ({counted(names.count(name), 'step')})" for name in dict.fromkeys(names))
    return f"No reply could be had from {listed}." if names else ""


def findings_of(analysis: Json) -> list[str]:
    """The measured differences come first, since the label rests on thresholds."""

    def signed(value: float) -> str:
        return f"{value:+.3f}{', within noise' if abs(value) < NOISE else ''}"

    lines, final = [], analysis["final_mean_leaf_sibling_similarity"]
    if (moved := analysis["final_minus_baseline"]) is not None:
        baseline = analysis["baseline_sibling_similarity"]
        lines.append(
            f"Siblings: {baseline:.3f} alike before any exchange, {final:.3f} at the end ({signed(moved)})"
        )
    if (gap := analysis["within_minus_cross"]) is not None:
        across = analysis["final_cross_group_similarity"]
        lines.append(f"Groups: {final:.3f} alike within, {across:.3f} across ({signed(gap)})")
    swung = "; the last answer is nearer to that of two rounds back than to the one before"
    cycle = swung if analysis["cycle_detected"] else ""
    method = analysis["similarity_method"]
    return [*lines, f"Phase: {analysis['phase_classification']} (a heuristic label, by {method}{cycle})"]
