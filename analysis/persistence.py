"""Whether long steps follow long steps: the Hurst exponent of fractional Gaussian noise, by exact likelihood.

The likelihood is the restricted one, free of mean and variance, and the prior is flat on 0 to 1.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.interpolate import CubicSpline

from analysis.series import Floats

MIN_STEPS = 99  # A hundred turns. With fewer, the interval covers nearly half the scale.
VERDICT_STEPS = 199
BLOCK_STEPS = 500  # The recursion is quadratic, so longer series are taken as independent blocks.

_EDGES = np.linspace(0, 1, 1001)
_FINE = (_EDGES[:-1] + _EDGES[1:]) / 2
# The log-likelihood is smooth, so it is worked out at these exponents and a spline gives the rest.
_GRID = 0.5 + 0.4995 * np.polynomial.chebyshev.chebpts2(49)


@dataclass(frozen=True)
class Persistence:
    hurst: float  # 0.5: no memory.
    low: float  # The central 95% interval.
    high: float
    verdict: Literal["persistent", "alternating", "no evidence of either"] | None


def persistence(series: Floats) -> Persistence | None:
    if len(series) < MIN_STEPS:
        return None
    count = -(-len(series) // BLOCK_STEPS)
    rows = series[: len(series) // count * count].reshape(count, -1).astype(float)
    rows = rows[rows.std(axis=1) > 1e-6]
    if not len(rows):
        return None
    log = CubicSpline(_GRID, _log_likelihood(rows))(_FINE)
    weights = np.exp(log - log.max())
    weights /= weights.sum()
    low, high = _EDGES[1:][np.searchsorted(weights.cumsum(), [0.025, 0.975])].tolist()
    hurst = float(weights @ _FINE)
    if len(series) < VERDICT_STEPS:
        return Persistence(hurst, low, high, None)
    if low <= 0.5 <= high:
        return Persistence(hurst, low, high, "no evidence of either")
    return Persistence(hurst, low, high, "persistent" if low > 0.5 else "alternating")


def _log_likelihood(rows: Floats) -> Floats:
    """For each exponent of the grid. The Durbin-Levinson recursion whitens the rows and a constant."""
    length = rows.shape[1]
    lags, power = np.arange(length), 2 * _GRID[:, None]
    covariance = ((lags + 1) ** power - 2 * lags**power + abs(lags - 1) ** power) / 2
    columns = np.column_stack([np.ones(length), (rows - rows.mean(axis=1, keepdims=True)).T])
    predictor = np.zeros((len(_GRID), length))  # The weights of the values so far, oldest first.
    variances = np.ones((length, len(_GRID)))
    errors = np.empty((length, len(_GRID), columns.shape[1]))
    errors[0] = columns[0]
    for t in range(1, length):
        known = predictor[:, : t - 1]
        partial = (covariance[:, t] - np.einsum("ij,ij->i", known, covariance[:, 1:t])) / variances[t - 1]
        predictor[:, 1:t] = known - partial[:, None] * known[:, ::-1]
        predictor[:, 0] = partial
        variances[t] = variances[t - 1] * (1 - partial**2)
        errors[t] = columns[t] - predictor[:, :t] @ columns[:t]
    errors /= np.sqrt(variances)[:, :, None]
    ones, values = errors[:, :, :1], errors[:, :, 1:]
    precision = (ones**2).sum(axis=0)
    residual = (values**2).sum(axis=0) - (ones * values).sum(axis=0) ** 2 / precision
    each = np.log(variances).sum(axis=0)[:, None] + np.log(precision) + (length - 1) * np.log(residual)
    total: Floats = -each.sum(axis=1) / 2
    return total
