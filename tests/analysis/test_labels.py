"""What a reader is told of the basins."""

import re
from dataclasses import replace

import numpy as np
import pytest

from analysis.basins.names import BASIN_COLOURS, CONFLICT, INQUIRY, MEANINGS, ORDINARY, TRANSITIONAL
from analysis.basins.timeline import timeline
from analysis.digest.report import _basins
from analysis.digest.sentences import pattern
from analysis.digest.story import tell
from analysis.turns import Turn
from tests.analysis.conftest import walk, windows
from tests.support.calibration import calibration_error


@pytest.fixture(scope="module")
def story_of():
    story = tell([Turn("A", "What do you think of it?")] * 12, walk(12), None)
    return lambda labels: replace(
        story, analysis=replace(story.analysis, basins=timeline(windows(*labels), "words"))
    )


def named(text):
    return list(dict.fromkeys(re.findall("|".join(MEANINGS), text)))


def test_the_summary_the_list_and_the_totals_give_basins_in_one_order(story_of):
    rng, several = np.random.default_rng(0), 0
    for _ in range(200):
        runs = rng.choice([CONFLICT, INQUIRY, ORDINARY, TRANSITIONAL], 4).repeat(rng.integers(1, 4, 4))
        story = story_of([(basin, 0.8) for basin in runs.tolist()])
        episodes, totals, *_ = _basins(story.analysis.basins, story)
        told = named(pattern(story))
        assert told == [basin for basin in named(episodes) if basin in told]
        assert named(totals) == named(episodes)
        several += len(told) > 1
    assert several > 20


def test_the_longest_basin_is_told_when_it_lies_between_two_others(story_of):
    story = story_of([(ORDINARY, 0.8)] + [(CONFLICT, 0.8)] * 9 + [(INQUIRY, 0.8)])
    assert named(pattern(story)) == [ORDINARY, CONFLICT, INQUIRY]


def test_the_report_gives_an_episodes_mean_confidence(story_of):
    story = story_of([(INQUIRY, 0.95), (INQUIRY, 0.45), (INQUIRY, 0.4)])
    assert "Confidence 60%." in next(_basins(story.analysis.basins, story))


def test_every_label_has_a_colour_of_its_own():
    assert len({BASIN_COLOURS[name] for name in MEANINGS}) == len(MEANINGS)


def test_calibration_error_is_the_gap_between_confidence_and_being_right():
    assert calibration_error([(0.75, right) for right in (1, 1, 1, 0) * 5]) == 0
    assert calibration_error([(0.9, right) for right in (1, 0) * 10]) == pytest.approx(0.4)
