"""When the looks fall, and where each guideline stands."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np

from reporter.monitoring.allocation import Allocation
from reporter.monitoring.cohort import Cohort
from reporter.monitoring.interim import Interim
from reporter.monitoring.predictive_success import predictive_success
from reporter.results.monitoring import Look, Reading


@dataclass(frozen=True, eq=False)
class Guidelines:
    """The plan's monitoring rules, applied to the data up to `day`."""

    cohort: Cohort
    allocation: Allocation
    day: int
    _interims: dict[tuple[str, int], Interim] = field(default_factory=dict)

    def interim(self, key: str, day: int) -> Interim:
        return self._interims.setdefault((key, day), Interim(self.cohort, self.allocation, key, day))

    def _enrolled(self, day: int) -> int:
        return int(self.cohort.present(day).sum())

    def _progress(self, day: int) -> int:
        """What the looks are counted in. Outcomes and events are those of the primary outcome."""
        unit, (key, dated) = self.cohort.plan.monitoring.looks_by, next(iter(self.cohort.outcomes.items()))
        if unit == "enrolled":
            return self._enrolled(day)
        y = self.cohort.values(key, day)
        y = y[dated.endpoint.modeler.has_primary_value(y)]
        return int(dated.endpoint.timeline.describe(y)["events"]) if unit == "events" and len(y) else len(y)

    @cached_property
    def final_day(self) -> int | None:
        """The day of the final analysis, if it has come."""
        monitoring, enrolled = self.cohort.plan.monitoring, np.sort(self.cohort.enrolled[self.cohort.present(self.day)])
        if monitoring.final:
            day = float(monitoring.final.toordinal())
        elif monitoring.target and len(enrolled) >= monitoring.target.participants:
            last_to_leave = self.cohort.ended[self.cohort.present(self.day)].max()
            dues = [each.due for each in self.cohort.plan.outcomes.values()]
            day = max(last_to_leave if due is None else enrolled[-1] + due for due in dues)
            late = [each.known_days for each in self.cohort.outcomes.values() if each.endpoint.outcome.success]
            day = max([day, *(days[days <= self.day].max(initial=day) for days in late)])
        else:
            return None
        return int(np.ceil(day)) if day <= self.day else None

    @cached_property
    def look_days(self) -> list[int]:
        """The days of the interim looks so far."""
        last = self.day if self.final_day is None else self.final_day - 1
        days = range(int(min(self.cohort.enrolled.min(), last)), last + 1)
        found = [
            look.toordinal() if isinstance(look, date) else days.start + bisect_left(days, look, key=self._progress)
            for look in self.cohort.plan.monitoring.looks
        ]
        return [day for day in found if day <= last]

    def looks(self, final: bool = True) -> list[Look]:
        """The looks that have taken place, with their readings. The final analysis is among them only if `final`."""

        def look(number: int, day: int, readings: Iterator[Reading]) -> Look:
            when, enrolled = date.fromordinal(day), self._enrolled(day)
            return Look(number=number, day=when, enrolled=enrolled, final=number > planned, readings=list(readings))

        planned = len(self.cohort.plan.monitoring.looks)
        found = [look(at + 1, day, self._readings(day, at, at_look=True)) for at, day in enumerate(self.look_days)]
        if final and self.final_day is not None:
            found.append(look(planned + 1, self.final_day, self._criteria(self.final_day)))
        return found

    @property
    def withholds(self) -> bool:
        """Whether efficacy results are still kept from the board."""
        return self.cohort.plan.monitoring.withhold_efficacy and self.final_day is None

    def is_withheld(self, key: str) -> bool:
        """Whether an outcome is kept from view. It stays in view if it has rules, and all apply at every report."""
        own = [rule.every_report for rule in self.cohort.plan.monitoring.rules.values() if rule.outcome == key]
        return self.withholds and not (own and all(own))

    def current(self) -> list[Reading]:
        """The readings at the cut-off. A rule that awaits a look has the next one's threshold, and does not apply."""
        return [
            each.model_copy(update={"value": None, "withheld": True})  # a probability of harm gives that of benefit
            if self.is_withheld(each.outcome) and each.value is not None and not each.reached
            else each
            for each in self._readings(self.day, len(self.look_days), at_look=False)
        ]

    @property
    def _arms(self) -> list[str | None]:
        return [*self.allocation.labels[1:]] or [None]

    def _readings(self, day: int, look: int, at_look: bool) -> Iterator[Reading]:
        for name, rule in self.cohort.plan.monitoring.rules.items():
            applies = rule.every_report != at_look
            if not applies and (at_look or self.withholds or self.final_day is not None):
                continue
            interim = self.interim(rule.outcome, day)
            for arm in self._arms:
                fitted, value = interim.fits.get((rule.prior, arm)), None
                if fitted and rule.quantity == "predictive_success":
                    value = predictive_success(interim, rule.prior, arm)
                elif fitted:
                    value = rule.value(fitted.contrast.p_benefit)
                yield Reading.of(name, rule, arm, value, look, applies)

    def _criteria(self, day: int) -> Iterator[Reading]:
        for key, outcome in self.cohort.plan.outcomes.items():
            if (claim := outcome.criterion) is None:
                continue
            prior, fits = outcome.criterion_prior, self.interim(key, day).fits
            rule = {"rule": "success", "quantity": "success", "above": True, "applies": True}
            for arm in self._arms:
                value = fitted.contrast.chance(claim).p if (fitted := fits.get((prior, arm))) else None
                reached = value is not None and bool(claim.is_met(value))
                yield Reading.copying(claim, outcome=key, prior=prior, arm=arm, value=value, reached=reached, **rule)
