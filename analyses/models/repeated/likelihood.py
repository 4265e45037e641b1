"""Repeated measures with an unstructured covariance. `y` has one column a visit, NaN where it was missed."""

from dataclasses import dataclass

import numpy as np

from analyses.core.arrays import Array
from analyses.engine.fit import CollapsibleModel
from analyses.engine.joint import Joint
from analyses.engine.model import ClassicalEstimate
from analyses.models.linear import even_bins, residual_features
from analyses.models.repeated.collapsed import Collapsed
from analyses.models.repeated.marginal import Marginal
from analyses.models.repeated.multivariate_normal import MultivariateNormalRegression
from analyses.models.repeated.reml import restricted_maximum_likelihood

MANY_VISITS, FEW_ROWS = 5, 30  # beyond either, effective draws are dear
SINGULAR = 1e-4  # a residual SD, in units of the visits' own


@dataclass(frozen=True, eq=False)
class RepeatedMeasures(MultivariateNormalRegression, CollapsibleModel):
    """`theta` holds each visit's coefficients in turn, each visit's SD, then the partial correlations."""

    primary: int  # the visit that checks and forecasts show

    @property
    def scale(self) -> float:
        return float(self._scales[self.primary])

    @property
    def ess_target(self) -> int:
        return 2000 if self.visits > MANY_VISITS or self.design.size < FEW_ROWS else super().ess_target

    def _means(self, theta: Array) -> Array:
        return self.design.matrix @ self._coefficients(theta).mT + self._centers

    def simulate(self, theta: Array, rng: np.random.Generator) -> Array:
        return self._means(theta) + rng.standard_normal((len(theta), *self.y.shape)) @ self.root(theta).mT + 0 * self.y

    def trajectories(self, theta: Array) -> Array:
        """Points by visits by arms: the mean at the average of the covariates."""
        coefficients, arms = self._coefficients(theta), self.design.arms
        contrasts = np.eye(arms)[:, 1:] - self.design.means[: arms - 1]
        return self._centers[:, None] + coefficients[:, :, :1] + coefficients[:, :, 1:arms] @ contrasts.T

    def standardized(self, theta: Array) -> Array:
        return self.trajectories(theta)[:, self.primary]

    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        seen, start = ~np.isnan(self.y), self.visits * self.width
        residuals = (y - self._means(theta)) / theta[:, None, start : start + self.visits]
        return residual_features(residuals[:, seen], self.design.membership[np.nonzero(seen)[0]])

    @property
    def bins(self) -> Array:
        values = self.y[:, self.primary]
        return even_bins(values[~np.isnan(values)], self.scale)

    def binned(self, y: Array) -> Array:
        return y[..., self.primary]

    def overall(self, y: Array) -> Array:
        return np.asarray(np.nanmean(y[..., self.primary], axis=1))

    def integrator(self, joint: Joint) -> Collapsed:
        return Collapsed(Marginal(joint, self))

    def classical(self, level: float) -> list[ClassicalEstimate | None]:
        return [*restricted_maximum_likelihood(self, level)]

    def determined_visits(self) -> list[int] | None:
        """Visits whose covariance is singular: one follows exactly from the others, the arm and the covariates."""
        seen, pairs = ~np.isnan(self.y), np.transpose(np.triu_indices(self.visits, 1))
        for visits in [*pairs, *(np.flatnonzero(each) for each in np.unique(seen, axis=0))]:
            rows = seen[:, visits].all(axis=1)
            if len(visits) > 1 and rows.sum() > self.width + len(visits):
                x, y = self.design.matrix[rows], (self.y[rows] / self._scales)[:, visits]
                _, sizes, directions = np.linalg.svd(y - x @ np.linalg.lstsq(x, y)[0], full_matrices=False)
                if sizes[-1] < SINGULAR * np.sqrt(rows.sum()) and (involved := np.abs(directions[-1]) > 1e-3).sum() > 1:
                    return [int(each) for each in visits[involved]]
        return None
