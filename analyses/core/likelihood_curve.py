"""The likelihood of one effect, with all other parameters integrated out. Any prior on the effect multiplies it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special
from scipy.interpolate import CubicSpline

from analyses.core.arrays import Array, ArrayFunction
from analyses.core.density import NORMAL_SCORES, Density
from analyses.core.distributions import Distribution


@dataclass(frozen=True, eq=False)
class LikelihoodCurve:
    """The log integrated likelihood of an effect, as a cubic spline through its values at rising knots."""

    knots: Array
    values: Array  # the log likelihood at the knots
    between: ArrayFunction | None = None  # the log likelihood between the knots, if not their spline

    @classmethod
    def of(cls, log_likelihood: ArrayFunction, knots: Array) -> Self:
        """The curve of a log likelihood that can be evaluated anywhere, and so needs no spline."""
        return cls(knots, log_likelihood(knots), log_likelihood)

    @cached_property
    def _spline(self) -> CubicSpline:
        return CubicSpline(self.knots, self.values)

    def __call__(self, x: Array) -> Array:
        """The log likelihood. Beyond the knots it is held level, which overstates it."""
        within = np.clip(x, self.knots[0], self.knots[-1])
        return self.between(within) if self.between else np.asarray(self._spline(within), dtype=float)

    @cached_property
    def grid(self) -> Array:
        """The knots, with each gap between them cut into 32 equal steps."""
        return np.asarray(np.interp(np.arange(0, len(self.knots) - 0.99, 1 / 32), range(len(self.knots)), self.knots))

    def grid_for(self, prior: Distribution) -> Array:
        """Points that resolve both the likelihood and the prior."""
        return np.union1d(self.grid, prior.quantile(special.ndtr(NORMAL_SCORES[::8])))

    def posterior(
        self, prior: Distribution, lower: float = -np.inf, upper: float = np.inf, points: int = 3001
    ) -> tuple[Density, float]:
        """The posterior between `lower` and `upper`, and the log integral of prior times likelihood there."""
        ends = np.clip([lower, upper], self.knots[0], self.knots[-1])
        grid = np.unique(np.clip(np.r_[self.grid_for(prior), np.linspace(ends[0], ends[1], 33)], *ends))
        return Density.from_log(lambda x: self(x) + prior.logpdf(x), grid, points)

    def covers(self, prior: Distribution) -> bool:
        """Whether the knots span this prior's posterior: beyond them its log density is over 8 below its peak."""
        grid = self.grid_for(prior)
        heights = self(grid) + prior.logpdf(grid)
        return bool(heights[(grid <= self.knots[0]) | (grid >= self.knots[-1])].max() < heights.max() - 8)

    def at(self, value: float) -> float:
        """The log likelihood at one value."""
        return float(self(np.array([value]))[0])

    def conflict(self, prior: Distribution) -> float:
        """The two-sided prior predictive probability of an estimate as far out as the one observed (Box, 1980).

        It is the prior mean of Phi(z), doubled in its smaller tail, where z is the signed root of the likelihood ratio.
        That is exact for a normal likelihood, and finds no conflict where a one-sided likelihood is level.
        """
        heights = self(self.grid)
        effects = prior.quantile((np.arange(4000) + 0.5) / 4000)
        drop = np.maximum(heights.max() - self(effects), 0)
        tail = float(special.ndtr(np.sign(effects - self.grid[heights.argmax()]) * np.sqrt(2 * drop)).mean())
        return 2 * min(tail, 1 - tail)


def average_curves(curves: Sequence[LikelihoodCurve], weights: Array | None = None) -> LikelihoodCurve:
    """The curve of the weighted mean of several likelihoods (not of their logarithms)."""

    def mixed(x: Array) -> Array:
        heights = np.array([curve(x) for curve in curves])
        top = heights.max(axis=0)
        return np.asarray(top + np.log(np.average(np.exp(heights - top), axis=0, weights=weights)))

    knots = np.unique(np.concatenate([curve.knots for curve in curves]))
    coarse = LikelihoodCurve(knots[np.unique(np.linspace(0, len(knots) - 1, 40).astype(int))], np.empty(0))
    return LikelihoodCurve.of(LikelihoodCurve(coarse.grid[::4], mixed(coarse.grid[::4])), coarse.knots)
