"""What all regressions on arm and covariates share. A subclass gives the likelihood of one row."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analyses.classical.maximum_likelihood import maximum_likelihood
from analyses.core.arrays import Array, Index, condensed, in_blocks
from analyses.core.distributions import Normal
from analyses.engine.joint import Joint
from analyses.engine.model import ClassicalEstimate, Parameter
from analyses.engine.newton import Ellipsoids
from analyses.models import random_intercepts
from analyses.models.rows import RowModel


@dataclass(frozen=True, eq=False)
class Regression(RowModel):
    """`theta` holds the centered intercept, the arms' effects, the covariates' coefficients, then any extras.

    Where the design has clusters, the SD of their random intercepts comes last.
    """

    @abstractmethod
    def pointwise(self, eta: Array, extras: Array) -> Array:
        """Each row's log likelihood, given its linear predictor."""

    @abstractmethod
    def scores(self, eta: Array, extras: Array, weights: Array) -> tuple[Array, Array]:
        """The derivative of `pointwise` by `eta`, and of its weighted sum by the extras."""

    @abstractmethod
    def expectation(self, eta: Array, extras: Array) -> Array:
        """The mean outcome at a linear predictor."""

    @abstractmethod
    def sample(self, eta: Array, extras: Array, rng: np.random.Generator) -> Array:
        """One replicate of `y` for each point."""

    @property
    def extras(self) -> tuple[Parameter, ...]:
        return ()

    @property
    def poisson_counts(self) -> Array | None:
        """Each row's count and exposure, if the likelihood is Poisson's."""
        return None

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*self.coefficients(self.center, self.scale), *self.extras, *self.cluster_sd)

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
        return self.merged()

    @cached_property
    def default_mode(self) -> Ellipsoids:
        """The posterior mode under the default priors, in the coordinates `u` of `Joint.with_defaults`."""
        return Joint.with_defaults(self).peaks[[0]]

    def split(self, theta: Array) -> tuple[Array, Array]:
        """The linear predictor of each row, without any random intercept; and the extras."""
        return theta[:, : self.width] @ self.design.matrix.T, theta[:, self.width : self.width + len(self.extras)]

    def log_likelihood(self, theta: Array) -> Array:
        def of_block(block: Array) -> Array:
            if self.design.clustered:
                return random_intercepts.log_likelihood(self, block)
            return self.pointwise(*self.split(block)) @ self.design.weights

        return in_blocks(of_block, theta, len(self.y) * (1 + 2 * self.design.clustered))

    def by_row(self, theta: Array, rows: Index) -> Array:
        part = replace(self, design=self.design.rows(rows, self.design.weights[rows]), y=self.y[rows])
        return part.pointwise(theta[:, : self.width] @ self.design.matrix[rows].T, theta[:, self.width :])

    def gradient(self, theta: Array) -> Array:
        def of_block(block: Array) -> Array:
            if self.design.clustered:
                return random_intercepts.gradient(self, block)
            return self.weighted_gradient(block, self.design.weights)

        return in_blocks(of_block, theta, len(self.y))

    def weighted_gradient(self, theta: Array, weights: Array) -> Array:
        """`weights` is by rows, or by points and rows."""
        by_eta, by_extras = self.scores(*self.split(theta), weights)
        return np.hstack([(by_eta * weights) @ self.design.matrix, by_extras])

    def simulate(self, theta: Array, rng: np.random.Generator) -> Array:
        """Clusters get new random intercepts."""
        eta, extras = self.split(theta)
        if self.design.clustered:
            z = rng.standard_normal((len(theta), self.clusters))
            eta = eta + theta[:, -1:] * z[:, self.design.cluster]
        return self.sample(eta, extras, rng)

    def standardized(self, theta: Array, outcome: Callable[[Array, Array], Array] | None = None) -> Array:
        """Points by arms: the mean `outcome` had everyone, with their own covariates, been in that arm.

        It is also averaged over any random intercept.
        """
        design, outcome = self.design, outcome or self.expectation
        patterns, shares = design.patterns
        nodes, weights = random_intercepts.POPULATION if design.clustered else (np.zeros(1), np.ones(1))

        def of_block(block: Array) -> Array:
            slopes, extras = block[:, 1 : self.width], block[:, self.width : self.width + len(self.extras)]
            control = (block[:, 0] - slopes @ design.means)[:, None] + slopes[:, design.arms - 1 :] @ patterns.T
            effects = [np.zeros((len(block), 1)), *slopes[:, : design.arms - 1].T[:, :, None]]
            at, mass = condensed(control, shares) if design.clustered else (control, shares)
            by_node = [
                [np.vecdot(outcome(at + effect + node * block[:, -1:], extras), mass) for effect in effects]
                for node in nodes
            ]
            return np.tensordot(weights, by_node, 1).T

        return in_blocks(of_block, theta, len(patterns))

    def control_gap(self, point: Array) -> tuple[float, float]:
        """The mean and variance of how far a population's mean outcome with control lies above the model's.

        The model's is for these participants, whose covariates are only a sample. Both are on the intercept's scale.
        """
        return 0, self.design.variance_of_mean(self.design.covariates @ point[0, self.design.arms : self.width])

    def control_log_likelihood(self, mean: float, se: float) -> Callable[[Array], Array]:
        """The log likelihood of the control arm's mean, on the intercept's scale, from its estimate. Here normal."""
        return Normal(mean, se).logpdf

    def classical(self, level: float) -> list[ClassicalEstimate | None]:
        return maximum_likelihood(self.compact, level)[: self.width]
