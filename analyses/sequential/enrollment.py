"""When further participants will arrive, under a Poisson process whose constant rate has Jeffreys's prior."""

import numpy as np
from scipy import special

from analyses.core.arrays import Array


def waiting_days(arrivals: int, days: float, wanted: Array, probability: float) -> Array:
    """The `probability` quantile of the wait for `wanted` more participants, after `arrivals` came in `days`.

    wait / (wait + days) has the distribution Beta(wanted, arrivals + 1/2).
    """
    share = special.betaincinv(wanted, arrivals + 0.5, probability)
    return np.asarray(days * share / (1 - share))


def arrives_within(arrivals: int, days: float, wanted: int, wait: float) -> float:
    """The probability that `wanted` more participants come within `wait` days, after `arrivals` came in `days`."""
    return float(special.betainc(wanted, arrivals + 0.5, wait / (wait + days))) if wait > 0 else 0.0
