"""The time until an event."""

from collections.abc import Iterator
from typing import ClassVar, Self

from pydantic import PrivateAttr

from reporter.base.measures import MEASURES, Measure
from reporter.base.time_units import DAYS
from reporter.plan.data_source import Flag
from reporter.plan.outcomes.base import Outcome
from reporter.plan.section import Fault, Positive, Values


class Status(Flag):
    """The column that tells an event from a censoring, with the values that mean each."""

    censored: Values = []


class TimeToEventOutcome(Outcome):
    roles = ("effect", "covariates", "cluster_sd")
    has_events = True
    has_follow_up = True
    measure: ClassVar[Measure] = MEASURES["hazard_ratio"]

    status: Status | None = None
    at: Positive | None = None
    _starts_at_horizon: bool = PrivateAttr(False)  # the first events come at `at`, so restricted means cannot differ

    @property
    def derived_measures(self) -> tuple[Measure, ...]:
        return (MEASURES["survival_difference"], MEASURES["rmst_difference"])[: 2 - self._starts_at_horizon]

    @property
    def columns(self) -> list[str]:
        return [*super().columns, *([self.status.column] if self.status else [])]

    @property
    def unit_in_days(self) -> float:
        """Zero if `unit` is no unit of time."""
        return DAYS.get((self.unit or "").lower().removesuffix("s"), 0.0)

    def with_horizon(self, at: float, first_event: float) -> Self:
        """This entry with the time at which survival is compared."""
        entry = self.model_copy(update={"at": at})
        entry._starts_at_horizon = first_event == at
        return entry

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.column and not self.status:
            yield "status", 'is missing. Name the column and value of an event, as in { column = "CNSR", event = 0 }.'

    def monitoring_faults(self) -> Iterator[Fault]:
        if not self.unit_in_days:
            yield "unit", 'must be "hours", "days", "weeks", "months" or "years", for the cut-off to shorten follow-up.'
