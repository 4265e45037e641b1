"""Distributions from beliefs. Each function gives None where no distribution of the family meets the belief."""

from collections.abc import Callable

import numpy as np
from scipy import optimize, special

from analyses.core.distributions import Beta, Distribution

Quantile = tuple[float, float]  # a probability, and the value that has it below


def location_and_scale(standard: Distribution, first: Quantile, second: Quantile) -> tuple[float, float] | None:
    """The location and scale that give a symmetric `standard` distribution these two quantiles."""
    z = standard.quantile(np.array([first[0], second[0]]))
    scale = float((second[1] - first[1]) / (z[1] - z[0])) if z[1] != z[0] else 0
    location = float(first[1] - scale * z[0])
    return (location if abs(location) > 1e-9 * scale else 0.0, scale) if scale > 0 else None


def _first_root(gap: Callable[[float], float], lower: float, upper: float) -> float | None:
    grid = np.linspace(lower, upper, 60)
    gaps = np.array([gap(x) for x in grid])
    crossings = np.flatnonzero(gaps[:-1] * gaps[1:] <= 0)
    return optimize.brentq(gap, grid[crossings[0]], grid[crossings[0] + 1], xtol=1e-12) if crossings.size else None


def beta_with_size(size: float, quantile: Quantile) -> Beta | None:
    """The beta distribution with this quantile and this prior sample size, alpha + beta."""

    def shaped(log_odds: float) -> Beta:
        return Beta(size * float(special.expit(log_odds)), size * float(special.expit(-log_odds)))

    found = _first_root(lambda x: shaped(x).below(quantile[1]) - quantile[0], -25, 25)
    return None if found is None else shaped(found)


def beta_with_mode(mode: float, quantile: Quantile) -> Beta | None:
    """The beta distribution with this mode and this quantile; the least concentrated, if there are several."""

    def shaped(log_size: float) -> Beta:
        return Beta(1 + mode * float(np.exp(log_size)), 1 + (1 - mode) * float(np.exp(log_size)))

    found = _first_root(lambda x: shaped(x).below(quantile[1]) - quantile[0], -8, 18)
    return None if found is None else shaped(found)


def beta_through(first: Quantile, second: Quantile) -> Beta | None:
    """The beta distribution with these two quantiles."""

    def gap(log_size: float) -> float:
        shaped = beta_with_size(float(np.exp(log_size)), first)
        return np.nan if shaped is None else shaped.below(second[1]) - second[0]

    ends = gap(-3), gap(18)
    return beta_with_size(float(np.exp(optimize.brentq(gap, -3, 18))), first) if ends[0] * ends[1] < 0 else None
