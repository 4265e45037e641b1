"""Counts over an exposure: Poisson and negative binomial regression. `y` has the columns count and exposure."""

from functools import cached_property

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Index, logistic, softplus
from analyses.core.distributions import Half, StudentT
from analyses.engine.model import DerivedMeasure, Parameter
from analyses.models.regression import Regression

LARGEST_MEAN = 1e15  # the largest expected count that can be simulated


class Poisson(Regression):
    """Poisson regression: a row's count has the mean exposure × exp(eta)."""

    @cached_property
    def _offset(self) -> Array:
        return np.log(self.y[:, 1])

    @cached_property
    def _distinct(self) -> tuple[Array, Index]:
        """The distinct counts and each row's place among them, so that slow special functions take each only once."""
        return np.unique(self.y[:, 0], return_inverse=True)

    @cached_property
    def _log_factorials(self) -> Array:
        return special.gammaln(self.y[:, 0] + 1)

    @cached_property
    def center(self) -> float:
        events, exposure = self.design.weights @ self.y
        return float(np.log(max(events, 0.5) / exposure))

    @property
    def poisson_counts(self) -> Array | None:
        return self.y

    def row_log_likelihood(self, eta: Array, extras: Array) -> Array:
        log_mean = eta + self._offset
        return self.y[:, 0] * log_mean - np.exp(log_mean) - self._log_factorials

    def scores(self, eta: Array, extras: Array, weights: Array) -> tuple[Array, Array]:
        return self.y[:, 0] - np.exp(eta + self._offset), extras

    def mean_outcome(self, eta: Array, extras: Array) -> Array:
        return np.exp(eta)

    def _frailties(self, shape: tuple[int, ...], extras: Array, rng: np.random.Generator) -> Array:
        """Random factors on each row's rate, with a mean of 1."""
        return np.ones(shape)

    def sample(self, eta: Array, extras: Array, rng: np.random.Generator) -> Array:
        mean = np.exp(np.minimum(eta + self._offset, np.log(LARGEST_MEAN))) * self._frailties(eta.shape, extras, rng)
        return np.dstack(np.broadcast_arrays(rng.poisson(np.minimum(mean, LARGEST_MEAN)), self.y[:, 1]))

    def derived(self, theta: Array, rng: np.random.Generator) -> dict[DerivedMeasure, Array]:
        rates, arms = self.standardized_means(theta), range(self.design.arms)
        by_arm = {DerivedMeasure("rate", arm, of_arm=True): rates[:, arm] for arm in arms}
        return by_arm | {DerivedMeasure("rate_difference", arm): rates[:, arm] - rates[:, 0] for arm in arms[1:]}

    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        mean = np.exp(self.predictor_and_extras(theta)[0] + self._offset)
        zeros = np.broadcast_to((y[..., 0] == 0).mean(axis=1), len(theta))
        return {"dispersion": ((y[..., 0] - mean) ** 2 / (mean + 0.1)).mean(axis=1), "zeros": zeros}

    @property
    def bins(self) -> Array:
        top = float(np.quantile(self.y[:, 0], 0.98)) + 2
        width = np.ceil(top / 14)
        return np.arange(-0.5, top + width, width, dtype=float)

    def histogram_values(self, y: Array) -> Array:
        return y[..., 0]

    def study_summary(self, y: Array) -> Array:
        return np.asarray(y[..., 0].sum(axis=1) / self.y[:, 1].sum())

    @property
    def summary_floor(self) -> float:
        """The rate of half an event in the whole study."""
        return 0.5 / float(self.y[:, 1].sum())


class NegativeBinomial(Poisson):
    """Negative binomial regression: a count with mean m has the variance m + dispersion × m^2."""

    poisson_counts = None

    @property
    def extra_parameters(self) -> tuple[Parameter, ...]:
        return (Parameter("dispersion", Half(StudentT(1, 0, 1)), 0.5, 0.2, may_vanish=True),)

    def row_log_likelihood(self, eta: Array, extras: Array) -> Array:
        (distinct, place), size, counts = self._distinct, 1 / extras, self.y[:, 0]
        log_odds = eta + self._offset + np.log(extras)
        ways = -special.betaln(size, distinct + 1) - np.log(size + distinct)
        return np.asarray(ways[:, place] + counts * log_odds - (size + counts) * softplus(log_odds))

    def scores(self, eta: Array, extras: Array, weights: Array) -> tuple[Array, Array]:
        (distinct, place), size, counts = self._distinct, 1 / extras, self.y[:, 0]
        log_odds = eta + self._offset + np.log(extras)
        by_eta = counts - (size + counts) * logistic(log_odds)
        by_size = (special.digamma(size + distinct) - special.digamma(size))[:, place] - softplus(log_odds)
        return by_eta, ((by_eta - size * by_size) * weights).sum(axis=1, keepdims=True) * size

    def _frailties(self, shape: tuple[int, ...], extras: Array, rng: np.random.Generator) -> Array:
        return rng.gamma(1 / extras, extras, shape)
