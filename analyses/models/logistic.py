"""Logistic regression of an outcome coded 0 and 1."""

from functools import cached_property

import numpy as np
from scipy import special

from analyses.core.arrays import Array, ArrayFunction, logistic, softplus
from analyses.engine.model import DerivedMeasure
from analyses.models.marginal_risk import MarginalRisk
from analyses.models.regression import Regression
from analyses.models.row_model import STRETCHED_COVARIATE_SD, STRETCHED_INTERCEPT_SD

CHECKED_COVARIATES = 8  # the first so many are cut into groups for the check of calibration


class Logistic(Regression):
    """Logistic regression: P(y = 1) = 1 / (1 + exp(-eta)), so an effect is a log odds ratio."""

    covariate_sd = STRETCHED_COVARIATE_SD
    bins = np.array([-0.5, 0.5, 1.5])

    @property
    def intercept_sd(self) -> float:
        return STRETCHED_INTERCEPT_SD if self.design.covariates.size else super().intercept_sd

    @cached_property
    def _sign(self) -> Array:
        return 1 - 2 * self.y

    def row_log_likelihood(self, eta: Array, extras: Array) -> Array:
        return -softplus(self._sign * eta)

    def scores(self, eta: Array, extras: Array, weights: Array) -> tuple[Array, Array]:
        return -self._sign * logistic(self._sign * eta), extras

    def mean_outcome(self, eta: Array, extras: Array) -> Array:
        return logistic(eta)

    @property
    def marginal_intercept(self) -> MarginalRisk | None:
        return MarginalRisk(self.design) if self.design.clustered or self.design.covariates.size else None

    def control_mean_bias(self, point: Array) -> tuple[float, float]:
        """No bias, and the sampling variance of the average risk's log odds, by the delta method."""
        risks = MarginalRisk(self.design).control_risks(point)[0]
        risk = float(np.average(risks, weights=self.design.weights))
        return 0, self.design.variance_of_mean(risks) / (risk * (1 - risk)) ** 2

    def control_log_likelihood(self, mean: float, se: float) -> ArrayFunction:
        """The binomial log likelihood of the events and participants that give these log odds and standard error."""
        risk = special.expit(mean)
        events = se**-2 / (1 - risk)
        return lambda x: events * x - events / risk * softplus(x)

    def derived(self, theta: Array, rng: np.random.Generator) -> dict[DerivedMeasure, Array]:
        risks = self.standardized_means(theta)
        contrasts: dict[DerivedMeasure, Array] = {}
        for arm in range(1, self.design.arms):
            contrasts[DerivedMeasure("risk_difference", arm)] = risks[:, arm] - risks[:, 0]
            contrasts[DerivedMeasure("log_risk_ratio", arm)] = np.log(risks[:, arm]) - np.log(risks[:, 0])
        return contrasts

    def sample(self, eta: Array, extras: Array, rng: np.random.Generator) -> Array:
        return np.asarray(rng.random(eta.shape) < logistic(eta), dtype=float)

    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        """Pearson's statistic over groups of each covariate and of arm by covariate. Arms alone always fit."""
        if not self.design.covariates.size:
            return {}
        risk = self.mean_outcome(*self.predictor_and_extras(theta))
        groups = self._groups
        return {"calibration": (((y - risk) @ groups) ** 2 / ((risk * (1 - risk)) @ groups + 0.5)).sum(axis=1)}

    @cached_property
    def _groups(self) -> Array:
        """Indicators, rows by groups: each arm crossed with the quarters of each of the first few covariates."""
        design, checked = self.design, self.design.covariates.T[:CHECKED_COVARIATES]
        quarters = [np.searchsorted(np.quantile(column, [0.25, 0.5, 0.75]), column) for column in checked]
        return np.hstack([np.eye(4 * design.arms)[quarter * design.arms + design.arm] for quarter in quarters])
