"""The time until an event, analysed by proportional hazards."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from pydantic import PrivateAttr

from analyses.classical.kaplan_meier import median_time, survival_at
from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.rows import RowModel
from analyses.models.survival.cox import Cox
from reporter.base import precision
from reporter.base.errors import InputError, Problems
from reporter.outcomes.base import Course, Outcome
from reporter.outcomes.simulator import OfTimes, Simulator
from reporter.plan.section import Fault, Positive, Values
from reporter.plan.source import Flag
from reporter.tables.follow_up import read_status, read_times
from reporter.tables.table import Table

STILL_AT_RISK = 0.1  # of each arm, at the default time for differences
DAYS = {"hour": 1 / 24, "day": 1.0, "week": 7.0, "month": 30.4375, "year": 365.25}


class Status(Flag):
    censored: Values = []


class TimeToEvent(Outcome):
    has_events = True
    roles = ("effect", "covariates", "cluster_sd")

    status: Status | None = None
    at: Positive | None = None
    _starts_at_horizon: bool = PrivateAttr(False)  # the first events come at `at`, so restricted means cannot differ

    @property
    def measure(self) -> str:
        return "log_hazard_ratio"

    @property
    def derived(self) -> tuple[str, ...]:
        return ("survival_difference", "rmst_difference")[: 2 - self._starts_at_horizon]

    @property
    def columns(self) -> list[str]:
        return [*super().columns, *([self.status.column] if self.status else [])]

    @property
    def details(self) -> dict[str, Any]:
        return {"at": self.at}

    def read(self, table: Table, key: str) -> Array:
        assert self.status is not None
        y, problems = np.zeros((len(table.rows), 2)), Problems()
        with problems:
            y[:, 0] = read_times(table.column(str(self.column), f"{key}.column"))
        with problems:
            column = table.column(self.status.column, f"{key}.status.column")
            y[:, 1] = read_status(column, self.status.event, self.status.censored, f"{key}.status")
        problems.stop_if_any()
        return y

    def settled(self, y: Array, arm: Index, key: str) -> Self:
        seen = self.observed(y)
        times = [y[seen & (arm == each), 0] for each in np.unique(arm[seen])]
        if not times or not (last := min(each.max() for each in times)):
            raise InputError.at(key, f"an arm has no follow-up time in column {self.column}. Check it and the status.")
        if self.at is not None and self.at > last:
            raise InputError.at(f"{key}.at", f"is past the end of follow-up in an arm. Choose a time up to {last:g}.")
        usual = min(float(np.quantile(each, 1 - STILL_AT_RISK)) for each in times) or last
        unit = 10.0 ** -precision.for_digits(usual, 2)
        settled = self.model_copy(update={"at": self.at or float(f"{(usual + 1e-9 * unit) // unit * unit:.6g}")})
        settled._starts_at_horizon = y[seen & (y[:, 1] == 1), 0].min(initial=np.inf) == settled.at
        thresholds = [*(self.important or {}), *((self.success and self.success.margin) or {})]
        if settled._starts_at_horizon and "rmst_difference" in thresholds:
            fault = f"no event comes before {settled.at:g}, so the restricted means cannot differ. Choose a later time."
            raise InputError.at(f"{key}.at", fault)
        return settled

    @property
    def _days(self) -> float:
        """In one unit of time."""
        return DAYS.get((self.unit or "").lower().removesuffix("s"), 0.0)

    @property
    def simulator(self) -> Simulator | None:
        return OfTimes(self._days)

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.column and not self.status:
            yield "status", 'is missing. Name the column and value of an event, as in { column = "CNSR", event = 0 }.'

    def monitoring_faults(self) -> Iterator[Fault]:
        if not self._days:
            yield "unit", 'must be "hours", "days", "weeks", "months" or "years", for the cut-off to shorten follow-up.'

    def usual_day(self, y: Array, enrolled: Array) -> Array:
        return enrolled + np.nan_to_num(y[:, 0]) * self._days

    def known_by(self, y: Array, days: Array, cutoff: int) -> Array:
        later = np.maximum(days - cutoff, 0) / self._days
        return np.column_stack([np.maximum(y[:, 0] - later, 0), y[:, 1] * (later == 0)])

    def informs(self, y: Array) -> Index:
        return np.asarray(y[:, 1] == 1)

    def chance_of_more(self, y: Array, overdue: Index, dropped: Index, days_left: Array) -> Array:
        """Events and dropouts compete, each at a constant rate."""
        events, lost = self.informs(y).sum(), (dropped & (y[:, 1] == 0)).sum()
        rate = (events + lost) / (np.nansum(y[:, 0]) * self._days)
        return np.asarray(events / (events + lost) * -np.expm1(-rate * days_left))

    def in_words(self, y: Array) -> list[str | None]:
        return super().in_words(np.where(self.informs(y), y[:, 0], np.nan))

    def accrued(self, y: Array) -> Array:
        return np.where(y[:, 1] == 0, y[:, 0], np.nan)

    def so_far(self, y: Array, arm: Index) -> tuple[Self, Array]:
        return self.model_copy(update={"at": None}), y

    def imputable(self, y: Array) -> Index:
        return self.observed(y)

    def features(self, y: Array) -> Array:
        """The event and the cumulative hazard (White and Royston, 2009)."""
        return np.column_stack([y[:, 1], -np.log(np.maximum(survival_at(y[:, 0], *y.T), 1e-3))])

    def placeholder(self, size: int) -> Array:
        return np.column_stack([np.full(size, self.at or 1.0), super().placeholder(size)])

    def model(self, design: Design, y: Array) -> Model:
        return Cox(design, y, self.at or 1.0)

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        return {"events": round(y[:, 1].sum()), "proportion": float(y[:, 1].mean()), "median": median_time(*y.T)}

    def course(self, model: RowModel, theta: Array, level: float) -> Course:
        """Each arm's curve ends with its follow-up."""
        assert isinstance(model, Cox)
        curves = model.curves(theta[:: max(1, len(theta) // 2000)], np.random.default_rng(0))
        ends = [model.y[model.design.arm == arm, 0].max() for arm in range(len(curves))]
        times = np.unique(np.concatenate([[0], ends, *(each.times for each in curves)]))
        survival = [np.where(times <= end, each.at(times), np.nan) for each, end in zip(curves, ends, strict=True)]
        return Course.of(times, np.transpose(survival), level)

    def is_uninformative(self, y: Array) -> bool:
        return not y[:, 1].any()
