"""The tree as text and as a picture, and the graph of a council's steps. Drawing blocks."""

import io
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from analysis.digest.markup import counted
from bot.config.council import CouncilSettings
from bot.council.seating import Seats, seats_from
from bot.council.tree import ROOT, Plan, Tree, place

PAPER, BOX, INK, FAINT = "#14162b", "#22254a", "#e8e8f0", "#8d92bd"
SIDEWAYS_FROM = 9  # Leaves. So many do not fit across a picture that is read in a chat.


def tree_lines(tree: Tree, seats: Seats, node: str = ROOT, stem: str = "", twig: str = "") -> Iterator[str]:
    seat = seats[node]
    angle = f": {seat.perspective}" if seat.perspective else ""
    yield f"{stem}{twig}{node} {seat.name} ({tree.role(node)}{angle})"
    stem += {"├─ ": "│  ", "└─ ": "   "}.get(twig, "")
    for child in (children := tree.children(node)):
        yield from tree_lines(tree, seats, child, stem, "└─ " if child == children[-1] else "├─ ")


def tree_picture(stored: Mapping[str, Mapping[str, Any]]) -> bytes:
    """A PNG of a council's seats, as they are stored."""
    seats = seats_from(stored)
    tree = Tree(max(place(node)[0] for node in seats), sum(place(node)[0] == 2 for node in seats))
    width, sideways = len(tree.leaves), len(tree.leaves) >= SIDEWAYS_FROM
    longest = max(12, *(len(seat.name) for seat in seats.values()))
    box = 0.105 * longest + 0.55  # Inches.

    def at(node: str) -> tuple[float, float]:
        level, index = place(node)
        along = (index - 0.5) * width / len(tree.level(level))
        return ((level - 0.5) * (box + 0.5), along * 0.7) if sideways else (along * box, (level - 0.6) * 1.25)

    across, down = max(at(node)[0] for node in seats) + box / 2, max(at(node)[1] for node in seats) + 0.5
    figure, axes = _canvas(
        across, down, f"A council of {len(seats)}: answers go up, siblings confer (dashed)"
    )
    for node, seat in seats.items():
        x, y = at(node)
        if parent := tree.parent(node):
            axes.plot(*zip(at(parent), (x, y), strict=True), color=FAINT, linewidth=1.3, zorder=1)
            group = tree.children(parent)
            if node == group[0]:
                ends = zip((x, y), at(group[-1]), strict=True)
                axes.plot(*ends, color=FAINT, linewidth=1.1, linestyle=(0, (2, 2)), zorder=1)
        _box(axes, x, y, seat.name, f"{tree.role(node)} · {node}", seat.colour, box - 0.35)
    return _png(figure)


def steps_picture(settings: CouncilSettings) -> bytes:
    tree, plan = Tree(settings.depth, settings.children), Plan.of(settings)
    steps = []
    for level in range(tree.depth, 1, -1):
        calls = counted(len(tree.level(level)), "call")
        first = "Specialists answer" if level == tree.depth else "Coordinators observe"
        steps.append((first, f"level {level} · {calls} at once"))
        if tree.branching > 1:
            steps.append(("Siblings confer", f"level {level} · {calls} at once"))
    steps.append(("The integrator answers", "1 call"))
    steps.append(("Settled, or at a limit?", f"{counted(plan.rounds, 'round')} at most · no call"))
    check = len(steps) - 1
    if plan.passes:
        steps.append(("Strange loop", f"{counted(plan.passes, 'call')} at most"))
    steps.append(("The answer", "with the dissent that remains"))

    figure, axes = _canvas(
        6.4, 0.85 * len(steps), f"The steps: {counted(plan.calls, 'call')} if nothing fails"
    )
    heights = [0.85 * row + 0.4 for row in range(len(steps))]
    arrow = {"arrowstyle": "-|>", "color": FAINT, "shrinkA": 0, "shrinkB": 0}
    for (title, detail), y in zip(steps, heights, strict=True):
        _box(axes, 1.6, y, title, detail, FAINT, 2.7)
        if y != heights[-1]:
            axes.annotate("", (1.6, y + 0.59), (1.6, y + 0.26), arrowprops=arrow)
    top, bottom = heights[0], heights[check]
    axes.plot([2.95, 4.9, 4.9, 3.3], [bottom, bottom, top, top], color=FAINT, linewidth=1, zorder=1)
    axes.annotate("", (2.96, top), (3.3, top), arrowprops=arrow)
    axes.text(3.1, bottom - 0.07, "no", color=INK, size=9)
    axes.text(1.7, bottom + 0.46, "yes", color=INK, size=9)
    if plan.signals:
        detail = f"{counted(plan.signals, 'call')} at once"
        _box(axes, 4.9, (top + bottom) / 2, "Signals go down", detail, FAINT, 2.2)
    return _png(figure)


def _canvas(width: float, height: float, title: str) -> tuple[Figure, Axes]:
    """One unit is an inch, and y grows downwards."""
    margin = max(0.15, (5.6 - width) / 2)
    figure = Figure(figsize=(width + 2 * margin, height + 0.6), facecolor=PAPER)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-margin, width + margin), ylim=(height + 0.1, -0.5))
    axes.set_axis_off()
    axes.text(width / 2, -0.22, title, color=INK, size=11, ha="center", va="center")
    return figure, axes


def _box(axes: Axes, x: float, y: float, title: str, detail: str, colour: str, width: float) -> None:
    axes.add_patch(
        FancyBboxPatch(
            (x - width / 2 + 0.08, y - 0.18),
            width - 0.16,
            0.36,
            boxstyle="round,pad=0.08",
            facecolor=BOX,
            edgecolor=colour,
            linewidth=2,
            zorder=2,
        )
    )
    centred: dict[str, Any] = {"ha": "center", "va": "center", "parse_math": False, "zorder": 3}
    axes.text(x, y - 0.08, title, color=INK, size=11, weight="bold", **centred)
    axes.text(x, y + 0.13, detail, color=FAINT, size=8.5, **centred)


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The text beside the picture has the names.
        figure.savefig(buffer, format="png", dpi=min(130, 8000 / max(figure.get_size_inches())))
    return buffer.getvalue()
