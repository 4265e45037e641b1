"""Linear regression with Student t errors, for heavy tails."""

import numpy as np
from scipy import special

from analyses.core.arrays import Array
from analyses.core.distributions import Gamma
from analyses.engine.model import Parameter
from analyses.models import random_intercepts
from analyses.models.linear import AdditiveErrorRegression


class StudentRegression(AdditiveErrorRegression):
    """A regression in which (y - eta) / scale has a t distribution, with unknown degrees of freedom."""

    @property
    def extra_parameters(self) -> tuple[Parameter, ...]:
        """The scale, and the degrees of freedom with the prior of Juárez and Steel (2010)."""
        return *super().extra_parameters, Parameter("degrees_of_freedom", Gamma(2, 10), 5, 0.3)

    def row_log_likelihood(self, eta: Array, extras: Array) -> Array:
        scale, df = extras[:, :1], extras[:, 1:]
        constant = special.betaln(df / 2, 0.5) + np.log(scale * np.sqrt(df))
        return np.asarray(-(df + 1) / 2 * np.log1p((self.y - eta) ** 2 / (df * scale**2)) - constant)

    def scores(self, eta: Array, extras: Array, weights: Array) -> tuple[Array, Array]:
        scale, df, residual = extras[:, :1], extras[:, 1:], self.y - eta
        by_eta = (df + 1) * residual / (df * scale**2 + residual**2)
        excess = by_eta * residual - 1
        of_constant = special.digamma((df + 1) / 2) - special.digamma(df / 2)
        by_df = of_constant - np.log1p(residual**2 / (df * scale**2)) + excess / df
        return by_eta, np.column_stack([(excess / scale * weights).sum(axis=1), (by_df / 2 * weights).sum(axis=1)])

    def control_mean_bias(self, point: Array) -> tuple[float, float]:
        """The mean residual, as under skew the mean is not the location; and its variance, by influence function."""
        (eta, extras), design = self.predictor_and_extras(point), self.design
        eta = eta + random_intercepts.posterior_means(self, point) if design.clustered else eta
        (scale, df), residuals = extras[0], self.y - eta[0]
        gaps = residuals - self.scores(eta, extras, design.weights)[0][0] * scale**2 * (df + 3) / (df + 1)
        variance = super().control_mean_bias(point)[1] + design.variance_of_mean(gaps)
        return float(np.average(residuals, weights=design.weights)), variance

    def sample(self, eta: Array, extras: Array, rng: np.random.Generator) -> Array:
        return eta + extras[:, :1] * rng.standard_t(extras[:, 1:], eta.shape)
