"""An experiment's report, as its JSON has it, for people to read."""

from collections.abc import Iterable, Sequence
from typing import Any

from analysis.digest.markup import counted, plain

Report = dict[str, Any]


def to_markdown(report: Report) -> str:
    measure, pairs = report["measure"], report["pairs"]
    length = f", {counted(report['turns'], 'turn')} a dialogue" if report["turns"] else ""
    blocks = [
        f"# {plain(report['question'] or report['name'])}",
        f"Experiment {plain(report['name'])}, begun {report['started']}: {pairs['finished']} of "
        f"{counted(pairs['planned'], 'pair')}{length}. "
        f"Declared measure: `{measure['name']}`. {measure['about']}.",
        *(plain(comparison["sentence"]) for comparison in report["comparisons"]),
        "\n".join(f"- {plain(note)}" for note in report["notes"]),
        *(f"![{plain(chart['alt'])}]({chart['file']})" for chart in report["charts"]),
        "## Conditions",
        _conditions(report),
        "## The declared measure",
        _comparisons(report["comparisons"]),
        "Differences are first minus second, within a pair. Intervals are 95% each, and not widened for "
        "their number. The verdict goes by Holm's p, at 0.05.",
        _pairs(report),
    ]
    if report["exploratory"]:
        blocks += [
            "## Other measures",
            "These get no verdict: they suggest what to test next. Holm's p allows for all these rows.",
            _comparisons(report["exploratory"]),
        ]
    return "\n\n".join(filter(None, [*blocks, "## Protocol", *_protocol(report["protocol"])])) + "\n"


def _conditions(report: Report) -> str:
    return _table(
        [
            "Condition",
            "Runs with a value",
            "Mean",
            "SD",
            "Phases" if report["kind"] == "council" else "Basins",
        ],
        (
            [*(each[key] for key in ("name", "n", "mean", "sd")), tallied(each["labels"])]
            for each in report["conditions"]
        ),
    )


def _comparisons(comparisons: list[dict[str, Any]]) -> str:
    heads = ["Pairs", "Difference", "Interval", "d", "Its interval", "t", "p", "Holm's p", "Sign-flip p"]
    return _table(
        ["Measure", "Comparison", *heads],
        (
            [
                each["measure"],
                f"{each['first']} − {each['second']}",
                each["n"],
                each["mean"],
                _span(each["low"], each["high"]),
                each["d"],
                _span(each["d_low"], each["d_high"]),
                *(each[key] for key in ("t", "p", "p_adjusted", "p_signs")),
            ]
            for each in comparisons
        ),
    )


def _pairs(report: Report) -> str:
    rows: dict[int, list[Any]] = {}
    for run in report["runs"]:
        row = rows.setdefault(run["pair"], [run["pair"], run["seed"], run["provocation"]])
        row.append(run["values"].get(report["measure"]["name"]))
    comparisons = report["comparisons"]
    names = [each["name"] for each in report["conditions"]]
    return _table(
        ["Pair", "Seed", "Provocation", *names, *(f"{c['first']} − {c['second']}" for c in comparisons)],
        ([*row, *(each["differences"][at] for each in comparisons)] for at, row in enumerate(rows.values())),
    )


def _protocol(protocol: dict[str, Any]) -> list[str]:
    settings = {condition: _flat(each) for condition, each in protocol["settings"].items()}
    keys = dict.fromkeys(key for each in settings.values() for key in each)
    varied = [key for key in keys if len({str(each.get(key)) for each in settings.values()}) > 1]
    rows = [[key, *(each.get(key) for each in settings.values())] for key in varied if ".model" not in key]
    models = [", ".join(dict.fromkeys(map(_model, each.values()))) for each in protocol["models"].values()]
    versions = ", ".join(f"{name} {version}" for name, version in protocol["versions"].items())
    return [
        _table(["Setting", *settings], [*rows, ["Models", *models]]),
        f"The conditions share all other settings, which protocol.json lists. Versions: {plain(versions)}.",
    ]


def _model(model: dict[str, str]) -> str:
    server = f"{model['backend']} {model.get('ollama', '')}".strip()
    return f"{model['name']} ({', '.join(filter(None, [server, model.get('digest')]))})"


def _flat(section: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in section.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def tallied(labels: dict[str, int]) -> str:
    return ", ".join(f"{label} × {count}" for label, count in labels.items())


def _span(low: float | None, high: float | None) -> str | None:
    return None if low is None or high is None else f"{_cell(low)} to {_cell(high)}"


def _cell(value: Any) -> str:
    return "–" if value is None else f"{value:.4g}" if isinstance(value, float) else plain(str(value))


def _table(heads: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])
