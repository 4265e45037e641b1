"""A measurement at several visits, analyzed with an unstructured covariance. `y` has one column a visit."""

from typing import Any

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.repeated.mmrm import RepeatedMeasures
from reporter.base.errors import listed, quoted
from reporter.outcomes.continuous import MeasurementModeler, MeasurementReader, mean_and_sd
from reporter.outcomes.missing_data import MissingData
from reporter.outcomes.modeler import Obstacle, TimeCourse
from reporter.outcomes.outcome_type import OutcomeType
from reporter.outcomes.timeline import Timeline
from reporter.plan.outcomes.repeated import RepeatedOutcome
from reporter.tables.table import Table
from reporter.tables.visits import listed_visits, read_visits, visit_times

LEAVE_OUT = "List `visits` without that one"
ENOUGH = 10  # in each arm, for an interim analysis to use a visit that has fewer than the primary one


def _primary_column(outcome: RepeatedOutcome) -> int:
    return outcome.visit_labels.index(outcome.primary_visit_label or outcome.visit_labels[-1])


class RepeatedReader(MeasurementReader[RepeatedOutcome]):
    mend_for_events = 'Analyze one visit with type = "binary", `event` and `where`.'

    def read_by_participant(self, table: Table, person: Index, size: int, key: str) -> tuple[Array, RepeatedOutcome]:
        values, column = self.read(table, key), table.column(self.outcome.visit, f"{key}.visit")
        has_value = ~np.isnan(values)
        labels, primary = read_visits(column, self.outcome.visits, self.outcome.primary_visit, person, has_value, key)
        outcome = self.outcome.model_copy(update={"visits": labels, "primary_visit": primary})
        return RepeatedReader(outcome).by_participant(values, table, person, size), outcome

    def by_participant(self, values: Array, table: Table, person: Index, size: int) -> Array:
        column, labels = table.column(self.outcome.visit, "visit"), self.outcome.visits
        y = np.full((size, len(labels) + 1), np.nan)  # the last column takes the rows that are left out
        y[person, listed_visits(column, column.factor(), labels, "visits").codes] = values
        return y[:, :-1]

    def placeholder(self, size: int) -> Array:
        one = super().placeholder(size)
        return np.column_stack([np.roll(one, 2 * visit) for visit in range(len(self.outcome.visit_labels))])


class RepeatedModeler(MeasurementModeler[RepeatedOutcome]):
    def model(self, design: Design, y: Array) -> Model:
        return RepeatedMeasures(design, y, _primary_column(self.outcome))

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        seen = [column[~np.isnan(column)] for column in y.T]
        visits = [mean_and_sd(each, np.ones(len(each))) | {"n": len(each)} for each in seen]
        return visits[_primary_column(self.outcome)] | {"visits": visits}

    @property
    def details(self) -> dict[str, Any]:
        return {"visit": self.outcome.visit.replace("_", " ")}

    def is_analyzable(self, y: Array) -> Index:
        return np.asarray(~np.isnan(y).all(axis=1))

    def has_primary_value(self, y: Array) -> Index:
        return ~np.isnan(y[:, _primary_column(self.outcome)])

    def obstacle(self, design: Design, y: Array) -> Obstacle | None:
        labels = self.outcome.visit_labels
        for label, column in zip(labels, y.T, strict=True):
            rows, visit = ~np.isnan(column), f"at the visit {quoted(label)}"
            attended = design.rows(rows, design.weights[rows])
            if len(np.unique(attended.arm)) < design.arms:
                return Obstacle(f"has no value in an arm {visit}", LEAVE_OUT)
            if attended.redundant_covariate() is not None:
                return Obstacle(f"has too few values {visit} for its covariates", "Use fewer covariates")
            if np.ptp(column[rows]) == 0:
                return Obstacle(f"has the same value for everyone {visit}", LEAVE_OUT)
            if found := super().obstacle(attended, column[rows]):
                mend = f"{found.mend}; or, if it is the baseline, leave it out of `visits`"
                return Obstacle(f"{visit} {found.reason}", mend)
        if copies := RepeatedMeasures(design, y, 0).determined_visits():
            reason = f"has values at the visits {listed([quoted(labels[at]) for at in copies])} that follow exactly"
            return Obstacle(f"{reason} from one another", "List `visits` without one")
        return None

    def time_course(self, model: Model, theta: Array, level: float) -> TimeCourse:
        """Each arm's mean at each visit."""
        assert isinstance(model, RepeatedMeasures)
        return TimeCourse.of(visit_times(self.outcome.visit_labels), model.trajectories(theta).swapaxes(0, 1), level)


class RepeatedTimeline(Timeline[RepeatedOutcome]):
    def for_interim_fit(self, y: Array, arm: Index) -> tuple[RepeatedOutcome, Array]:
        """The outcome and `y`, without the visits that too few have reached."""
        counts = np.array([np.bincount(arm, ~np.isnan(column)) for column in y.T])
        enough = np.minimum(np.bincount(arm, self.modeler.has_primary_value(y)), ENOUGH)
        kept = np.flatnonzero((counts >= enough).all(axis=1))
        return self.outcome.model_copy(update={"visits": [self.outcome.visit_labels[at] for at in kept]}), y[:, kept]

    def describe(self, y: Array) -> dict[str, Any]:
        return mean_and_sd(y[:, _primary_column(self.outcome)], np.ones(len(y)))

    @property
    def visit_name(self) -> str | None:
        """The primary visit's label. A bare number gets its column's name before it, as in "week 12"."""
        label = self.outcome.primary_visit_label or self.outcome.primary_visit
        return f"{self.modeler.details['visit']} {label}" if label[0].isdigit() else label

    def _text(self, column: int, value: float) -> str:
        return f"{self.outcome.visit_labels[column]}: {super()._text(column, value)}"


class RepeatedMissingData(MissingData[RepeatedOutcome]):
    def is_imputable(self, y: Array) -> Index:
        return self.modeler.is_analyzable(y)

    def as_predictors(self, y: Array) -> Array:
        return np.asarray(np.nanmean(y, axis=1, keepdims=True))


TYPE = OutcomeType(RepeatedReader, RepeatedModeler, RepeatedTimeline, RepeatedMissingData)
