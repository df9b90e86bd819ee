"""The statistics, against published figures and against chance."""

import numpy as np
import pytest
from scipy import stats

from analysis.experiments.comparisons import compare, evidence, headline, judge
from analysis.experiments.paired import detectable_effect, holm, paired

MASE_E001 = [-0.7504, -0.35, -1.12, 0.0688, 0.1348]
CLEAR = [1.0, 1.2, 0.8, 1.1, 0.9, 1.3]


def against_zero(*columns):
    table = {"base": [0.0] * len(columns[0])} | {str(i): column for i, column in enumerate(columns)}
    return compare({"x": table}, [(name, "base") for name in table if name != "base"])


def test_mases_differences_give_its_published_figures():
    result = paired(MASE_E001)
    assert (result.t, result.p, result.d) == pytest.approx((-1.683, 0.168, -0.752), abs=5e-4)
    # The mean is -0.40336, its standard error 0.23972, and t at 4 degrees of freedom 2.7764.
    assert (result.low, result.high) == pytest.approx((-1.0689, 0.2622), abs=2e-4)
    assert result.p_signs == pytest.approx(8 / 32)


def test_intervals_cover_the_true_mean_and_effect_nineteen_times_in_twenty():
    results = [paired(sample) for sample in np.random.default_rng(0).normal(1, 2, (150, 6))]
    assert 0.91 <= np.mean([each.low < 1 < each.high for each in results]) <= 0.99
    assert 0.91 <= np.mean([each.d_low < 0.5 < each.d_high for each in results]) <= 0.99


def test_the_detectable_effect_is_found_four_times_in_five():
    for comparisons in (1, 4):
        samples = np.random.default_rng(0).normal(detectable_effect(8, comparisons), 1, (5000, 8))
        found = stats.ttest_1samp(samples, 0, axis=1).pvalue < 0.05 / comparisons
        assert found.mean() == pytest.approx(0.8, abs=0.02)


def test_holm_steps_down_and_counts_tests_that_could_not_be_made():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([None, 0.03, 0.9]) == [None, pytest.approx(0.09), 1]


@pytest.mark.parametrize(
    ("differences", "verdict", "said"),
    [
        (CLEAR, "higher", "gave higher x"),
        ([-each for each in CLEAR], "lower", "gave lower x"),
        ([*MASE_E001, 0.3], "no clear difference", "does not show there is none"),
        (MASE_E001, "too few pairs", "t = -1.683, d = -0.752, p = 0.168"),
        ([*CLEAR[:5], None], "too few pairs", "over 5 pairs"),
        ([0.0] * 6, "identical", "the same x in every pair"),
        ([0.5] * 6, "higher", "the same in each; sign test p = 0.031"),
        ([1e6, 1e6 + 1e-3] * 3, "higher", "p < 0.001"),
        ([2.0], "too few pairs", "+2 over 1 pair."),
        ([None] * 6, "too few pairs", "No pair has a value"),
    ],
)
def test_what_is_said_of_differences(differences, verdict, said):
    [comparison] = against_zero(differences)
    assert judge(comparison, enough_turns=True, finished=True) == verdict
    assert said in f"{headline(comparison, verdict)} {evidence(comparison, verdict, 1)}"


def test_a_clear_difference_gets_no_verdict_from_short_or_unfinished_runs():
    [comparison] = against_zero(CLEAR)
    assert judge(comparison, enough_turns=False, finished=True) == "too few turns"
    assert judge(comparison, enough_turns=True, finished=False) == "unfinished"


def test_a_difference_that_stands_alone_may_fall_among_several():
    weak, none = [1.0, 0.1, 0.8, -0.1, 0.9, 0.6], [1, -1, 1, -1, 1, -1]
    assert judge(against_zero(weak)[0], enough_turns=True, finished=True) == "higher"
    assert judge(against_zero(weak, none)[0], enough_turns=True, finished=True) == "no clear difference"
