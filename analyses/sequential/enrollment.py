"""When further participants will arrive."""

import numpy as np
from scipy import special

from analyses.core.arrays import Array


def waiting_days(arrivals: int, days: float, wanted: Array, probability: float) -> Array:
    """A quantile of the wait for `wanted` more, at a constant rate with Jeffreys's prior."""
    share = special.betaincinv(wanted, arrivals + 0.5, probability)
    return np.asarray(days * share / (1 - share))


def arrives_within(arrivals: int, days: float, wanted: int, wait: float) -> float:
    return float(special.betainc(wanted, arrivals + 0.5, wait / (wait + days))) if wait > 0 else 0.0
