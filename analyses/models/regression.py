"""What all regressions on arm and covariates share. A subclass gives the likelihood of one row."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from analyses.classical.maximum_likelihood import maximum_likelihood
from analyses.core.arrays import Array, ArrayFunction, Index, chebyshev_quadrature, in_blocks
from analyses.core.distributions import Normal
from analyses.core.quadrature import NORMAL_GRID
from analyses.engine.joint import JointPosterior
from analyses.engine.model import ClassicalEstimate, Parameter
from analyses.engine.newton import Ellipsoids
from analyses.models import random_intercepts
from analyses.models.row_model import RowModel


class Regression(RowModel):
    """A model in which each row's outcome depends on one linear predictor, `eta`, and on a few extra parameters.

    `theta` holds the centered intercept, the arms' effects, the covariates' coefficients, then any extra parameters.
    Where the design has clusters, the SD of their random intercepts comes last. In the methods, `eta` is points by rows
    and `extras` is points by extra parameters.
    """

    @abstractmethod
    def row_log_likelihood(self, eta: Array, extras: Array) -> Array:
        """Each row's log likelihood given its linear predictor, points by rows."""

    @abstractmethod
    def scores(self, eta: Array, extras: Array, weights: Array) -> tuple[Array, Array]:
        """The derivatives of `row_log_likelihood` by `eta`, points by rows; and of its weighted sum by the extras."""

    @abstractmethod
    def mean_outcome(self, eta: Array, extras: Array) -> Array:
        """The mean outcome at a linear predictor."""

    @abstractmethod
    def sample(self, eta: Array, extras: Array, rng: np.random.Generator) -> Array:
        """Replicates of `y`, points by rows, from the linear predictors `eta` and the other parameters `extras`."""

    @property
    def extra_parameters(self) -> tuple[Parameter, ...]:
        """The parameters of the outcome's distribution besides `eta`, such as a residual SD or a dispersion."""
        return ()

    @property
    def poisson_counts(self) -> Array | None:
        """Each row's count and exposure, if the likelihood is Poisson's."""
        return None

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*self.coefficient_parameters(self.center, self.scale), *self.extra_parameters, *self.cluster_parameters)

    @cached_property
    def as_written(self) -> Array:
        matrix = np.eye(len(self.parameters))
        matrix[0, 1 : self.width] = -self.design.means
        return matrix

    @property
    def cost(self) -> int:
        if not self.design.clustered:
            return len(self.y)
        if self.poisson_counts is None:
            return random_intercepts.COST * len(self.y)
        return 3 * len(self.y) + random_intercepts.COST * self.clusters

    @cached_property
    def compact(self) -> Self:
        return self.merge_equal_rows()

    @cached_property
    def default_mode(self) -> Ellipsoids:
        """The posterior mode under the default priors, in the coordinates `u` of `JointPosterior.with_defaults`."""
        return JointPosterior.with_defaults(self).modes[[0]]

    def predictor_and_extras(self, theta: Array) -> tuple[Array, Array]:
        """`eta`, without any random intercept, and `extras`."""
        end = self.width + len(self.extra_parameters)
        return theta[:, : self.width] @ self.design.matrix.T, theta[:, self.width : end]

    def log_likelihood(self, theta: Array) -> Array:
        def of_block(block: Array) -> Array:
            if self.design.clustered:
                return random_intercepts.log_likelihood(self, block)
            return self.row_log_likelihood(*self.predictor_and_extras(block)) @ self.design.weights

        return in_blocks(of_block, theta, len(self.y) * (1 + 2 * self.design.clustered))

    def pointwise_log_likelihood(self, theta: Array, rows: Index) -> Array:
        part = replace(self, design=self.design.rows(rows, self.design.weights[rows]), y=self.y[rows])
        return part.row_log_likelihood(theta[:, : self.width] @ self.design.matrix[rows].T, theta[:, self.width :])

    def gradient(self, theta: Array) -> Array:
        if self.design.clustered:
            return in_blocks(partial(random_intercepts.gradient, self), theta, len(self.y))
        return in_blocks(partial(self.weighted_gradient, weights=self.design.weights), theta, len(self.y))

    def weighted_gradient(self, theta: Array, weights: Array) -> Array:
        """The gradient without random intercepts, under other `weights`: one a row, or points by rows."""
        by_eta, by_extras = self.scores(*self.predictor_and_extras(theta), weights)
        return np.hstack([(by_eta * weights) @ self.design.matrix, by_extras])

    def simulate(self, theta: Array, rng: np.random.Generator) -> Array:
        """One replicate of `y` for each point, in which the clusters have new random intercepts."""
        eta, extras = self.predictor_and_extras(theta)
        if self.design.clustered:
            z = rng.standard_normal((len(theta), self.clusters))
            eta = eta + theta[:, -1:] * z[:, self.design.cluster]
        return self.sample(eta, extras, rng)

    def standardized_means(self, theta: Array, outcome: Callable[[Array, Array], Array] | None = None) -> Array:
        """The mean `outcome`, points by arms, had everyone been in that arm with their own covariates (the g-formula).

        It is also averaged over any random intercept. `outcome` takes `eta` and `extras`, and is `mean_outcome` by
        default.
        """
        design, outcome = self.design, outcome or self.mean_outcome
        patterns, shares = design.covariate_patterns
        nodes, weights = NORMAL_GRID if design.clustered else (np.zeros(1), np.ones(1))

        def of_block(block: Array) -> Array:
            slopes, extras = block[:, 1 : self.width], block[:, self.width : self.width + len(self.extra_parameters)]
            control = (block[:, 0] - slopes @ design.means)[:, None] + slopes[:, design.arms - 1 :] @ patterns.T
            effects = [np.zeros((len(block), 1)), *slopes[:, : design.arms - 1].T[:, :, None]]
            at, mass = chebyshev_quadrature(control, shares) if design.clustered else (control, shares)
            by_node = [
                [np.vecdot(outcome(at + effect + node * block[:, -1:], extras), mass) for effect in effects]
                for node in nodes
            ]
            return np.tensordot(weights, by_node, 1).T

        return in_blocks(of_block, theta, len(patterns))

    def control_mean_bias(self, point: Array) -> tuple[float, float]:
        """The mean and variance of the population's control mean less the model's, on the intercept's scale.

        The model's is for these participants, whose covariates are only a sample. `point` is `theta`, 1 by parameters.
        """
        return 0, self.design.variance_of_mean(self.design.covariates @ point[0, self.design.arms : self.width])

    def control_log_likelihood(self, mean: float, se: float) -> ArrayFunction:
        """The log likelihood of the control arm's mean, on the intercept's scale, from its estimate. Here normal."""
        return Normal(mean, se).logpdf

    def classical(self, level: float) -> list[ClassicalEstimate | None]:
        return maximum_likelihood(self.compact, level)[: self.width]
