"""How an effect's posterior moves with a normal prior's SD or mean, and where a conclusion tips."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from analyses.arrays import Array
from analyses.curve import Curve
from analyses.distributions import Normal

STEPS = 21


@dataclass(frozen=True, eq=False)
class Sweep:
    values: Array  # the prior's log SD, or its mean
    quantiles: Array  # values by lower limit, median and upper limit
    below_zero: Array
    log_bayes_factors: Array
    tipping_point: float | None  # where the probability of the side in question crosses the threshold
    holds_at_start: bool


def by_sd(curve: Curve, least: float, most: float, side: int, threshold: float, level: float) -> Sweep:
    """Over priors centered on zero."""
    values = np.linspace(np.log(least), np.log(most), STEPS)
    return _sweep(curve, lambda log_sd: Normal(0, float(np.exp(log_sd))), values, side, threshold, level)


def by_mean(curve: Curve, sd: float, lowest: float, highest: float, side: int, threshold: float, level: float) -> Sweep:
    return _sweep(curve, lambda mean: Normal(mean, sd), np.linspace(lowest, highest, STEPS), side, threshold, level)


def _sweep(
    curve: Curve, prior: Callable[[float], Normal], values: Array, side: int, threshold: float, level: float
) -> Sweep:
    """`side` is the sign of the effects whose probability must reach `threshold`."""

    def margin(below: float) -> float:
        return (below if side < 0 else 1 - below) - threshold

    values = values[[curve.covers(prior(value)) for value in values]]
    posteriors = [curve.posterior(prior(value), points=601) for value in values]
    below = np.array([density.below(0) for density, _ in posteriors])
    holds = np.array([margin(each) >= 0 for each in below])
    tipping_point = None
    if (changes := np.flatnonzero(np.diff(holds))).size:
        start, end = map(float, values[changes[0] : changes[0] + 2])
        tipping_point = optimize.brentq(
            lambda value: margin(curve.posterior(prior(value), points=601)[0].below(0)),
            start,
            end,
            xtol=(end - start) / 1e4,
        )
    return Sweep(
        values,
        np.array([density.quantile(np.array([1 - level, 1, 1 + level]) / 2) for density, _ in posteriors]),
        below,
        np.array([log_evidence for _, log_evidence in posteriors]) - curve.at(0),
        tipping_point,
        bool(holds[:1].any()),
    )
