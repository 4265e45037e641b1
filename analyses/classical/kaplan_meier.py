"""The Kaplan-Meier estimate of survival, and its median."""

import numpy as np

from analyses.core.arrays import Array


def kaplan_meier(times: Array, events: Array, weights: Array | None = None) -> tuple[Array, Array]:
    """The product-limit estimate (Kaplan and Meier, 1958): zero and each distinct time, and survival just after each.

    S(t) is the product, over times up to t, of 1 - events / number at risk. `events` is 1 for an event and 0 for a
    censoring, and `weights` counts the participants of each row.
    """
    distinct, place = np.unique(times, return_inverse=True)
    weights = np.ones(len(times)) if weights is None else weights
    at_risk = np.cumsum(np.bincount(place, weights)[::-1])[::-1]
    return np.r_[0.0, distinct], np.r_[1.0, np.cumprod(1 - np.bincount(place, events * weights) / at_risk)]


def survival_at(when: Array | float, times: Array, events: Array, weights: Array | None = None) -> Array:
    """The Kaplan-Meier estimate just after each time in `when`."""
    steps, survival = kaplan_meier(times, events, weights)
    return np.asarray(survival[np.searchsorted(steps, when, "right") - 1])


def median_time(times: Array, events: Array) -> float | None:
    """The median survival time by the rule of SAS's PROC LIFETEST. None if survival never falls below one half.

    It is the time at which survival falls below one half, or the middle of a stretch at exactly one half.
    """
    steps, survival = kaplan_meier(times, events)
    reached, passed = steps[survival < 0.5 + 1e-9], steps[survival < 0.5 - 1e-9]
    return float(reached[0] + passed[0]) / 2 if passed.size else None
