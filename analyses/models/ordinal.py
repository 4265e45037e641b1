"""Proportional odds. `y` holds each row's place among the levels, from 0."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analyses.core.arrays import Array, Index, centered_steps, logistic, softplus
from analyses.core.distributions import SharedExponential
from analyses.engine.model import Parameter
from analyses.models.regression import Regression
from analyses.models.row_model import STRETCHED_COVARIATE_SD, STRETCHED_INTERCEPT_SD

TYPICAL_GAP = 2.0  # on the logit scale; the data settle the real size


@dataclass(frozen=True, eq=False)
class ProportionalOdds(Regression):
    """The proportional odds model (McCullagh, 1980): logit P(y > k) = eta - cutpoint k.

    The extra parameters are the gaps between the cutpoints. As written, the cutpoints sum to zero.
    """

    covariate_sd = STRETCHED_COVARIATE_SD
    intercept_sd = STRETCHED_INTERCEPT_SD

    levels: int

    @cached_property
    def extra_parameters(self) -> tuple[Parameter, ...]:
        prior, start = SharedExponential(TYPICAL_GAP), min(0.75, 4 / self.levels)
        return tuple(Parameter("gap", prior, start, 0.3, place=at, may_vanish=True) for at in range(1, self.levels - 1))

    @cached_property
    def _from_gaps(self) -> Array:
        """The matrix from gaps to cutpoints, centered where the data are so that a vague outer gap moves no other."""
        below = np.cumsum(self.design.weights @ self._membership)[:-1] / self.design.size
        weights, steps = below * (1 - below) + 1e-6, centered_steps(self.levels - 2)
        return np.asarray(steps - np.average(steps, axis=1, weights=weights, keepdims=True))

    @cached_property
    def as_written(self) -> Array:
        matrix = super().as_written
        matrix[0, self.width : self.width + len(self.extra_parameters)] = -self._from_gaps.mean(axis=1)
        return matrix

    @cached_property
    def _level(self) -> Index:
        return self.y.astype(int)

    @cached_property
    def _membership(self) -> Array:
        return np.eye(self.levels)[self._level]

    def _edges(self, gaps: Array) -> Array:
        return np.pad(gaps @ self._from_gaps, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))

    def row_log_likelihood(self, eta: Array, extras: Array) -> Array:
        edges, inner = self._edges(extras), np.pad(np.log(-np.expm1(-extras)), ((0, 0), (1, 1)))
        level = self._level
        return np.asarray(inner[:, level] - softplus(eta - edges[:, level + 1]) - softplus(edges[:, level] - eta))

    def scores(self, eta: Array, extras: Array, weights: Array) -> tuple[Array, Array]:
        edges, member = self._edges(extras), self._membership
        upper, lower = logistic(eta - edges[:, self._level + 1]), logistic(edges[:, self._level] - eta)
        by_cutpoint = (upper * weights) @ member[:, :-1] - (lower * weights) @ member[:, 1:]
        return lower - upper, by_cutpoint @ self._from_gaps.T + weights @ member[:, 1:-1] / np.expm1(extras)

    def _above(self, eta: Array, extras: Array) -> list[Array]:
        """For each cutpoint, the probability of a level above it."""
        return [logistic(eta - cutpoint[:, None]) for cutpoint in (extras @ self._from_gaps).T]

    def mean_outcome(self, eta: Array, extras: Array) -> Array:
        """The mean level, counted from 1."""
        return np.asarray(1 + np.sum(self._above(eta, extras), axis=0))

    def mean_scores(self, theta: Array) -> Array:
        """The expected mid-rank in each arm, up to a constant."""
        counts = self.design.weights @ self._membership + 0.5
        steps = (counts[1:] + counts[:-1]) / 2
        return self.standardized_means(theta, lambda eta, extras: np.tensordot(steps, self._above(eta, extras), 1))

    def sample(self, eta: Array, extras: Array, rng: np.random.Generator) -> Array:
        latent, cutpoints = eta + rng.logistic(size=eta.shape), (extras @ self._from_gaps).T
        return np.asarray(np.sum([latent > cutpoint[:, None] for cutpoint in cutpoints], axis=0, dtype=float))

    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        """How far each arm's excess over the model varies between cutpoints; a common odds ratio cannot absorb that."""
        arms, chances = self.design.membership, self._above(*self.predictor_and_extras(theta))
        excess = np.array([((y > at) - chance) @ arms for at, chance in enumerate(chances)])
        variance = np.array([(chance * (1 - chance)) @ arms + 0.5 for chance in chances])
        shift = excess / variance
        shift -= (shift * variance).sum(axis=2, keepdims=True) / variance.sum(axis=2, keepdims=True)
        shift -= (shift * variance).sum(axis=0) / variance.sum(axis=0)
        return {"proportional_odds": (shift**2 * variance).sum(axis=(0, 2))}

    @property
    def bins(self) -> Array:
        return np.arange(self.levels + 1) + 0.5

    def histogram_values(self, y: Array) -> Array:
        return y + 1

    def study_summary(self, y: Array) -> Array:
        return np.asarray(1 + y.mean(axis=1))
