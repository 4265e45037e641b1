"""Where to place the knots of a likelihood curve."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import make_interp_spline

from analyses.core.arrays import Array
from analyses.core.distributions import Distribution, Normal
from analyses.core.errors import EngineError
from analyses.core.likelihood_curve import LikelihoodCurve

FIRST_KNOTS = np.array([-7.5, -5.5, -4, -2.8, -1.8, -0.9, 0, 0.9, 1.8, 2.8, 4, 5.5, 7.5])  # in posterior SDs
NEGLIGIBLE = 22.0  # how far below its peak a log posterior must fall before the knots end
SPLINE_ERROR = 4e-4  # in the log likelihood, where the posterior is highest
MOST_KNOTS = 250
IRREGULAR = "the likelihood of the effect is too irregular to integrate"


def initial_knots(center: float, sd: float) -> Array:
    """Knots about an estimate with this posterior SD, and one at zero."""
    knots = center + sd * FIRST_KNOTS
    return np.union1d(knots[np.abs(knots) > 0.4 * sd], [0.0])


def relative_heights(curve: LikelihoodCurve, priors: Sequence[Distribution], edges: Array) -> Array:
    """The highest log posterior density between each edge and the one before it, under any of `priors`.

    Each prior's posterior is scaled so that its own peak has a log density of 0.
    """
    highest = np.full(len(edges) + 1, -np.inf)
    for prior in priors:
        grid = curve.grid_for(prior)
        heights = curve(grid) + prior.logpdf(grid)
        np.maximum.at(highest, np.searchsorted(edges, grid), heights - heights.max())
    return highest[:-1]


def knots_to_add(curve: LikelihoodCurve, priors: Sequence[Distribution], sd: float, finest: float) -> Array:
    """New knots: further out where a posterior reaches past the ends, and between those where the spline is unsure.

    It is unsure where a cubic and a quintic spline disagree. That alone splits no gap narrower than `finest`.
    """
    knots, at_zero = curve.knots, Normal(0, sd / 4)  # so that the knots reach past zero, for one-sided questions
    heights = relative_heights(curve, [*priors, at_zero], np.r_[knots, np.inf])
    gaps, middles = np.diff(knots), (knots[1:] + knots[:-1]) / 2
    doubt = np.abs(make_interp_spline(knots, curve.values, k=5)(middles) - curve(middles))
    matters = heights[1:-1] > -NEGLIGIBLE
    unsure = matters & (doubt * np.exp(np.maximum(heights[1:-1] / 2, -7)) > SPLINE_ERROR)
    lopsided = gaps > 4 * np.minimum(np.r_[np.inf, gaps[:-1]], np.r_[gaps[1:], np.inf])  # splines swing there
    outward = np.array([1.6, 4.0])
    below = knots[0] - gaps[0] * outward if heights[0] > -NEGLIGIBLE else []
    above = knots[-1] + gaps[-1] * outward if heights[-1] > -NEGLIGIBLE else []
    wanted = np.concatenate([below, middles[(unsure & (gaps > finest)) | lopsided], above])
    if len(knots) + len(wanted) > MOST_KNOTS:
        raise EngineError(IRREGULAR)
    return wanted
