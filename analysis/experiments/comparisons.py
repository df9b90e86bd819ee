"""Conditions set against each other, pair by pair, and what may be said of each comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from analysis.digest.markup import counted
from analysis.experiments.paired import LEAST_PAIRS, LEVEL, ROUNDING, Paired, detectable_effect, holm, paired

Verdict = Literal[
    "higher", "lower", "no clear difference", "identical", "too few pairs", "too few turns", "unfinished"
]
Table = Mapping[str, Sequence[float | None]]  # For each condition, its value in each pair.


@dataclass(frozen=True)
class Comparison:
    measure: str
    first: str
    second: str
    differences: list[float | None]  # First minus second; None where either has no value.
    result: Paired
    p_adjusted: float | None = None

    def to_json(self) -> dict[str, Any]:
        own = {key: value for key, value in vars(self).items() if key != "result"}
        return own | asdict(self.result) | {"missing": self.differences.count(None)}


def compare(tables: Mapping[str, Table], pairings: Sequence[tuple[str, str]]) -> list[Comparison]:
    """Each pairing on each measure's table. They are one family, and their p is adjusted for its size."""
    family = []
    for measure, table in tables.items():
        for first, second in pairings:
            both = zip(table[first], table[second], strict=True)
            differences = [None if a is None or b is None else a - b for a, b in both]
            result = paired([each for each in differences if each is not None])
            family.append(Comparison(measure, first, second, differences, result))
    adjusted = holm([each.result.p for each in family])
    return [replace(each, p_adjusted=p) for each, p in zip(family, adjusted, strict=True)]


def judge(comparison: Comparison, *, enough_turns: bool, finished: bool) -> Verdict:
    result = comparison.result
    if not finished:
        return "unfinished"  # Whoever stops when the figures look good finds effects that are not there.
    if not enough_turns:
        return "too few turns"
    if result.n < LEAST_PAIRS or result.mean is None or comparison.p_adjusted is None:
        return "too few pairs"
    if result.sd == 0 and abs(result.mean) < ROUNDING:
        return "identical"
    if comparison.p_adjusted >= LEVEL:
        return "no clear difference"
    return "higher" if result.mean > 0 else "lower"


def headline(comparison: Comparison, verdict: Verdict) -> str:
    measure, first, second = comparison.measure, f"“{comparison.first}”", f"“{comparison.second}”"
    if verdict in ("higher", "lower"):
        return f"{first} gave {verdict} {measure} than {second}."
    if verdict == "identical":
        return f"{first} and {second} gave the same {measure} in every pair."
    if verdict == "no clear difference":
        return f"No clear difference in {measure} between {first} and {second}."
    why = "It is too early" if verdict == "unfinished" else verdict.capitalize()
    return f"{why} to tell whether {first} and {second} differ in {measure}."


def evidence(comparison: Comparison, verdict: Verdict, family: int) -> str:
    result = comparison.result
    if result.mean is None:
        return "No pair has a value for both."
    text = f"Mean difference {result.mean:+.3g} over {counted(result.n, 'pair')}"
    if result.n < 2 or verdict == "identical":
        return f"{text}."
    if result.t is None:
        text += f", the same in each; sign test {stated(result.p)}"
    else:
        text += f" (95% interval {result.low:+.3g} to {result.high:+.3g}); "
        text += f"t = {result.t:.3f}, d = {result.d:.3f}, {stated(result.p)}"
    if family > 1:
        text += f" ({stated(comparison.p_adjusted)} after allowing for {family} comparisons)"
    if verdict == "no clear difference" and (least := detectable_effect(result.n, family)):
        text += ". That does not show there is none: "
        text += f"it takes an effect of d = {least:.1f} for {result.n} pairs to find it four times in five"
    if verdict == "no clear difference" and result.t is not None:
        text += f". It does rule out a difference below {result.low:+.3g} or above {result.high:+.3g}"
    return f"{text}."


def stated(p: float | None) -> str:
    return "no p" if p is None else "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
