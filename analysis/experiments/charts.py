"""An experiment's charts, drawn from its report's JSON."""

import io
import textwrap
import warnings
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analysis.digest.markup import counted
from analysis.experiments.comparisons import stated

Report = dict[str, Any]

INK, FAINT, RULE = "#1d2230", "#5d6678", "#d5d9e2"
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#8c8c8c"]
WIDTH = 8.5
STYLE: Any = {
    "text.parse_math": False,  # Names come from a user's file.
    "font.size": 10.5,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Chart:
    file: str
    alt: str
    png: bytes


def draw_charts(report: Report) -> list[Chart]:
    name, labels = report["measure"]["name"], "Phases" if report["kind"] == "council" else "Basins"
    tall = 1.7 + 0.75 * len(report["comparisons"])
    plans = [
        (
            "differences",
            f"Differences in {name}: each pair, and the mean with its 95% interval",
            _differences,
            tall,
        ),
        ("pairs", f"Each run's {name}: a line joins a pair, and a bar marks the mean", _pairs, 4.4),
    ]
    if any(run.get("distances") for run in report["runs"]):
        plans.append(("twins", "Distance from the twin, turn by turn: each run, and the mean", _twins, 4.2))
    if any(run["label"] for run in report["runs"]):
        plans.append(
            (labels.lower(), f"{labels} of the runs", _labels, 1.9 + 0.45 * len(report["conditions"]))
        )
    size = counted(report["pairs"]["finished"], "pair")
    size += f" of {counted(report['turns'], 'turn')}" if report["turns"] else ""
    charts = []
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The Markdown has the same names as text.
        for file, title, draw, height in plans:
            figure = Figure(figsize=(WIDTH, height), dpi=150, layout="constrained")
            figure.suptitle(f"{title}\n{report['name']}, {size}", x=0.015, ha="left", size=11.5)
            draw(figure.add_subplot(), report)
            figure.savefig(png := io.BytesIO(), format="png")
            charts.append(Chart(f"{file}.png", title, png.getvalue()))
    return charts


def _differences(axes: Axes, report: Report) -> None:
    comparisons, verdicts = report["comparisons"], []
    axes.axvline(0, color=FAINT, linewidth=1)
    for row, each in enumerate(comparisons):
        known = [value for value in each["differences"] if value is not None]
        axes.scatter(
            known, row + np.linspace(0.12, 0.32, len(known)), s=18, color=FAINT, alpha=0.6, linewidths=0
        )
        colour = COLOURS[1] if each["verdict"] in ("higher", "lower") else COLOURS[0]
        if each["low"] is not None:
            axes.plot([each["low"], each["high"]], [row - 0.12] * 2, color=colour, linewidth=3)
        if known:
            axes.scatter(
                each["mean"], row - 0.12, s=70, color=colour, marker="D", edgecolors="white", zorder=3
            )
        adjusted = "Holm's " if len(comparisons) > 1 and each["p"] is not None else ""
        verdicts.append(f"{each['verdict']}\nn = {each['n']}, {adjusted}{stated(each['p_adjusted'])}")
    names = [f"{_wrapped(each['first'], 22)}\n− {_wrapped(each['second'], 22)}" for each in comparisons]
    axes.set_yticks(range(len(comparisons)), names)
    axes.set_ylim(len(comparisons) - 0.45, -0.55)
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.set_xlabel(f"difference in {report['measure']['name']}")
    beside = axes.secondary_yaxis("right")
    beside.set_yticks(range(len(comparisons)), verdicts)
    beside.spines[:].set_visible(False)
    for each in (axes, beside):
        each.tick_params(axis="y", length=0)


def _pairs(axes: Axes, report: Report) -> None:
    conditions, name = report["conditions"], report["measure"]["name"]
    values = [run["values"].get(name) for run in report["runs"]]
    table = np.array(values, dtype=float).reshape(-1, len(conditions))
    # A little apart, so that equal values do not hide each other.
    offsets = np.linspace(-0.07, 0.07, len(table)) if len(table) > 1 else np.zeros(len(table))
    places = np.arange(len(conditions)) + offsets[:, None]
    axes.plot(places.T, table.T, color=RULE, linewidth=1)
    for column, each in enumerate(conditions):
        colour = COLOURS[column % len(COLOURS)]
        axes.scatter(places[:, column], table[:, column], s=32, color=colour, zorder=3)
        if each["mean"] is not None:
            axes.hlines(each["mean"], column - 0.17, column + 0.17, color=INK, linewidth=2, zorder=4)
    width = 80 // len(conditions)
    axes.set_xticks(
        range(len(conditions)), [f"{_wrapped(c['name'], width)}\nn = {c['n']}" for c in conditions]
    )
    axes.set(xlim=(-0.5, len(conditions) - 0.5), ylabel=name)
    if np.isnan(table).all():
        axes.set_yticks([])
        axes.text(0.5, 0.5, "No run has a value", color=FAINT, ha="center", transform=axes.transAxes)


def _twins(axes: Axes, report: Report) -> None:
    turns, means = np.arange(1, report["turns"] + 1), {}
    for number, each in enumerate(report["conditions"]):
        runs = [run["distances"] for run in report["runs"] if run["condition"] == each["name"]]
        if len(table := np.array([distances for distances in runs if distances])):
            colour = COLOURS[number % len(COLOURS)]
            axes.plot(turns, table.T, color=colour, linewidth=0.7, alpha=0.25)
            dashes = (0, (6 - number % 4, 1.5)) if number else "solid"  # Means often coincide at zero.
            [means[each["name"]]] = axes.plot(turns, table.mean(axis=0), color=colour, lw=2.4, ls=dashes)
    axes.legend(means.values(), means.keys(), loc="upper left")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="turn", ylabel="cosine distance", ylim=(-0.03, max(axes.get_ylim()[1], 0.5)))


def _labels(axes: Axes, report: Report) -> None:
    conditions = report["conditions"]
    labels = sorted({label for each in conditions for label in each["labels"]})
    rows, left = range(len(conditions)), np.zeros(len(conditions))
    for number, label in enumerate(labels):
        counts = [each["labels"].get(label, 0) for each in conditions]
        colour = COLOURS[number] if number < len(COLOURS) else INK
        axes.barh(rows, counts, 0.65, left, color=colour, edgecolor="white", label=label)
        left += counts
    axes.set_yticks(rows, [_wrapped(each["name"], 22) for each in conditions])
    axes.invert_yaxis()
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel("runs")
    axes.figure.legend(loc="outside lower center", ncols=3)


def _wrapped(name: str, width: int) -> str:
    return textwrap.fill(name, width)
