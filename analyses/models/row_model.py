"""A model of participants' outcomes, which can also simulate them."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from analyses.core.arrays import Array, Index, weighted_sd
from analyses.core.design_matrix import Design
from analyses.core.distributions import Half, Normal, StudentT
from analyses.engine.model import DepartureFromMAR, Model, Parameter, StudyPrediction

# Default prior SDs, in units of the model's scale
EFFECT_SD = 5.0
NUISANCE_SD = 2.5
# Strong covariates stretch every log odds or log hazard ratio, so narrower priors than these would shrink the effect.
STRETCHED_COVARIATE_SD, STRETCHED_INTERCEPT_SD = 5.0, 10.0
CLUSTER_DF = 3  # tails heavy enough that clusters which differ widely are not drawn together
FORECAST_ROWS = 2000  # beyond this, sampling error is too small to see


@dataclass(frozen=True, eq=False)
class RowModel(Model):
    """A model with one row of outcomes for each row of a design."""

    covariate_sd: ClassVar[float] = NUISANCE_SD  # the default prior's SD, for a change of one SD in the covariate
    many_rows: ClassVar[int] = 5000  # with more rows than this, fewer draws are made

    design: Design
    y: Array  # one value or one row of values for each row of the design

    @abstractmethod
    def simulate(self, theta: Array, rng: np.random.Generator) -> Array:
        """One replicate of `y` for each point."""

    @abstractmethod
    def standardized_means(self, theta: Array) -> Array:
        """The expected outcome had everyone been in each arm, points by arms."""

    @abstractmethod
    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        """Test quantities T(y, theta) at each point, for named features that the model does not fit by construction.

        `y` holds one replicate for each point, or one set of outcomes for them all.
        """

    @property
    @abstractmethod
    def bins(self) -> Array:
        """Edges between which observed and replicated outcomes are counted."""

    def histogram_values(self, y: Array) -> Array:
        """The value that is counted in `bins`, or NaN, replicates by rows."""
        return y

    def mean_scores(self, theta: Array) -> Array:
        """Each arm's expected score, points by arms: the mean outcome, or the mean rank for ordered categories."""
        return self.standardized_means(theta)

    def with_effect(self, theta: Array, index: int, effects: Array, in_control: bool = False) -> Array:
        """Points like `theta` in which effect `index` has the values `effects`, one a row.

        The effect's own arm moves to get there, or the control arm if `in_control`.
        """
        step = np.eye(theta.shape[1])[index] - in_control * np.eye(theta.shape[1])[0]
        return theta + np.outer(effects - theta[:, index], self.from_written(step))

    def effect_under(self, departure: DepartureFromMAR) -> Array:
        """The effect under which the model expects the same mean score as the mixture of observed and missing does."""
        index, shifts, everyone = departure.index, departure.shifts, []
        for point, effect in zip(departure.points, departure.effects, strict=True):
            own = shifts + (0 if departure.in_control else effect)
            scores = self.mean_scores(self.with_effect(point[None], index, own[::4]))[:, self.arm_of(index)]
            expected = np.interp(own, own[::4], scores)
            now = expected[len(shifts) // 2]
            mixed = now + departure.multiples[:, 0] * (departure.share * (expected - now))
            everyone.append(effect + departure.sign * np.interp(mixed, expected, shifts))
        return np.stack(everyone, axis=2)

    def pointwise_log_likelihood(self, theta: Array, rows: Index) -> Array:
        """The log likelihood of one participant in each of `rows`, points by rows."""
        raise NotImplementedError

    def study_summary(self, y: Array) -> Array:
        """One summary of each replicate in `y`, such as its mean outcome, on the scale of `standardized_means`."""
        return np.asarray(y.mean(axis=1))

    @property
    def scale(self) -> float:
        return 1.0

    @property
    def center(self) -> float:
        """The mean of the default prior on the centered intercept."""
        return 0.0

    @property
    def intercept_sd(self) -> float:
        """The SD of the default prior on the intercept, in units of `scale`."""
        return NUISANCE_SD

    @property
    def width(self) -> int:
        """The number of regression coefficients."""
        return int(self.design.matrix.shape[1])

    @property
    def clusters(self) -> int:
        return int(self.design.cluster.max()) + 1 if self.design.clustered else 0

    @property
    def ess_target(self) -> int:
        return 2000 if len(self.y) > self.many_rows or self.design.clustered else super().ess_target

    @property
    def cluster_parameters(self) -> tuple[Parameter, ...]:
        """The SD of the random intercepts, if there are any."""
        default = Half(StudentT(CLUSTER_DF, 0, self.scale))
        return (Parameter("cluster_sd", default, 0.3 * self.scale, 0.3, may_vanish=True),) * self.design.clustered

    def coefficient_parameters(self, center: float, scale: float) -> tuple[Parameter, ...]:
        """The intercept, the arms' effects and the covariates', for an outcome of this mean and SD."""
        design = self.design
        error = scale / np.sqrt(design.size)
        parameters = [Parameter("intercept", Normal(center, self.intercept_sd * scale), center, error)]
        for arm in range(1, design.arms):
            parameters.append(Parameter("effect", Normal(0, EFFECT_SD * scale), 0, error, arm=arm))
        for column, values in enumerate(design.covariates.T):
            sd = weighted_sd(values, design.weights)
            default = Normal(0, self.covariate_sd * scale / sd)
            parameters.append(Parameter("covariates", default, 0, error / sd, column=column))
        return tuple(parameters)

    def subset(self, rows: Index, weights: Array) -> Self:
        """The same model on some of its rows, with new weights."""
        return replace(self, design=self.design.rows(rows, weights), y=self.y[rows])

    def without_clusters(self) -> Self:
        """The same model with no random intercepts."""
        return replace(self, design=replace(self.design, clustered=False))

    def merge_equal_rows(self) -> Self:
        """The same model with equal rows as one weighted row, in order of cluster."""
        rows = np.column_stack([self.design.arm, self.design.covariates, self.y, self.design.cluster])
        order = np.lexsort(rows.T)
        first = np.flatnonzero(np.r_[True, np.diff(rows[order], axis=0).any(axis=1)])
        return self.subset(order[first], np.add.reduceat(self.design.weights[order], first))

    def predict_study(self, theta: Array, rng: np.random.Generator) -> StudyPrediction:
        design = self.design
        size = min(round(design.size), FORECAST_ROWS)
        rows = np.searchsorted(np.cumsum(design.weights), (np.arange(size) + 0.5) * design.size / size)
        study, by_arm = self.subset(rows, np.ones(size)), self.standardized_means(theta)
        expected = by_arm @ (design.weights @ design.membership) / design.size
        return StudyPrediction(study.study_summary(study.simulate(theta, rng)), expected, by_arm, study.summary_floor)

    @property
    def summary_floor(self) -> float | None:
        """The value that stands for a `study_summary` of zero, if that is best shown as a logarithm."""
        return None
