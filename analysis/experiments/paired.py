"""What a set of paired differences shows. All tests are two-sided."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats

LEVEL = 0.05
POWER = 0.8
# With five pairs, even five differences of one sign come about by chance once in sixteen times. A smaller p
# would rest on their being normal, which so few cannot show.
LEAST_PAIRS = 6
ROUNDING = 1e-9


@dataclass(frozen=True)
class Paired:
    """What cannot be had is None: most of it with one pair, and t and d if all differences are equal."""

    n: int
    mean: float | None = None
    sd: float | None = None
    low: float | None = None  # The 95% interval of the mean.
    high: float | None = None
    t: float | None = None
    p: float | None = None
    d: float | None = None  # Cohen's d for paired data: mean / sd.
    d_low: float | None = None
    d_high: float | None = None
    p_signs: float | None = None  # From flipping signs, which assumes no normality.


def paired(differences: Sequence[float]) -> Paired:
    values, n = np.asarray(differences, dtype=float), len(differences)
    if n < 2:
        return Paired(n, float(values[0]) if n else None)
    mean, sd, p_signs = float(values.mean()), float(values.std(ddof=1)), _sign_flips(values)
    if sd < ROUNDING:
        return Paired(n, mean, 0.0, p=p_signs, p_signs=p_signs)
    test = stats.ttest_1samp(values, 0)
    low, high = map(float, test.confidence_interval(1 - LEVEL))
    t = float(test.statistic)
    d_low, d_high = (_effect_bound(t, n, share) for share in (1 - LEVEL / 2, LEVEL / 2))
    return Paired(n, mean, sd, low, high, t, float(test.pvalue), mean / sd, d_low, d_high, p_signs)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment. A test that could not be made still counts as one of the family."""
    adjusted: list[float | None] = [None] * len(p_values)
    worst = 0.0
    for rank, (p, place) in enumerate(sorted((p, i) for i, p in enumerate(p_values) if p is not None)):
        adjusted[place] = worst = max(worst, min(p * (len(p_values) - rank), 1.0))
    return adjusted


def detectable_effect(n: int, comparisons: int = 1) -> float | None:
    """The least d that `n` pairs find four times in five, as the smallest p of a family."""
    if n < 2:
        return None
    critical = stats.t.ppf(1 - LEVEL / comparisons / 2, n - 1)
    return _effect_bound(critical, n, 1 - POWER)


def _sign_flips(values: np.ndarray) -> float:
    """Exact up to 13 pairs, and from seeded draws beyond."""
    if np.abs(values).max() < ROUNDING:
        return 1.0
    test = stats.permutation_test(
        (values,), np.mean, permutation_type="samples", n_resamples=9999, random_state=0
    )
    return float(test.pvalue)


def _effect_bound(t: float, n: int, share: float) -> float | None:
    """The true d at which this share of experiments would give a smaller t, by the noncentral t."""
    reach = 4 + 3 * abs(t)
    try:
        centre = optimize.brentq(lambda at: _share_below(t, n - 1, at) - share, t - reach, t + reach)
    except (ValueError, RuntimeError):
        return None
    return float(centre) / math.sqrt(n)


def _share_below(t: float, freedom: int, centre: float) -> float:
    share = float(stats.nct.cdf(t, freedom, centre))
    return float(centre < t) if math.isnan(share) else share  # SciPy gives up far out in the tails.
