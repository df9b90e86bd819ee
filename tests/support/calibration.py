"""How far the basin scorer's confidence can be trusted."""

import numpy as np

BINS = 5


def calibration_error(claims):
    """The mean gap between confidence and being right, in bins of equal size. A claim is those two."""
    bins = np.array_split(np.array(sorted(claims, key=lambda claim: claim[0]), float), BINS)
    return sum(abs((each[:, 0] - each[:, 1]).sum()) for each in bins) / len(claims)
