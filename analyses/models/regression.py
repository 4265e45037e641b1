"""What all regressions on arm and covariates share. A subclass gives the likelihood of one row."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analyses.arrays import Array, Index, in_blocks, weighted_sd
from analyses.classical import maximum_likelihood
from analyses.design import Design
from analyses.distributions import Normal
from analyses.models.base import Classical, Forecast, Model, Parameter

# Default prior SDs, in units of the model's scale
EFFECT_SD = 5.0
NUISANCE_SD = 2.5
MANY_ROWS = 5000
FORECAST_ROWS = 2000  # beyond this, sampling error is too small to see


@dataclass(frozen=True, eq=False)
class Regression(Model):
    """`theta` holds the centered intercept, the arms' effects, the covariates' coefficients, then any extras."""

    design: Design
    y: Array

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
    def simulate(self, theta: Array, rng: np.random.Generator) -> Array:
        """One replicate of `y` for each point."""

    @abstractmethod
    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        """Features of the outcomes that the model does not fit by construction, for each point."""

    @property
    @abstractmethod
    def bins(self) -> Array:
        """Edges between which observed and replicated outcomes are counted."""

    @property
    def scale(self) -> float:
        return 1.0

    @property
    def center(self) -> float:
        """The mean of the default prior on the centered intercept."""
        return 0.0

    @property
    def extras(self) -> tuple[Parameter, ...]:
        return ()

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        scale, design = self.scale, self.design
        error = scale / np.sqrt(design.size)
        covariate_sds = [weighted_sd(column, design.weights) for column in design.covariates.T]
        return (
            Parameter("intercept", Normal(self.center, NUISANCE_SD * scale), self.center, error),
            *(Parameter("effect", Normal(0, EFFECT_SD * scale), 0, error, arm=arm) for arm in range(1, design.arms)),
            *(
                Parameter("covariates", Normal(0, NUISANCE_SD * scale / sd), 0, error / sd, column=column)
                for column, sd in enumerate(covariate_sds)
            ),
            *self.extras,
        )

    @cached_property
    def as_written(self) -> Array:
        matrix = np.eye(len(self.parameters))
        matrix[0, 1 : self.width] = -self.design.means
        return matrix

    @property
    def width(self) -> int:
        """The number of regression coefficients."""
        return int(self.design.matrix.shape[1])

    @property
    def cost(self) -> int:
        return len(self.y)

    @property
    def ess_target(self) -> int:
        return 2000 if len(self.y) > MANY_ROWS else super().ess_target

    @cached_property
    def compact(self) -> Self:
        rows = np.column_stack([self.design.arm, self.design.covariates, self.y])
        order = np.lexsort(rows.T)
        first = np.flatnonzero(np.r_[True, np.diff(rows[order], axis=0).any(axis=1)])
        weights = np.add.reduceat(self.design.weights[order], first)
        return replace(self, design=self.design.rows(order[first], weights), y=self.y[order[first]])

    def split(self, theta: Array) -> tuple[Array, Array]:
        """The linear predictor of each row, and the extras."""
        return theta[:, : self.width] @ self.design.matrix.T, theta[:, self.width :]

    def log_likelihood(self, theta: Array) -> Array:
        return in_blocks(lambda block: self.pointwise(*self.split(block)) @ self.design.weights, theta, len(self.y))

    def by_row(self, theta: Array, rows: Index) -> Array:
        """Points by `rows`: each one's log likelihood."""
        part = replace(self, design=self.design.rows(rows, self.design.weights[rows]), y=self.y[rows])
        return part.pointwise(theta[:, : self.width] @ self.design.matrix[rows].T, theta[:, self.width :])

    def gradient(self, theta: Array) -> Array:
        def of_block(block: Array) -> Array:
            by_eta, by_extras = self.scores(*self.split(block), self.design.weights)
            return np.hstack([(by_eta * self.design.weights) @ self.design.matrix, by_extras])

        return in_blocks(of_block, theta, len(self.y))

    def standardized(self, theta: Array) -> Array:
        """Points by arms: the mean outcome had everyone, with their own covariates, been in that arm."""
        design = self.design

        def of_block(block: Array) -> Array:
            eta, extras = self.split(block)
            effects = np.column_stack([np.zeros(len(block)), block[:, 1 : design.arms]])
            control = eta - effects @ design.membership.T
            means = [self.expectation(control + effect[:, None], extras) @ design.weights for effect in effects.T]
            return np.column_stack(means) / design.size

        return in_blocks(of_block, theta, len(self.y))

    def overall(self, y: Array) -> Array:
        """The summary of each simulated study whose expectation is `expectation`."""
        return np.asarray(y.mean(axis=1))

    def forecast(self, theta: Array, rng: np.random.Generator) -> Forecast:
        design = self.design
        size = min(round(design.size), FORECAST_ROWS)
        rows = np.searchsorted(np.cumsum(design.weights), (np.arange(size) + 0.5) * design.size / size)
        study = replace(self, design=design.rows(rows, np.ones(size)), y=self.y[rows])
        by_arm = self.standardized(theta)
        return Forecast(
            study.overall(study.simulate(theta, rng)),
            by_arm @ (design.weights @ design.membership) / design.size,
            by_arm,
        )

    def classical(self, level: float) -> list[Classical | None]:
        return maximum_likelihood(self.compact, level)[: self.width]
