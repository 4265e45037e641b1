"""Convergence diagnostics of Vehtari and others (2021): rank-normalized split R-hat and bulk effective sample size."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from arviz_stats.base import array_stats
from scipy import special

from analyses.core.arrays import Array


@dataclass(frozen=True)
class Diagnostics:
    """The R-hat, bulk effective sample size and Monte Carlo standard error of one quantity."""

    rhat: float
    ess: float
    mcse: float  # of the mean
    imputed: bool = False  # the draws pool several imputations


@lru_cache(maxsize=4)
def _normal_scores(count: int) -> Array:
    """The normal score of each whole and half rank among `count` values (Blom, 1958)."""
    return special.ndtri((np.arange(1, count + 0.5, 0.5) - 3 / 8) / (count + 1 / 4))


def _halves(draws: Array) -> Array:
    half = draws.shape[1] // 2
    return np.vstack([draws[:, :half], draws[:, -half:]])


def _ranked(draws: Array) -> Array:
    """Normal scores of the ranks. Repeated draws share their mean rank."""
    _, place, ties = np.unique(draws, return_inverse=True, return_counts=True)
    return _normal_scores(draws.size)[2 * np.cumsum(ties) - ties - 1][place].reshape(draws.shape)


def effective_size(draws: Array) -> float:
    """The effective sample size for the mean of `draws`, which are chains by iterations."""
    standard = (draws - draws.mean()) / (draws.std() or 1)
    return float(array_stats.ess(_halves(standard), method="identity"))


def diagnose(draws: Array) -> Diagnostics:
    """The diagnostics of `draws`, chains by iterations. R-hat is the larger of those for the bulk and the tails."""
    halves = _halves(draws)
    if (halves.min(axis=1) == halves.max(axis=1)).any():  # a chain that never moved
        return Diagnostics(np.inf, 0.0, np.inf)
    bulk, tails = _ranked(halves), _ranked(np.abs(halves - np.median(halves)))
    rhat = max(float(array_stats.rhat(scores, method="identity")) for scores in (bulk, tails))
    mcse = float(draws.std(ddof=1) / np.sqrt(effective_size(draws)))
    return Diagnostics(rhat, float(array_stats.ess(bulk, method="identity")), mcse)


def autocorrelation(draws: Array, lags: int) -> Array:
    """The autocorrelation of `draws`, chains by iterations, at lags 0 to `lags`, averaged over the chains."""
    centered = draws - draws.mean(axis=1, keepdims=True)
    products = np.array([np.vdot(centered[:, lag:], centered[:, : draws.shape[1] - lag]) for lag in range(lags + 1)])
    return np.asarray(products / products[0])
