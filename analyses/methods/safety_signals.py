"""Excess risk of many adverse events at once, each shrunk toward what the rest suggest."""

from functools import cache

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Index
from analyses.core.density import Density

EDGES = np.linspace(-9, 9, 361)  # of the log odds ratio
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2
CENTER_SD = SPREAD_SCALE = 1  # of the normal prior on the t's center, and the half-normal one on its scale
DF = 4  # heavy tails let one real signal stand out from many null terms


@cache
def _hyperprior_grid() -> tuple[Array, Array]:
    """The probability of each cell under each center and scale of the t, and the log prior of each such pair."""
    center, scale = (each.ravel() for each in np.meshgrid(np.linspace(-3, 3, 41), np.arange(0.05, 3, 0.1)))
    t = (EDGES - center[:, None]) / scale[:, None]
    ratio = t / np.sqrt(DF + t**2)
    cdf = 0.5 + ratio * (3 - ratio**2) / 4  # Student's, which has this form at four degrees of freedom
    return np.diff(cdf, axis=1), -((center / CENTER_SD) ** 2 + (scale / SPREAD_SCALE) ** 2) / 2


def _likelihood(treated: int, control: int, sizes: tuple[int, int]) -> Array:
    """The likelihood of the log odds ratio given the total of events: Fisher's noncentral hypergeometric."""
    total = treated + control
    k = np.arange(max(0, total - sizes[1]), min(total, sizes[0]) + 1)
    ways = -sum(special.gammaln(each + 1) for each in (k, sizes[0] - k, total - k, sizes[1] - total + k))
    chances = special.softmax(ways + MIDDLES[:, None] * k, axis=1)[:, treated - k[0]]
    return np.asarray(chances / chances.max())


def shrunken_log_odds_ratios(treated: Index, control: Index, sizes: tuple[int, int]) -> list[Density]:
    """The posterior of each term's log odds ratio, where all follow one t distribution of unknown center and scale.

    `treated` and `control` count the participants affected by each term. `sizes` are the arms', treated first.
    """
    counts = np.column_stack([treated, control])
    tables, place, repeats = np.unique(counts, axis=0, return_inverse=True, return_counts=True)
    likelihoods = np.array([_likelihood(first, second, sizes) for first, second in tables])
    cells, prior = _hyperprior_grid()
    marginal = likelihoods @ cells.T
    weights = special.softmax(prior + repeats @ np.log(marginal))
    masses = likelihoods * ((weights / marginal) @ cells)
    cdfs = np.cumsum(np.pad(masses / masses.sum(axis=1, keepdims=True), ((0, 0), (1, 0))), axis=1)
    densities = [Density(EDGES, np.gradient(cdf, EDGES), cdf) for cdf in cdfs]
    return [densities[at] for at in place.ravel()]
