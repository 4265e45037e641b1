"""A measurement, analyzed by linear regression. `y` holds a log-normal one as its logarithm."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np

from analyses.core.arrays import Array, weighted_sd
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.linear import Linear, LogLinear
from analyses.models.student import StudentRegression
from analyses.sequential.trials.base import Schedule, Trials
from analyses.sequential.trials.normal import NormalTrials
from reporter.base.errors import InputError
from reporter.outcomes.missing_data import MissingData
from reporter.outcomes.modeler import Modeler, Obstacle
from reporter.outcomes.outcome_type import OutcomeType
from reporter.outcomes.reader import Reader, SummaryRows
from reporter.outcomes.simulator import Simulator
from reporter.outcomes.timeline import Timeline
from reporter.plan.outcomes.base import Expected
from reporter.plan.outcomes.continuous import ContinuousOutcome, MeasuredOutcome
from reporter.plan.section import Fault
from reporter.plan.simulation import Scenario
from reporter.tables.table import Table

AMeasuredOutcome = TypeVar("AMeasuredOutcome", bound=MeasuredOutcome, covariant=True)
TWO_VALUES = 30  # rows, from which a measurement would have shown a third value


def mean_and_sd(y: Array, weights: Array) -> dict[str, Any]:
    sd = weighted_sd(y, weights) if weights.sum() > 1 else None
    return {"mean": float(np.average(y, weights=weights)), "sd": sd}


class MeasurementReader(Reader[AMeasuredOutcome]):
    mend_for_events: ClassVar[str] = 'Set type = "binary", and name its `event`.'

    def read(self, table: Table, key: str) -> Array:
        column = self.column(table, key)
        y = column.numbers()
        seen = y[~np.isnan(y)]
        values = np.unique(seen).tolist()
        if len(values) == 2 and (len(seen) >= TWO_VALUES or (values == [0, 1] and not column.interim)):
            fault = f"column {column.name} holds only {values[0]:g} and {values[1]:g}, so it is no measurement."
            raise InputError.at(f"{key}.type", f"{fault} {self.mend_for_events}")
        return y

    def summary_rows(self) -> SummaryRows:
        """Two rows for each group, placed so that they have its mean and SD."""
        groups = self.outcome.summaries
        y = [g.mean + side * g.sd * (1 - 1 / g.n) ** 0.5 for g in groups.values() for side in (-1, 1)]
        weights = np.repeat([group.n / 2 for group in groups.values()], 2)
        return SummaryRows(list(groups), np.arange(len(y)) // 2, np.array(y), weights)

    def placeholder(self, size: int) -> Array:
        z, expected = super().placeholder(size), self.outcome.expected
        z = (z - z.mean()) / z.std(ddof=1)
        return np.asarray(expected.mean + expected.sd * z if expected else z)


class ContinuousReader(MeasurementReader[ContinuousOutcome]):
    def read(self, table: Table, key: str) -> Array:
        y = super().read(table, key)
        if not self.outcome.is_lognormal:
            return y
        self.column(table, key).refuse(y <= 0, "has no logarithm. Correct it, or choose another `distribution`.")
        return np.log(y)

    def placeholder(self, size: int) -> Array:
        y, expected = super().placeholder(size), self.outcome.expected
        if not self.outcome.is_lognormal or expected is None:
            return y
        return np.asarray(np.log(expected.mean) + (y - expected.mean) / expected.mean)


class MeasurementModeler(Modeler[AMeasuredOutcome]):
    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        return mean_and_sd(y, weights)

    def obstacle(self, design: Design, y: Array) -> Obstacle | None:
        if np.ptp(y) == 0:
            return Obstacle("has the same value for everyone, so there is no spread to estimate", "Check the column")
        if design.size <= design.matrix.shape[1] or Linear(design, y).fits_exactly:
            reason = "is fitted exactly by arm and covariates, which leaves no spread to estimate"
            return Obstacle(reason, "Use fewer covariates")
        if design.clustered and Linear(design, y).fits_exactly_within_clusters:
            reason = "has no spread within clusters beyond what arm and covariates explain"
            return Obstacle(reason, "Remove `cluster`, or a covariate")
        return None


class ContinuousModeler(MeasurementModeler[ContinuousOutcome]):
    def model(self, design: Design, y: Array) -> Model:
        likelihoods = {"normal": Linear, "lognormal": LogLinear, "student_t": StudentRegression}
        return likelihoods[self.outcome.distribution](design, y)

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        if not self.outcome.is_lognormal:
            return mean_and_sd(y, weights)
        return mean_and_sd(np.exp(y), weights) | {"geometric_mean": float(np.exp(y.mean()))}

    @property
    def details(self) -> dict[str, Any]:
        return {"distribution": self.outcome.distribution}

    @property
    def program_family(self) -> Literal["normal"] | None:
        return None if self.outcome.distribution == "student_t" else "normal"

    def obstacle(self, design: Design, y: Array) -> Obstacle | None:
        if self.outcome.distribution == "student_t" and np.unique(y, return_counts=True)[1].max() > 0.3 * len(y) > 3:
            reason = "has one value too often for a t likelihood, which would collapse onto it"
            return Obstacle(reason, "Choose another model")
        return super().obstacle(design, y)


class ContinuousTimeline(Timeline[ContinuousOutcome]):
    def _text(self, column: int, value: float) -> str:
        return super()._text(column, np.exp(value) if self.outcome.is_lognormal else value)


class ContinuousMissingData(MissingData[ContinuousOutcome]):
    @property
    def can_shift_imputations(self) -> bool:
        """A t likelihood would discount the shifted outcomes as outliers."""
        return self.outcome.distribution != "student_t"


class MeasurementSimulator(Simulator[AMeasuredOutcome]):
    def effect_bounds(self, truth: Scenario) -> tuple[float, float]:
        return super().effect_bounds(truth) if self.outcome.measure.is_ratio else (-np.inf, np.inf)

    def link(self, values: Array) -> Array:
        return np.log(values) if self.outcome.measure.is_ratio else values

    def expected_scale(self, truth: Scenario, effect: float, share: float) -> Expected | None:
        mean = self.link(np.array(truth.control)).sum() + share * effect
        sd = np.hypot(truth.sd or 0, effect * (share * (1 - share)) ** 0.5)
        mean, sd = (np.exp(mean), sd * np.exp(mean)) if self.outcome.measure.is_ratio else (mean, sd)
        return Expected(mean=float(mean), sd=float(sd))


class ContinuousSimulator(MeasurementSimulator[ContinuousOutcome]):
    @property
    def applies(self) -> bool:
        return self.outcome.distribution != "student_t"

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for({"control", "sd"}, 1e-12 if self.outcome.is_lognormal else -np.inf, np.inf)

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        return NormalTrials(self._linear_predictors(truth, effects), truth.sd or 0, schedule, rng)


TYPE = OutcomeType(ContinuousReader, ContinuousModeler, ContinuousTimeline, ContinuousMissingData, ContinuousSimulator)
