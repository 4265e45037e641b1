"""One parameter's posterior in each of many trials."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from analyses.core.arrays import Array, ArrayFunction, Index, interpolate_rows
from analyses.core.density import Density
from analyses.core.distributions import Distribution

POINTS = 65
SCORES = np.linspace(-6, 6, POINTS)


@dataclass(frozen=True, eq=False)
class PosteriorBatch:
    """Distribution functions on grids, trials by points. Between the points, normal scores are taken as linear."""

    x: Array
    cdf: Array
    precision: Array  # each trial's observed information, at its posterior's median

    @classmethod
    def of_one(cls, posterior: Density, log_likelihood: ArrayFunction) -> Self:
        """A batch of one trial, from its posterior and its log likelihood."""
        middle, step = np.array([posterior.median]), np.array([posterior.spread / 2])
        return cls(posterior.x[None], posterior.cdf[None], _curvature(log_likelihood, middle, step))

    @classmethod
    def from_likelihoods(cls, log_likelihood: ArrayFunction, guess: Array, se: Array, prior: Distribution) -> Self:
        """The posteriors under one prior. `log_likelihood` takes and gives trials by points.

        `guess` and `se` are each trial's rough estimate and standard error. A coarse grid finds each posterior, and a
        fine one integrates it.
        """

        def on(middle: Array, width: Array, lower: Array, upper: Array, points: int) -> tuple[Array, Array]:
            u = np.linspace(np.arcsinh((lower - middle) / width), np.arcsinh((upper - middle) / width), points, axis=1)
            x = middle[:, None] + width[:, None] * np.sinh(u)
            heights = log_likelihood(x) + prior.logpdf(x)
            pdf = np.exp(heights - heights.max(axis=1, keepdims=True)) * np.cosh(u)
            slope = np.gradient(pdf, axis=1)
            slope[:, 2:-2] -= np.diff(slope[:, 1:-1], 2) / 6
            # The trapezoid rule, with Euler and Maclaurin's correction
            cdf = np.maximum.accumulate(np.cumsum(pdf, axis=1) - pdf / 2 - slope / 12, axis=1)
            return x, (cdf - cdf[:, :1]) / (cdf[:, -1:] - cdf[:, :1])

        weight = prior.spread**2 / (prior.spread**2 + se**2)
        start, width = prior.median + weight * (guess - prior.median), se * np.sqrt(weight)
        reach = 15 * se + np.abs(guess - start) + np.minimum(6 * prior.spread, 100 * se)
        coarse = cls(*on(start, 2 * width, start - reach, start + reach, 41), se)
        lower, below, middle, above, upper = map(coarse.quantile, special.ndtr([-5.5, -1, 0, 1, 5.5]))
        spread = (above - below) / 2
        fine = on(middle, 2 * np.minimum(spread, width), lower - spread, upper + spread, POINTS)
        return cls(*fine, _curvature(log_likelihood, middle, spread / 2))

    def __getitem__(self, trials: Index) -> Self:
        return type(self)(self.x[trials], self.cdf[trials], self.precision[trials])

    def resampled(self) -> Self:
        """The same posteriors on `POINTS` quantiles each, so that batches can be joined."""
        x = np.column_stack([self.quantile(p) for p in special.ndtr(SCORES)])
        return type(self)(x, np.tile(special.ndtr(SCORES), (len(x), 1)), self.precision)

    @cached_property
    def _scores(self) -> Array:
        return special.ndtri(np.clip(self.cdf, 1e-15, 1 - 1e-15))

    def below(self, value: float | Array) -> Array:
        """Each trial's probability below `value`, which is one number or one for each trial."""
        return np.asarray(special.ndtr(interpolate_rows(value, self.x, self._scores)))

    def between(self, lower: float, upper: float) -> Array:
        """Each trial's probability of a range."""
        return self.below(upper) - self.below(lower)

    def quantile(self, p: float) -> Array:
        return interpolate_rows(special.ndtri(p), self._scores, self.x)

    def interval(self, level: float, shortest: bool) -> tuple[Array, Array]:
        """Each trial's lower and upper limit: of the `shortest` interval, or else of the equal-tailed one."""
        tails = np.linspace(1e-7, 1 - level - 1e-7, 21) if shortest else [(1 - level) / 2]
        lower, upper = (np.array([self.quantile(tail + held) for tail in tails]) for held in (0, level))
        best = (upper - lower).argmin(axis=0), np.arange(len(self.x))
        return lower[best], upper[best]


def _curvature(log_likelihood: ArrayFunction, middle: Array, step: Array) -> Array:
    """Each trial's observed information at `middle`, by second differences."""
    heights = log_likelihood(middle[:, None] + step[:, None] * np.arange(-1, 2))
    return np.asarray(np.maximum(-np.diff(heights, 2)[:, 0], 0) / step**2)
