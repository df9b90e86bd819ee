import json
from pathlib import Path

import numpy as np
import pytest

from analysis import geometry
from analysis.dialogue import analyze
from analysis.series import lagged_cosines, shifts, unit
from analysis.turns import Turn
from tests.analysis.conftest import walk

REFERENCE = json.loads((Path(__file__).parent / "data/mase_reference.json").read_text())


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: f"{case['n_turns']} turns")
def test_the_classic_figures_match_mase(case):
    vectors = walk(case["n_turns"], case["rho"], case["seed"], case["dim"])
    assert vectors[-1, -1] == pytest.approx(case["input_check"]["last"], abs=1e-12)
    turns = [Turn(f"speaker {t % case['n_speakers']}", "the words") for t in range(len(vectors))]
    metrics = analyze(turns, vectors).to_json()["metrics"]
    assert {name: metrics[name] for name in case["expected"]} == pytest.approx(case["expected"], abs=1e-7)


def test_a_text_said_twice_does_not_blow_up_curvature():
    vectors = walk(20)
    vectors[8] = unit(vectors[7] + 1e-8)
    assert geometry.curvatures(vectors).max() < 1


def test_curvature_is_the_same_across_the_borders_of_blocks():
    vectors = walk(1100, 0.5)
    one_by_one = [geometry.curvatures(vectors[t : t + 3])[0] for t in range(1098)]
    assert geometry.curvatures(vectors) == pytest.approx(one_by_one)


@pytest.mark.parametrize("turns", [40, 900])
def test_entropy_shift_is_one_bit_for_new_ground_and_none_for_the_same(turns):
    places = walk(8)
    assert geometry.entropy_shift(places[np.arange(turns) * 8 // turns]) == pytest.approx(1)
    assert geometry.entropy_shift(places[np.arange(turns) % 2]) == pytest.approx(0)
    rounding = np.random.default_rng(0).normal(0, 1e-8, (turns, places.shape[1]))
    assert geometry.entropy_shift(places[np.arange(turns) % 2] + rounding) == pytest.approx(0)


@pytest.mark.parametrize(
    ("velocity", "pattern"),
    [
        ([0.2, 0.8] * 5, "breathing"),
        ([0.2] * 5 + [0.8] * 5, "locked"),
        ([0.0, 0.0, 1.0, 1.0] * 3 + [0.0], "fragmented"),
        ([0.4, 0.4, 0.5, 0.5] * 3 + [0.4], "transitional"),
        ([0.5] * 10, None),
        ([0.2, 0.8] * 2, None),
    ],
)
def test_coherence_pattern(velocity, pattern):
    assert geometry.coherence_pattern(np.array(velocity)) == pattern


def test_the_band_of_cosines_and_its_shifts_equal_the_whole_table():
    vectors = walk(150, 0.6)
    gram, band = vectors @ vectors.T, lagged_cosines(vectors, 20)
    assert band[70] == pytest.approx(gram[70, 69:49:-1])
    assert np.isnan(band[3, 3:]).all()
    first, second = gram[60:64, 60:64], gram[64:68, 64:68]
    within = (first.sum() + second.sum() - 8) / 24
    assert shifts(band, 4)[60] == pytest.approx(within - gram[60:64, 64:68].mean())
