"""From an experiment's folder to its report. Only pairs whose runs are all finished count."""

from collections import Counter
from datetime import UTC, datetime
from statistics import fmean, stdev
from typing import Any

from analysis.digest.markup import counted, listed
from analysis.experiments.charts import draw_charts
from analysis.experiments.comparisons import Comparison, compare, evidence, headline, judge
from analysis.experiments.markdown import tallied, to_markdown
from analysis.experiments.paired import LEAST_PAIRS, LEVEL
from bot.experiments import archive
from bot.experiments.folder import Folder, write_json, write_whole
from bot.experiments.measures import MEASURES
from bot.experiments.runs import Outcome

Pairs = dict[int, dict[str, Outcome]]


def write_report(folder: Folder) -> dict[str, Any]:
    report = build_report(folder)
    charts = draw_charts(report)
    for chart in charts:
        write_whole(folder.path / chart.file, chart.png)
    report["charts"] = [{"file": chart.file, "alt": chart.alt} for chart in charts]
    write_whole(folder.path / archive.NOTE, to_markdown(report).encode())
    write_json(folder.path / archive.REPORT, report)
    return report


def build_report(folder: Folder) -> dict[str, Any]:
    design, pairs = folder.design, _finished_pairs(folder)
    measure, finished = MEASURES[design.measure], len(pairs) == design.pairs

    def table(name: str) -> dict[str, list[float | None]]:
        return {each: [runs[each].values.get(name) for runs in pairs.values()] for each in design.conditions}

    values = table(design.measure)
    declared = compare({design.measure: values}, design.comparisons)
    exploratory = compare({name: table(name) for name in design.also}, design.comparisons)
    comparisons, headlines = [], []
    for each in declared:
        verdict = judge(each, enough_turns=design.turns >= measure.least_turns, finished=finished)
        headlines.append(headline(each, verdict))
        sentence = f"{headlines[-1]} {evidence(each, verdict, len(declared))}"
        comparisons.append(each.to_json() | {"verdict": verdict, "sentence": sentence})
    return {
        "name": folder.protocol["name"],
        "question": design.question,
        "status": "finished" if finished else "unfinished",
        "started": folder.protocol["started"],
        "updated": datetime.now(UTC).isoformat(timespec="seconds"),
        "summary": " ".join(headlines),
        "kind": design.kind,
        "pairs": {"planned": design.pairs, "finished": len(pairs)},
        "turns": None if design.kind == "council" else design.turns,
        "measure": {"name": design.measure, "about": measure.about},
        "notes": _notes(folder, pairs, declared),
        "conditions": [_condition(name, values[name], pairs) for name in design.conditions],
        "comparisons": comparisons,
        "exploratory": [each.to_json() for each in exploratory],
        "runs": [_run(folder, pair, name, runs[name]) for pair, runs in pairs.items() for name in runs],
        "protocol": folder.protocol,
    }


def _finished_pairs(folder: Folder) -> Pairs:
    pairs: Pairs = {}
    for pair, condition in folder.runs:
        if outcome := folder.outcome(pair, condition):
            pairs.setdefault(pair, {})[condition] = outcome
    return {pair: runs for pair, runs in pairs.items() if len(runs) == len(folder.design.conditions)}


def _condition(name: str, values: list[float | None], pairs: Pairs) -> dict[str, Any]:
    known = [value for value in values if value is not None]
    return {
        "name": name,
        "n": len(known),
        "mean": fmean(known) if known else None,
        "sd": stdev(known) if len(known) > 1 else None,
        "labels": _labels(name, pairs),
    }


def _labels(condition: str, pairs: Pairs) -> dict[str, int]:
    return dict(Counter(runs[condition].label or "none" for runs in pairs.values()).most_common())


def _run(folder: Folder, pair: int, condition: str, outcome: Outcome) -> dict[str, Any]:
    design = folder.design
    return {
        "pair": pair,
        "condition": condition,
        "seed": design.seed(pair),
        "provocation": design.provocation(pair),
        "folder": folder.run(pair, condition).relative_to(folder.path).as_posix(),
        "values": outcome.values,
        "label": outcome.label,
        "problem": outcome.problem,
        **({"distances": outcome.distances} if design.kind == "twins" else {}),
    }


def _notes(folder: Folder, pairs: Pairs, declared: list[Comparison]) -> list[str]:
    design, notes = folder.design, []
    if design.kind == "twins" and pairs:
        notes.append(_twins_parted(folder, pairs))
    if design.kind == "council" and pairs:
        notes += (f"Phases of “{name}”: {tallied(_labels(name, pairs))}." for name in design.conditions)
    if len(pairs) < design.pairs:
        notes.append(f"Unfinished: {len(pairs)} of {design.pairs} pairs. The verdict waits for them all.")
    for name in (design.measure, *design.also):
        if design.turns < (least := MEASURES[name].least_turns):
            notes.append(f"{name} needs {least} turns or more; these had {design.turns}.")
    if min(each.result.n for each in declared) < LEAST_PAIRS:
        notes.append(f"A verdict needs {LEAST_PAIRS} pairs with values, however small p comes out on fewer.")
    notes += _missing(folder, pairs)
    for each in declared:
        names, result = f"“{each.first}” and “{each.second}”", each.result
        if folder.are_alike(each.first, each.second):
            notes.append(f"{names} have the same settings.")
        if result.n >= LEAST_PAIRS and (each.p_adjusted or 1) < LEVEL <= (result.p_signs or 0):
            notes.append(f"For {names}, the sign-flip test does not confirm the t-test. Take it with care.")
    return notes


def _missing(folder: Folder, pairs: Pairs) -> list[str]:
    name = folder.design.measure
    reasons: dict[str, list[str]] = {}
    for runs in pairs.values():
        for condition, outcome in runs.items():
            if outcome.values.get(name) is None:
                reasons.setdefault(outcome.problem or MEASURES[name].absent, []).append(condition)
    notes = [
        f"No {name} in {counted(len(runs), 'run')} "
        f"({', '.join(f'{count} of “{each}”' for each, count in Counter(runs).items())}): {reason}."
        for reason, runs in reasons.items()
    ]
    return notes and [*notes, "A pair that lacks a value is left out, which can bias the rest."]


def _twins_parted(folder: Folder, pairs: Pairs) -> str:
    counts = []
    for condition in folder.design.conditions:
        together = [runs[condition].values.get("turns_together") for runs in pairs.values()]
        known = [turns for turns in together if turns is not None]
        parted = sum(turns < folder.design.turns for turns in known)
        counts.append(f"{parted} of {len(known)} runs of “{condition}”")
    return f"Within {counted(folder.design.turns, 'turn')}, the twin went its own way in {listed(counts)}."
