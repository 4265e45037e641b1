"""The mixed model for repeated measures (MMRM): its estimators, simulation and checks."""

from dataclasses import dataclass

import numpy as np

from analyses.core.arrays import Array
from analyses.engine.fit import CollapsibleModel
from analyses.engine.joint import JointPosterior
from analyses.engine.model import ClassicalEstimate
from analyses.models.linear import even_bins, residual_discrepancies
from analyses.models.repeated.collapsed_curves import CollapsedIntegrator
from analyses.models.repeated.covariance_posterior import CovariancePosterior
from analyses.models.repeated.multivariate_normal import MultivariateNormalRegression
from analyses.models.repeated.reml import restricted_maximum_likelihood

MANY_VISITS, FEW_ROWS = 5, 30  # with more visits or fewer rows, each effective draw costs much more
SINGULAR = 1e-4  # a residual SD below this, in units of the visits' own SDs, counts as zero


@dataclass(frozen=True, eq=False)
class RepeatedMeasures(MultivariateNormalRegression, CollapsibleModel):
    """A trial's repeated measures, one visit of which is primary. Its base class has the likelihood."""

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
        errors = rng.standard_normal((len(theta), *self.y.shape)) @ self.covariance_root(theta).mT
        return self._means(theta) + errors + 0 * self.y  # the last term keeps missed visits missing

    def trajectories(self, theta: Array) -> Array:
        """The mean outcome at the average of the covariates, points by visits by arms."""
        coefficients, arms = self._coefficients(theta), self.design.arms
        contrasts = np.eye(arms)[:, 1:] - self.design.means[: arms - 1]
        return self._centers[:, None] + coefficients[:, :, :1] + coefficients[:, :, 1:arms] @ contrasts.T

    def standardized_means(self, theta: Array) -> Array:
        return self.trajectories(theta)[:, self.primary]

    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        seen, start = ~np.isnan(self.y), self.visits * self.width
        residuals = (y - self._means(theta)) / theta[:, None, start : start + self.visits]
        return residual_discrepancies(residuals[:, seen], self.design.membership[np.nonzero(seen)[0]])

    @property
    def bins(self) -> Array:
        values = self.y[:, self.primary]
        return even_bins(values[~np.isnan(values)], self.scale)

    def histogram_values(self, y: Array) -> Array:
        return y[..., self.primary]

    def study_summary(self, y: Array) -> Array:
        return np.asarray(np.nanmean(y[..., self.primary], axis=1))

    def integrator(self, joint: JointPosterior) -> CollapsedIntegrator:
        return CollapsedIntegrator(CovariancePosterior(joint, self))

    def classical(self, level: float) -> list[ClassicalEstimate | None]:
        return [*restricted_maximum_likelihood(self, level)]

    def determined_visits(self) -> list[int] | None:
        """Visits whose covariance is singular, as one follows exactly from the others and the predictors; or None."""
        seen, pairs = ~np.isnan(self.y), np.transpose(np.triu_indices(self.visits, 1))
        for visits in [*pairs, *(np.flatnonzero(each) for each in np.unique(seen, axis=0))]:
            rows = seen[:, visits].all(axis=1)
            if len(visits) > 1 and rows.sum() > self.width + len(visits):
                x, y = self.design.matrix[rows], (self.y[rows] / self._scales)[:, visits]
                _, sizes, directions = np.linalg.svd(y - x @ np.linalg.lstsq(x, y)[0], full_matrices=False)
                if sizes[-1] < SINGULAR * np.sqrt(rows.sum()) and (involved := np.abs(directions[-1]) > 1e-3).sum() > 1:
                    return [int(each) for each in visits[involved]]
        return None
