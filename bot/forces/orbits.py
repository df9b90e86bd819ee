"""Draws a simulation: the orbits, and each body's subject and mood over time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bot.forces.engine import Decision, ForceModel
from personas import Cast

PAPER, INK, FAINT = "#14162b", "#e8e8f0", "#3a3d5c"


def draw_orbits(forces: ForceModel, cast: Cast, decisions: Sequence[Decision]) -> Figure:
    figure = Figure(figsize=(12, 6.2), facecolor=PAPER, layout="constrained")
    panels = figure.subplot_mosaic("OS;OM", width_ratios=[1, 1.1])
    orbits, subjects, moods = (_styled(panels[key]) for key in "OSM")
    positions = np.array([decision.bodies.position for decision in decisions])
    tones = np.array([decision.bodies.tone for decision in decisions])
    turns = np.arange(1, len(decisions) + 1)

    on_line = positions.shape[2] == 1
    if on_line:
        heights = np.array([decision.bodies.velocity[:, 0] for decision in decisions])
        home_heights = np.zeros(len(cast))
    else:
        across = forces.space.across
        heights, home_heights = positions[:, :, 1:] @ across, forces.space.homes[:, 1:] @ across

    for row, persona in enumerate(cast):
        colour, topic = persona.colour, positions[:, row, 0]
        home = forces.space.homes[row, 0], home_heights[row]
        spoke = np.array([decision.speaker == persona.name for decision in decisions])
        orbits.plot([home[0], *topic], [home[1], *heights[:, row]], color=colour, linewidth=1, alpha=0.7)
        orbits.scatter(*home, s=90, facecolors="none", edgecolors=colour)
        orbits.scatter(topic[-1], heights[-1, row], s=70 * persona.mass**0.5, color=colour, zorder=3)
        label = persona.name.replace("$", r"\$")
        top = heights[:, row].argmax()
        place: dict[str, Any] = {"xytext": (0, 7), "textcoords": "offset points", "ha": "center"}
        orbits.annotate(label, (topic[top], heights[top, row]), color=colour, weight="bold", **place)
        for axes, values in ((subjects, topic), (moods, tones[:, row])):
            axes.plot(turns, values, color=colour, linewidth=1.2)
            axes.scatter(turns[spoke], values[spoke], s=14, color=colour, zorder=3)

    settings = forces.settings
    orbits.margins(0.1)
    orbits.set_xlabel(
        f"← {settings.subjects[0]}      topic interest      {settings.subjects[-1]} →", parse_math=False
    )
    orbits.set_ylabel("velocity" if on_line else "another direction in meaning")
    orbits.set_title(
        f"Orbits over {len(decisions)} turns at G = {settings.G:g} (rings are homes)", color=INK, loc="left"
    )
    subjects.set_title("Subject (dots are turns taken)", color=INK, loc="left")
    moods.set_title("Mood", color=INK, loc="left")
    moods.set_xlabel("turn")
    if np.abs(positions[:, :, 0]).max() < 1.3:
        _label_bands(subjects, settings.subjects)
    _label_bands(moods, settings.moods)
    return figure


def _styled(axes: Axes) -> Axes:
    axes.set_facecolor(PAPER)
    axes.tick_params(colors=INK, labelsize=8, length=0)
    axes.xaxis.label.set_color(INK)
    axes.yaxis.label.set_color(INK)
    for spine in axes.spines.values():
        spine.set_color(FAINT)
    return axes


def _label_bands(axes: Axes, labels: Sequence[str]) -> None:
    edges = np.linspace(-1, 1, len(labels) + 1)
    axes.set_yticks((edges[:-1] + edges[1:]) / 2, labels, parse_math=False)
    for edge in edges:
        axes.axhline(edge, color=FAINT, linewidth=0.5, zorder=0)
