"""Restricted maximum likelihood for repeated measures, with Satterthwaite's degrees of freedom."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analyses.classical.maximum_likelihood import wald
from analyses.core.arrays import Array
from analyses.core.errors import ConvergenceError
from analyses.engine.model import ClassicalEstimate
from analyses.engine.newton import Ellipsoids, maximize
from analyses.models.repeated.multivariate_normal import MultivariateNormalRegression

STEP = 1e-4  # the step of numerical derivatives, in standard errors
CONVERGED = 1e-3  # the largest allowed distance from the maximum, in standard errors
UNDETERMINED = 20  # the standard error of a log SD or a transformed correlation on which the data are silent


@dataclass(frozen=True)
class RestrictedLikelihood:
    """The likelihood of the covariance, with the coefficients integrated out (Patterson and Thompson, 1971).

    A point `u` holds each visit's log SD, then the partial correlations' inverse hyperbolic tangents.
    """

    model: MultivariateNormalRegression

    def _spreads(self, u: Array) -> Array:
        return np.hstack([np.exp(u[:, : self.model.visits]), np.tanh(u[:, self.model.visits :])])

    def least_squares(self, u: Array) -> tuple[Array, Array, Array]:
        """The restricted log likelihood at each point, and the generalized least squares fit with its covariance.

        With the log likelihood h, its slope g and information I in the coefficients, the first is
        h + (g' I⁻¹ g − log det I) / 2 (Harville, 1977). The others have one row, and one matrix, for each point.
        """
        coefficients = self.model.parameters[: self.model.visits * self.model.width]
        origin, units = np.array([(each.start, each.step) for each in coefficients]).T
        information, slope, height = self.model.quadratic_form(self._spreads(u), origin)
        information *= np.outer(units, units)
        covariance = np.linalg.inv(information) * np.outer(units, units)
        step = (covariance @ slope[:, :, None])[:, :, 0]
        return height + ((slope * step).sum(axis=1) - np.linalg.slogdet(information)[1]) / 2, origin + step, covariance

    def log_density(self, u: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.nan_to_num(self.least_squares(u)[0], nan=-np.inf, posinf=-np.inf, neginf=-np.inf)

    def gradient(self, u: Array) -> Array:
        (_, coefficients, covariance), spreads, visits = self.least_squares(u), self._spreads(u), self.model.visits
        slopes = self.model.gradient(np.hstack([coefficients, spreads]), covariance)[:, -u.shape[1] :]
        return np.asarray(slopes * np.hstack([spreads[:, :visits], 1 - spreads[:, visits:] ** 2]))


def restricted_maximum_likelihood(model: MultivariateNormalRegression, level: float) -> list[ClassicalEstimate]:
    """REML estimates of the coefficients as written, with t intervals. Raises `ConvergenceError` if there are none.

    Each has 2 v^2 / Var(v) degrees of freedom, where v is its variance (Satterthwaite, 1946).
    """
    target, size = RestrictedLikelihood(model), model.visits * model.width
    spreads = model.parameters[size:]
    start = np.array([[np.log(each.start) if each.role == "residual_sd" else 0 for each in spreads]])
    shared = np.isfinite(model.y).T * 1.0 @ np.isfinite(model.y)
    # Two visits that are never seen together have no correlation to estimate.
    free = np.r_[np.diag(shared), shared[np.tril_indices(model.visits, -1)]] > 0
    try:
        peak = maximize(target, Ellipsoids.around(start, np.array([each.step for each in spreads]), free), 1e-12)
    except np.linalg.LinAlgError:
        raise ConvergenceError from None
    points = peak.points(STEP * np.eye(free.sum() + 1)[:, 1:])[0]
    slopes = target.gradient(points) @ peak.root[0]
    curvature = (slopes[:1] - slopes[1:]) / STEP
    is_maximum = np.linalg.norm(slopes[0]) < CONVERGED and np.linalg.eigvalsh(curvature + curvature.T).min() > 0
    if not is_maximum or np.linalg.norm(peak.root[0], axis=1).max() > UNDETERMINED:
        raise ConvergenceError
    _, coefficients, covariances = target.least_squares(points)
    written = model.as_written[:size, :size]
    variances = ((written @ covariances) * written).sum(axis=2)
    changes = (variances[1:] - variances[0]) / STEP
    df = 2 * variances[0] ** 2 / (changes * np.linalg.solve(curvature, changes)).sum(axis=0)
    critical = special.stdtrit(df, (1 + level) / 2)
    return [wald(*each) for each in zip(written @ coefficients[0], np.sqrt(variances[0]), critical, strict=True)]
