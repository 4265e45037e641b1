"""Linear regression with normal errors."""

from functools import cached_property

import numpy as np
from scipy import special

from analyses.classical.maximum_likelihood import wald
from analyses.core.arrays import Array, in_blocks, weighted_sd
from analyses.core.distributions import Gamma
from analyses.engine.model import ClassicalEstimate, Parameter
from analyses.models.regression import Regression

LOG_ROOT_TWO_PI = float(np.log(2 * np.pi) / 2)


def residual_discrepancies(residuals: Array, membership: Array) -> dict[str, Array]:
    """The skewness, kurtosis and largest ratio of two arms' variances, of residuals that are points by rows."""
    residuals = residuals - residuals.mean(axis=1, keepdims=True)
    squares = residuals**2
    variance = squares.mean(axis=1)
    by_arm = squares @ membership / membership.sum(axis=0)
    skewness, kurtosis = (squares * residuals).mean(axis=1) / variance**1.5, (squares**2).mean(axis=1) / variance**2
    return {"skewness": skewness, "kurtosis": kurtosis, "unequal_spread": by_arm.max(axis=1) / by_arm.min(axis=1)}


def even_bins(y: Array, margin: float) -> Array:
    """The edges of about a dozen equal bins that reach `margin` beyond `y`. Each holds as many whole-number scores."""
    lower, upper = y.min() - margin, y.max() + margin
    width = (upper - lower) / 14
    if np.all(y == np.round(y)):
        lower, width = np.floor(lower) - 0.5, max(1, np.round(width))
    return np.arange(lower, upper + width, width, dtype=float)


class AdditiveErrorRegression(Regression):
    """A regression in which y = eta + error. The errors' scale is the first extra parameter."""

    @cached_property
    def scale(self) -> float:
        return weighted_sd(self.y, self.design.weights)

    @cached_property
    def center(self) -> float:
        return float(np.average(self.y, weights=self.design.weights))

    @property
    def extra_parameters(self) -> tuple[Parameter, ...]:
        return (Parameter("residual_sd", Gamma(1, self.scale), self.scale, self.design.size**-0.5),)

    def mean_outcome(self, eta: Array, extras: Array) -> Array:
        return eta

    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        return residual_discrepancies(y - self.predictor_and_extras(theta)[0], self.design.membership)

    @property
    def bins(self) -> Array:
        return even_bins(self.y, float(self.y.std()))


class Linear(AdditiveErrorRegression):
    """The normal linear model, y ~ N(eta, residual SD). Without clusters it needs only the least-squares fit."""

    @cached_property
    def least_squares(self) -> tuple[Array, Array, float]:
        """The sufficient statistics: the coefficients, R of the design's QR, and the residual sum of squares."""
        root_weights = np.sqrt(self.design.weights)
        q, r = np.linalg.qr(self.design.matrix * root_weights[:, None])
        coefficients = np.linalg.solve(r, q.T @ (self.y * root_weights))
        return coefficients, r, float(self.design.weights @ (self.y - self.design.matrix @ coefficients) ** 2)

    @property
    def fits_exactly(self) -> bool:
        """Whether no residual is left, so that the data say nothing of the residual SD."""
        return self.least_squares[2] <= 1e-16 * self.design.size * self.scale**2

    @property
    def fits_exactly_within_clusters(self) -> bool:
        """Whether no residual is left once each cluster has an intercept of its own."""
        cluster, columns = self.design.cluster, np.vstack([self.y - self.center, self.design.predictors.T])
        y, *x = (each - (np.bincount(cluster, each) / np.bincount(cluster))[cluster] for each in columns)
        residuals = y - np.linalg.lstsq(np.transpose(x), y)[0] @ x
        return bool(residuals @ residuals <= 1e-16 * len(y) * self.scale**2)

    @property
    def cost(self) -> int:
        return len(self.y) if self.design.clustered else self.width

    def log_likelihood(self, theta: Array) -> Array:
        if self.design.clustered:
            return in_blocks(self._with_random_intercepts, theta, len(self.y))
        coefficients, r, residual = self.least_squares
        sd = theta[:, -1]
        squares: Array = residual + (((theta[:, :-1] - coefficients) @ r.T) ** 2).sum(axis=1)
        return -self.design.size * (np.log(sd) + LOG_ROOT_TWO_PI) - squares / (2 * sd**2)

    def _with_random_intercepts(self, theta: Array) -> Array:
        """The log likelihood in closed form: each cluster's outcomes are normal, with equal correlations."""
        residuals = self.y - self.predictor_and_extras(theta)[0]
        variance, between = theta[:, -2:-1] ** 2, theta[:, -1:] ** 2
        sizes, sums = self.design.cluster_totals(np.ones((1, len(self.y)))), self.design.cluster_totals(residuals)
        within = (residuals - (sums / sizes)[:, self.design.cluster]) ** 2 @ self.design.weights
        spread = variance + sizes * between
        by_cluster = sums**2 / (sizes * spread) + np.log(spread) + (sizes - 1) * np.log(variance)
        return np.asarray(-(within / variance[:, 0] + by_cluster.sum(axis=1)) / 2 - self.design.size * LOG_ROOT_TWO_PI)

    def gradient(self, theta: Array) -> Array:
        if self.design.clustered:
            return super().gradient(theta)
        coefficients, r, residual = self.least_squares
        sd, misfit = theta[:, -1:], (theta[:, :-1] - coefficients) @ r.T
        squares = residual + (misfit**2).sum(axis=1, keepdims=True)
        return np.hstack([-(misfit @ r) / sd**2, (squares / sd**2 - self.design.size) / sd])

    def row_log_likelihood(self, eta: Array, extras: Array) -> Array:
        return -0.5 * ((self.y - eta) / extras) ** 2 - (np.log(extras) + LOG_ROOT_TWO_PI)

    def scores(self, eta: Array, extras: Array, weights: Array) -> tuple[Array, Array]:
        z = (self.y - eta) / extras
        return z / extras, ((z**2 - 1) * weights).sum(axis=1, keepdims=True) / extras

    def classical(self, level: float) -> list[ClassicalEstimate | None]:
        """Least squares with t intervals; with clusters, maximum likelihood."""
        if self.design.clustered:
            return super().classical(level)
        coefficients, r, residual = self.least_squares
        df = self.design.size - self.width
        written = self.as_written[: self.width, : self.width]
        errors = np.linalg.norm(written @ np.linalg.inv(r), axis=1) * np.sqrt(residual / df)
        critical = float(special.stdtrit(df, (1 + level) / 2))
        return [wald(value, se, critical) for value, se in zip(written @ coefficients, errors, strict=True)]

    def sample(self, eta: Array, extras: Array, rng: np.random.Generator) -> Array:
        return eta + extras * rng.standard_normal(eta.shape)


class LogLinear(Linear):
    """The log-normal model. `y` holds the outcomes' logarithms, so an effect is a log ratio of geometric means."""

    scale = 1.0
