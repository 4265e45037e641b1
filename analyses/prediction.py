"""The predictive probability that a trial ends in success, and the forecast of its enrollment."""

import numpy as np
from scipy import special

from analyses.arrays import Array
from analyses.density import Density


def cells(density: Density) -> tuple[Array, Array, Array]:
    """The middle, width and probability of each step of a density's grid."""
    return (density.x[1:] + density.x[:-1]) / 2, np.diff(density.x), np.diff(density.cdf)


def share_within(values: Array, widths: Array, region: tuple[float, float]) -> Array:
    """How much of each cell lies in the region."""
    below = [np.clip(0.5 + (edge - values) / np.maximum(widths, 1e-300), 0, 1) for edge in region]
    return np.asarray(below[1] - below[0])


def _binomial(size: int, risks: Array) -> Array:
    events = np.arange(size + 1.0)[:, None]
    ways = -np.log(size + 1) - special.betaln(events + 1, size - events + 1)
    return np.asarray(np.exp(ways + special.xlogy(events, risks) + special.xlog1py(size - events, -risks)))


def by_counts(
    belief: Array, judged: Array, wanted: Array, risks: tuple[Array, Array], sizes: tuple[int, int], criterion: float
) -> float:
    """Sum over every pair of future event counts.

    The first three are on the grid of `risks`: the posterior that predicts, the posterior that the final analysis
    updates, and the share of each cell that counts as a success.
    """
    control, treated = (_binomial(size, each) for size, each in zip(sizes, risks, strict=True))
    chance, total, inside = (control @ each @ treated.T for each in (belief, judged, judged * wanted))
    return float(chance[inside > criterion * total].sum() / chance.sum())


def by_information(
    belief: Density, judged: Density, future_precision: float, region: tuple[float, float], criterion: float
) -> float:
    """The data still to come add a normal likelihood of this precision to the exact one of the data so far."""
    x, widths, mass = cells(judged)
    wanted = share_within(x, widths, region)
    if future_precision * judged.spread**2 < 1e-8:
        return float(mass @ wanted > criterion)
    sd, scores = future_precision**-0.5, np.linspace(-4.5, 4.5, 181)
    estimates = belief.quantile(special.ndtr(scores)) + sd * scores
    final = special.softmax(np.log(mass + 1e-300) - ((estimates[:, None] - x) / sd) ** 2 / 2, axis=1) @ wanted
    excess = special.ndtri(np.clip(final, 1e-15, 1 - 1e-15)) - special.ndtri(criterion)
    at = np.flatnonzero(np.diff(excess > 0))
    crossings = estimates[at] - excess[at] * np.diff(estimates)[at] / np.diff(excess)[at]
    truth, _, weights = cells(belief)
    below = special.ndtr((crossings[:, None] - truth) / sd) @ weights / weights.sum()
    return float(np.diff(np.r_[0, below, 1])[int(excess[0] <= 0) :: 2].sum())


def waiting_days(arrivals: int, days: float, wanted: Array, probability: float) -> Array:
    """A quantile of the wait for `wanted` more, at a constant rate with Jeffreys's prior."""
    share = special.betaincinv(wanted, arrivals + 0.5, probability)
    return np.asarray(days * share / (1 - share))


def arrives_within(arrivals: int, days: float, wanted: int, wait: float) -> float:
    return float(special.betainc(wanted, arrivals + 0.5, wait / (wait + days))) if wait > 0 else 0.0
