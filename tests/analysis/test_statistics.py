import numpy as np
import pytest
from scipy.linalg import toeplitz

from analysis import order
from analysis.persistence import persistence
from analysis.series import unit
from tests.analysis.conftest import walk


@pytest.mark.parametrize("turns", [30, 350])
def test_each_effect_is_found_where_it_was_planted_and_not_elsewhere(turns):
    speakers, noise = np.arange(turns) % 3, walk(turns)
    voices = unit(noise + walk(3, seed=1)[speakers])
    moving = unit(noise + walk(2, seed=2)[np.arange(turns) * 2 // turns])
    assert order.uptake(walk(turns, 0.6), speakers).p == 0.001
    assert order.voice(voices, speakers).p == 0.001
    assert order.drift(moving).p == 0.001
    assert abs(order.uptake(voices, speakers).z) < 3
    assert order.drift(voices).z < 3
    assert order.voice(moving, speakers).z < 3


def test_shuffled_talk_raises_few_false_alarms():
    rng, p = np.random.default_rng(0), []
    for seed in range(300):
        vectors, speakers = rng.permutation(walk(21, 0.7, seed)), rng.integers(0, 4, 21)
        p.append(
            [order.uptake(vectors, speakers).p, order.drift(vectors).p, order.voice(vectors, speakers).p]
        )
    rates = (np.array(p) <= 0.05).mean(axis=0)
    assert ((rates > 0.01) & (rates <= 0.08)).all()


def test_talking_in_bursts_is_not_taken_for_a_voice():
    rng = np.random.default_rng(0)
    bursts = (np.repeat(rng.integers(0, 4, 20), rng.integers(1, 4, 20)) for _ in range(150))
    effects = [order.voice(walk(len(speakers), 0.6, seed), speakers) for seed, speakers in enumerate(bursts)]
    assert np.mean([effect.p <= 0.05 for effect in effects]) <= 0.12


def test_a_seed_repeats_the_null():
    vectors, speakers = walk(20, 0.3), np.arange(20) % 3
    assert (
        order.uptake(vectors, speakers)
        == order.uptake(vectors, speakers)
        != order.uptake(vectors, speakers, 1)
    )


def test_tests_abstain_where_shuffling_can_show_nothing():
    assert order.uptake(walk(12), np.arange(12)) is None
    assert order.uptake(walk(12), np.zeros(12, int)) is None
    assert order.voice(walk(12), np.arange(12)) is None
    assert order.drift(np.tile(walk(1), (12, 1))) is None


def covariance(hurst, length):
    lags = np.arange(length)
    return toeplitz((lags + 1) ** (2 * hurst) - 2 * lags ** (2 * hurst) + abs(lags - 1) ** (2 * hurst)) / 2


def noise(hurst, length, seed=0):
    return np.linalg.cholesky(covariance(hurst, length)) @ np.random.default_rng(seed).standard_normal(length)


def test_persistence_equals_the_likelihood_worked_out_with_whole_matrices():
    series, ones, grid, logs = noise(0.7, 120), np.ones(120), np.arange(0.005, 1, 0.01), []
    for hurst in grid:
        inverse = np.linalg.inv(covariance(hurst, 120))
        residual = series @ inverse @ series - (ones @ inverse @ series) ** 2 / inverse.sum()
        logs.append((np.linalg.slogdet(inverse)[1] - np.log(inverse.sum()) - 119 * np.log(residual)) / 2)
    expected = np.average(grid, weights=np.exp(logs - np.max(logs)))
    assert persistence(5 + 0.1 * series).hurst == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("hurst", "verdict"), [(0.3, "alternating"), (0.8, "persistent")])
def test_a_long_series_gets_a_narrow_interval_that_holds_the_truth(hurst, verdict):
    found = persistence(noise(hurst, 1500))
    assert hurst - 0.07 < found.low < hurst < found.high < hurst + 0.07
    assert found.verdict == verdict


def test_persistence_waits_for_enough_turns():
    assert persistence(noise(0.8, 98)) is None
    assert persistence(noise(0.8, 99)).verdict is None
    assert persistence(np.full(300, 0.5)) is None
