"""Excess risk of many adverse events at once, each shrunk toward what the rest suggest."""

from functools import cache

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Index
from analyses.core.density import Density

EDGES = np.linspace(-9, 9, 361)  # of the log odds ratio
MIDDLES = (EDGES[1:] + EDGES[:-1]) / 2
DF = 4  # heavy tails let one real signal stand out from many null terms


@cache
def _populations() -> tuple[Array, Array]:
    """For each center, N(0, 1), and scale, half-normal(1): the probability of each cell, and its own prior."""
    center, scale = (each.ravel() for each in np.meshgrid(np.linspace(-3, 3, 41), np.arange(0.05, 3, 0.1)))
    t = (EDGES - center[:, None]) / scale[:, None]
    ratio = t / np.sqrt(DF + t**2)
    cdf = 0.5 + ratio * (3 - ratio**2) / 4  # Student's, which has this form at four degrees of freedom
    return np.diff(cdf, axis=1), -(center**2 + scale**2) / 2


def _likelihood(treated: int, control: int, sizes: tuple[int, int]) -> Array:
    """Given the total, which leaves the background risk out: Fisher's noncentral hypergeometric."""
    total = treated + control
    k = np.arange(max(0, total - sizes[1]), min(total, sizes[0]) + 1)
    ways = -sum(special.gammaln(each + 1) for each in (k, sizes[0] - k, total - k, sizes[1] - total + k))
    chances = special.softmax(ways + MIDDLES[:, None] * k, axis=1)[:, treated - k[0]]
    return np.asarray(chances / chances.max())


def shrunken_log_odds_ratios(treated: Index, control: Index, sizes: tuple[int, int]) -> list[Density]:
    """One for each term, from the participants affected and the arms' sizes, treated first."""
    tables, place, repeats = np.unique(
        np.column_stack([treated, control]), axis=0, return_inverse=True, return_counts=True
    )
    likelihoods = np.array([_likelihood(first, second, sizes) for first, second in tables])
    cells, prior = _populations()
    marginal = likelihoods @ cells.T
    weights = special.softmax(prior + repeats @ np.log(marginal))
    masses = likelihoods * ((weights / marginal) @ cells)
    densities = [
        Density(EDGES, np.gradient(cdf, EDGES), cdf)
        for cdf in np.cumsum(np.pad(masses / masses.sum(axis=1, keepdims=True), ((0, 0), (1, 0))), axis=1)
    ]
    return [densities[at] for at in place.ravel()]
