"""The time until an event, analyzed by proportional hazards. `y` has the columns time and event."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analyses.classical.kaplan_meier import median_time, survival_at
from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.survival.cox import Cox
from analyses.sequential.trials.base import Schedule, Trials
from analyses.sequential.trials.survival import SurvivalTrials
from reporter.base import precision
from reporter.base.errors import NotEstimableError, Problems
from reporter.base.measures import MEASURES
from reporter.outcomes.missing_data import MissingData
from reporter.outcomes.modeler import Modeler, TimeCourse
from reporter.outcomes.outcome_type import OutcomeType
from reporter.outcomes.reader import Reader
from reporter.outcomes.simulator import Simulator
from reporter.outcomes.timeline import Timeline
from reporter.plan.outcomes.time_to_event import TimeToEventOutcome
from reporter.plan.section import Fault
from reporter.plan.simulation import Scenario
from reporter.tables.follow_up import read_status, read_times
from reporter.tables.table import Table

STILL_AT_RISK = 0.1  # of each arm, at the default time for differences


class SurvivalReader(Reader[TimeToEventOutcome]):
    def read(self, table: Table, key: str) -> Array:
        y, problems, status = np.zeros((len(table.rows), 2)), Problems(), self.outcome.status
        assert status is not None
        with problems:
            y[:, 0] = read_times(self.column(table, key))
        with problems:
            column = table.column(status.column, f"{key}.status.column")
            y[:, 1] = read_status(column, status.event, status.censored, f"{key}.status")
        problems.stop_if_any()
        return y

    def placeholder(self, size: int) -> Array:
        return np.column_stack([np.full(size, self.outcome.at or 1.0), super().placeholder(size)])


class SurvivalModeler(Modeler[TimeToEventOutcome]):
    def model(self, design: Design, y: Array) -> Model:
        return Cox(design, y, self.outcome.at or 1.0)

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        return {"events": round(y[:, 1].sum()), "proportion": float(y[:, 1].mean()), "median": median_time(*y.T)}

    @property
    def details(self) -> dict[str, Any]:
        return {"at": self.outcome.at}

    def with_data_defaults(self, y: Array, arm: Index, key: str) -> TimeToEventOutcome:
        """The outcome with its horizon: the plan's `at`, or else a round time when each arm still has some at risk."""
        outcome, seen = self.outcome, self.is_analyzable(y)
        times = [y[seen & (arm == each), 0] for each in np.unique(arm[seen])]
        if not times or not (last := min(each.max() for each in times)):
            reason = f"an arm has no follow-up time in column {outcome.column}"
            raise NotEstimableError(key, reason, "Check it and the status")
        if outcome.at is not None and outcome.at > last:
            mend = f"Choose a time up to {last:g}"
            raise NotEstimableError(f"{key}.at", "is past the end of follow-up in an arm", mend)
        usual = min(float(np.quantile(each, 1 - STILL_AT_RISK)) for each in times) or last
        unit = 10.0 ** -precision.for_digits(usual, 2)
        at = outcome.at or float(f"{(usual + 1e-9 * unit) // unit * unit:.6g}")
        outcome = outcome.with_horizon(at, first_event=y[seen & (y[:, 1] == 1), 0].min(initial=np.inf))
        margins = [*(outcome.important or {}), *((outcome.success and outcome.success.margin) or {})]
        if "rmst_difference" in margins and MEASURES["rmst_difference"] not in outcome.derived_measures:
            reason = f"no event comes before {at:g}, so the restricted means cannot differ"
            raise NotEstimableError(f"{key}.at", reason, "Choose a later time")
        return outcome

    def is_uninformative(self, y: Array) -> bool:
        return not y[:, 1].any()

    def error_from_ties(self, model: Model) -> float:
        assert isinstance(model, Cox)
        return model.efron_error()

    def time_course(self, model: Model, theta: Array, level: float) -> TimeCourse:
        """Each arm's survival curve, which ends with its follow-up."""
        assert isinstance(model, Cox)
        curves = model.curves(theta[:: max(1, len(theta) // 2000)], np.random.default_rng(0))
        ends = [model.y[model.design.arm == arm, 0].max() for arm in range(len(curves))]
        times = np.unique(np.concatenate([[0], ends, *(each.times for each in curves)]))
        survival = [np.where(times <= end, each.at(times), np.nan) for each, end in zip(curves, ends, strict=True)]
        return TimeCourse.of(times, np.transpose(survival), level)


class SurvivalTimeline(Timeline[TimeToEventOutcome]):
    def default_days(self, y: Array, enrolled: Array) -> Array:
        return enrolled + np.nan_to_num(y[:, 0]) * self.outcome.unit_in_days

    def at_cutoff(self, y: Array, days: Array, cutoff: int) -> Array:
        """A copy of `y` in which later follow-up is censored at the cut-off."""
        later = np.maximum(days - cutoff, 0) / self.outcome.unit_in_days
        return np.column_stack([np.maximum(y[:, 0] - later, 0), y[:, 1] * (later == 0)])

    def for_interim_fit(self, y: Array, arm: Index) -> tuple[TimeToEventOutcome, Array]:
        return self.outcome.model_copy(update={"at": None}), y

    def adds_information(self, y: Array) -> Index:
        return np.asarray(y[:, 1] == 1)

    def chance_of_information(self, y: Array, overdue: Index, dropped: Index, days_left: Array) -> Array:
        """The chance of an event within each of `days_left`, where events and dropouts compete at constant rates."""
        events, lost = self.adds_information(y).sum(), (dropped & (y[:, 1] == 0)).sum()
        rate = (events + lost) / (np.nansum(y[:, 0]) * self.outcome.unit_in_days)
        return np.asarray(events / (events + lost) * -np.expm1(-rate * days_left))

    def final_values(self, y: Array) -> list[str | None]:
        return super().final_values(np.where(self.adds_information(y), y[:, 0], np.nan))

    def accrued_follow_up(self, y: Array) -> Array:
        return np.where(y[:, 1] == 0, y[:, 0], np.nan)


class SurvivalMissingData(MissingData[TimeToEventOutcome]):
    def is_imputable(self, y: Array) -> Index:
        return self.modeler.is_analyzable(y)

    def as_predictors(self, y: Array) -> Array:
        """The event and the cumulative hazard (White and Royston, 2009)."""
        return np.column_stack([y[:, 1], -np.log(np.maximum(survival_at(y[:, 0], *y.T), 1e-3))])

    def is_censored_early(self, model: Model, y: Array) -> Index:
        assert isinstance(model, Cox)
        return model.is_censored_early(y)


class SurvivalSimulator(Simulator[TimeToEventOutcome]):
    block = SurvivalTrials.block

    @property
    def unit_in_days(self) -> float:
        return self.outcome.unit_in_days

    def faults(self, truth: Scenario) -> Iterator[Fault]:
        return truth.faults_for({"control"}, 1e-6, 1e9)

    def link(self, values: Array) -> Array:
        """The log hazard per day that goes with each median time."""
        return np.asarray(np.log(np.log(2) / (values * self.unit_in_days)))

    def trials(self, truth: Scenario, effects: Array, schedule: Schedule, rng: np.random.Generator) -> Trials:
        return SurvivalTrials(np.exp(self._linear_predictors(truth, effects)), schedule, rng)


TYPE = OutcomeType(SurvivalReader, SurvivalModeler, SurvivalTimeline, SurvivalMissingData, SurvivalSimulator)
