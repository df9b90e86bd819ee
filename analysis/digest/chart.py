"""One picture: who stood where or else the path through meaning, the basins in time, and the orbits.

It is upright, in large type and on a background of its own, to be read on a phone in a light or a dark app.
"""

import io
import threading
import warnings
from itertools import cycle

import numpy as np
from matplotlib import patheffects, rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from scipy.interpolate import make_interp_spline

from analysis.basins.names import BASIN_COLOURS
from analysis.digest.contents import Digest
from analysis.digest.fonts import families
from analysis.digest.mapping import side_name
from analysis.digest.quotes import shorten
from analysis.geometry import upwards
from analysis.series import Floats
from analysis.talk import WINDOW

PAPER, PANEL, INK, FAINT, UNLABELLED = "#171a21", "#20242e", "#eef0f4", "#a3abba", "#2c313d"
SPARE_COLOURS = ["#56b4e9", "#e69f00", "#3fc49a", "#cc79a7", "#f0d848", "#f2704e", "#b48cf2"]
AGREES, DISAGREES = "#56b4e9", "#f2704e"
SMALLEST, SMALL, LARGE = 9, 12.5, 16
LEFT, WIDTH = 0.05, 0.9
SHADES = 25  # Of a trail. Each is an object that the garbage collector walks while every room waits.

_drawing = threading.Lock()  # Matplotlib's font caches are shared between threads.


def draw_chart(digest: Digest) -> bytes:
    """A PNG, 1080 by 1440."""
    spare = cycle(SPARE_COLOURS)
    colours = {name: digest.colours.get(name) or next(spare) if name else INK for name, _ in digest.shares}
    shown = "".join([digest.title, *filter(None, colours), *digest.orbits, *digest.translations.values()])
    with _drawing, warnings.catch_warnings(), rc_context({"font.family": families(shown)}):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Emoji. The note has the same names as text.
        figure = Figure(figsize=(6, 8), dpi=180, facecolor=PAPER)
        title = figure.text(LEFT, 0.955, digest.title, color=INK, size=LARGE, parse_math=False)
        _fit(title, WIDTH)
        longest = " (longest dialogue)" if len(digest.stories) > 1 else ""
        if digest.main.map.is_debate:
            _stands(_panel(figure, f"Who stood where, turn by turn{longest}", 0.57, 0.33), digest, colours)
        else:
            _path(_panel(figure, f"Path through meaning{longest}", 0.57, 0.33), digest, colours)
        _timeline(_panel(figure, "Basins, turn by turn", 0.47, 0.045), digest)
        basins = len(digest.tally.residence)
        height = 0.395 - 0.028 * (-(-basins // (3 if basins > 6 else 2)))  # What the legend of basins leaves.
        if digest.orbits:
            _orbits(_panel(figure, "Orbits: how the personas drew each other", 0.025, height), digest)
        elif _shows_stance(digest):
            _stance(_panel(figure, f"Agreement, turn by turn{longest}", 0.025, height), digest)
        else:
            _shares(_panel(figure, "Speaking shares", 0.025, height), digest, colours)
        png = io.BytesIO()
        figure.savefig(png, format="png")
        figure.clear()
    return png.getvalue()


def describe_chart(digest: Digest) -> str:
    basins = ", ".join(digest.tally.residence) or "none named"
    last = (
        "the personas' orbits"
        if digest.orbits
        else "agreement"
        if _shows_stance(digest)
        else "speaking shares"
    )
    first = "who stood where in the talk" if digest.main.map.is_debate else "the talk's path through meaning"
    return f"Chart of {first}, its basins ({basins}), and {last}."


def _panel(figure: Figure, title: str, bottom: float, height: float) -> Axes:
    axes = figure.add_axes((LEFT, bottom, WIDTH, height), facecolor=PANEL, xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    axes.set_title(title, loc="left", color=FAINT, size=SMALL)
    return axes


def _fit(title: Text, width: float) -> None:
    """Smaller type first. Only a freakish title loses its middle."""
    figure = title.get_figure(root=True)
    assert figure
    while title.get_window_extent().width > width * figure.bbox.width:
        if (size := float(title.get_fontsize())) > SMALLEST:
            title.set_fontsize(size - 1)
        else:
            half = len(text := title.get_text()) * 2 // 5
            title.set_text(f"{text[:half]}…{text[-half:]}")


def _stands(axes: Axes, digest: Digest, colours: dict[str | None, str]) -> None:
    """A row for each persona and one for all people. A triangle points up for the question, down against."""
    story = digest.main
    stands = {each.persona: each for each in story.map.stands}
    taken = [
        (n, name, side)
        for n, (name, side) in enumerate(zip(story.personas, story.map.sides, strict=True))
        if side
    ]
    rows: list[str | None] = [*sorted(stands, key=lambda name: -stands[name].side)[:8]]
    rows += [None] if any(name is None for _, name, _ in taken) else []
    axes.set(xlim=(-0.33, 1.06), ylim=(max(len(rows), 3) - 0.4, -1.5))
    for row, name in enumerate(rows):
        own = np.array([(n / max(story.turns - 1, 1), side) for n, who, side in taken if who == name])
        label = shorten(name, 11) if name else digest.say("People")
        axes.text(-0.31, row, label, color=colours[name], size=SMALL, va="center", parse_math=False)
        axes.plot([0, 1], [row, row], color=UNLABELLED, zorder=1)
        if name and stands[name].moved:
            at = ((stands[name].quote.turn or 1) - 1) / max(story.turns - 1, 1)
            axes.scatter(at, row, s=520, facecolors="none", edgecolors=INK)
        for side, marker, colour in ((1, "^", AGREES), (-1, "v", DISAGREES)):
            xs = own[own[:, 1] == side, 0]
            axes.scatter(
                xs,
                [row - 0.08 * side] * len(xs),
                marker=marker,
                c=colour,
                s=np.clip(4000 / story.turns, 30, 170),
                zorder=2,
            )
    first, second = (side_name(digest, story, side, 36) for side in (1, -1))
    key = [(f"▲ {first}", AGREES), (f"▼ {second}", DISAGREES)]
    key += [(f"○ {digest.say('Changed sides')}", INK)] if any(each.moved for each in stands.values()) else []
    for x, (text, colour) in zip((-0.31, 0.36 if story.map.answers else 0.12, 0.55), key, strict=False):
        axes.text(x, -0.95, text, color=colour, size=SMALL, va="center", parse_math=False)


def _path(axes: Axes, digest: Digest, colours: dict[str | None, str]) -> None:
    story = digest.main
    path = story.path
    points = _filling(path.points, (0.07, 0.93), (0.1, 0.9))
    axes.set(xlim=(0, 1), ylim=(0, 1))
    _trail(axes, points, FAINT, 2.2)
    dots = [colours[persona] for persona in path.personas]
    axes.scatter(
        points[:, 0], points[:, 1], c=dots, s=np.clip(2600 / len(points), 45, 110), edgecolors=PANEL, zorder=3
    )
    labels = [(points[0], f"start: {', '.join(story.first_topics[:2])}".strip(": "), INK)]
    if story.turns > 1:
        labels.append((points[-1], f"end: {', '.join(story.last_topics[:2])}".strip(": "), INK))
    for turning in story.turnings[:2]:
        at = points[abs(path.turns - (turning.quote.turn or 0)).argmin()]
        labels.append((at, f"turn {turning.quote.turn}: {', '.join(turning.towards[:1])}".strip(": "), INK))
    for at, _, _ in labels:
        axes.scatter(at[0], at[1], s=300, facecolors="none", edgecolors=INK, linewidths=1.2, zorder=4)
    marks = [
        np.array([np.interp(s.after + 0.5, path.turns, axis) for axis in points.T]) for s in story.steerings
    ]
    if marks:
        xs, ys = np.array(marks).T
        axes.scatter(xs, ys, marker="v", s=110, c=INK, edgecolors=PANEL, zorder=5)
    _label(axes, labels + [(at, "injection", FAINT) for at in marks[:1]], points)


def _timeline(axes: Axes, digest: Digest) -> None:
    spans: dict[str, list[tuple[float, float]]] = {}
    dialogues, marks, start = [], [], 0.0
    gap = digest.tally.turns * min(0.012, 0.1 / len(digest.stories))
    for story in digest.stories:
        dialogues.append((start, story.turns))
        for episode in story.analysis.basins.sequence if story.analysis.basins else []:
            spans.setdefault(episode.basin, []).append((start + episode.first - 1, episode.length))
        marks += [start + steering.after for steering in story.steerings]
        start += story.turns + gap
    axes.set(xlim=(0, start - gap), ylim=(0, 1), facecolor=PAPER)
    axes.broken_barh(dialogues, (0, 1), facecolors=UNLABELLED)
    for name, own in spans.items():
        axes.broken_barh(own, (0, 1), facecolors=BASIN_COLOURS[name])
    axes.scatter(marks, [0.88] * len(marks), marker="v", s=110, c=INK, edgecolors=PAPER, clip_on=False)
    if not spans:
        reason = f"A basin takes {WINDOW} turns of English."
        axes.text(
            0.5, 0.5, reason, color=FAINT, size=SMALL, ha="center", va="center", transform=axes.transAxes
        )
        return
    many = len(spans) > 6  # Then each goes by one of its words, in three columns.
    names = [
        name.replace(" Performance", "").replace(" Convergence", "").split()[-1] if many else name
        for name in spans
    ]
    axes.legend(
        [
            Line2D([], [], marker="s", markersize=10, linestyle="", color=BASIN_COLOURS[name])
            for name in spans
        ],
        names,
        ncols=3 if many else 2,
        loc="upper left",
        bbox_to_anchor=(-0.015, 0),
        frameon=False,
        labelcolor=INK,
        fontsize=SMALL,
        handlelength=0.8,
        handletextpad=0.4,
        columnspacing=0.9,
        labelspacing=0.25,
        borderaxespad=0.1,
    )


def _orbits(axes: Axes, digest: Digest) -> None:
    axes.set(xlim=(0, 1), ylim=(0, 1))
    places = np.vstack(list(digest.orbits.values()))
    heights = places[:, 1:] @ upwards(list(digest.orbits.values()))
    everything = _filling(np.column_stack([places[:, 0], heights]), (0.07, 0.93), (0.1, 0.9))
    labels = []
    for name, orbit in zip(
        digest.orbits,
        np.split(everything, np.cumsum([len(o) for o in digest.orbits.values()])[:-1]),
        strict=True,
    ):
        colour = digest.colours.get(name, FAINT)
        _trail(axes, orbit, colour, 2)
        axes.scatter(orbit[-1, 0], orbit[-1, 1], c=colour, s=110, edgecolors=PANEL, zorder=3)
        labels.append((orbit[-1], shorten(name, 14), colour))
    _label(axes, labels, everything)


def _shares(axes: Axes, digest: Digest, colours: dict[str | None, str]) -> None:
    shown = digest.shares if len(digest.shares) <= 8 else [*digest.shares[:7], digest.shares[-1]]
    widest = max(share for _, share in shown)
    axes.set(xlim=(-0.5, 1.25), ylim=(max(len(shown), 4) - 0.3, -0.7))
    for row, (name, share) in enumerate(shown):
        axes.barh(row, share / widest, height=0.62, color=colours[name])
        axes.text(
            -0.04,
            row,
            shorten(name or "People", 12),
            color=INK,
            size=SMALL,
            ha="right",
            va="center",
            parse_math=False,
        )
        axes.text(share / widest + 0.03, row, f"{share:.0%}", color=FAINT, size=SMALL, va="center")


def _shows_stance(digest: Digest) -> bool:
    """People share one bar, so where only they spoke, speaking shares would show nothing."""
    return digest.main.analysis.english and not any(name for name, _ in digest.shares)


def _stance(axes: Axes, digest: Digest) -> None:
    stances = np.array([stance or 0 for stance in digest.main.analysis.stances])
    bars = np.array([part.mean() for part in np.array_split(stances, min(len(stances), 48))])
    reach = 1.4 * max(float(abs(bars).max()), 1)
    axes.set(xlim=(-1, max(len(bars), WINDOW)), ylim=(-reach, reach))
    axes.bar(range(len(bars)), bars, color=[AGREES if bar > 0 else DISAGREES for bar in bars])
    for height, word, colour in ((0.92, "agrees", AGREES), (0.08, "disagrees", DISAGREES)):
        axes.text(0.02, height, word, color=colour, size=SMALL, va="center", transform=axes.transAxes)


def _filling(points: Floats, *ranges: tuple[float, float]) -> Floats:
    """The points, stretched to fill a range on each axis."""
    low, high = np.array(ranges).T
    extent = np.ptp(points, axis=0)
    shares = np.where(extent > 1e-6, (points - points.min(axis=0)) / np.maximum(extent, 1e-6), 0.5)
    filled: Floats = low + shares * (high - low)
    return filled


def _trail(axes: Axes, points: Floats, colour: str, width: float) -> None:
    """A smooth line that grows stronger with time."""
    if len(points) < 2:
        return
    steps = np.arange(len(points))
    curve = make_interp_spline(steps, points, k=min(3, len(points) - 1))
    ends = np.linspace(0, steps[-1], SHADES + 1)
    stretches = list(curve(np.linspace(ends[:-1], ends[1:], 17, axis=1)))
    strength = np.linspace(0.25, 1, SHADES)[:, None]
    shades = strength * to_rgba(colour) + (1 - strength) * to_rgba(PANEL)
    axes.add_collection(LineCollection(stretches, colors=shades, linewidths=width, capstyle="round"))


def _label(axes: Axes, labels: list[tuple[Floats, str, str]], drawn: Floats) -> None:
    """Each label goes on the side of its point where it covers least."""
    height, taken = 0.09, list[tuple[Floats, Floats]]()
    for point, text, colour in labels:
        half = np.array([0.0088 * len(text) + 0.008, height / 2])
        sides = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])
        places = np.clip(point + sides * (half + np.array([0.028, 0.045])), half + 0.01, 0.99 - half)
        costs = [
            (abs(drawn - place) < half + 0.02).all(axis=1).sum()
            + 50 * sum((abs(place - centre) < half + size).all() for centre, size in taken)
            + 50 * sum((abs(place - other) < half + 0.02).all() for other, _, _ in labels)
            for place in places
        ]
        x, y = place = places[np.argmin(costs)]
        taken.append((place, half))
        outline = [patheffects.withStroke(linewidth=4, foreground=PANEL)]
        axes.text(
            x,
            y,
            text,
            color=colour,
            size=SMALL,
            ha="center",
            va="center",
            zorder=6,
            parse_math=False,
            path_effects=outline,
        )
