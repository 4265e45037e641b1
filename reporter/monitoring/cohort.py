"""A running trial's dated records, read with no arm in them, and what was known on any day."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from analyses.core.arrays import Array, Index
from reporter.base.errors import InputError, Problems
from reporter.base.files import Locate
from reporter.base.spelling import identity
from reporter.outcomes import reader_of
from reporter.plan.schema import Plan
from reporter.tables.categories import read_categories
from reporter.tables.cells import NOT_A_NUMBER
from reporter.tables.dates import read_periods
from reporter.tables.table import Table
from reporter.trial.adverse_events import Event, labels_in, read_events
from reporter.trial.covariates import Covariate
from reporter.trial.dataset import Dataset, Replacement
from reporter.trial.endpoint import Endpoint
from reporter.trial.loading import read_covariates, read_outcome

# In a column of reasons for leaving, these say that someone has not left, whatever the date beside them.
STILL_IN = {"ongoing", "on-going", "active", "continuing", "on study", "in follow-up"}


ADAM_REASON = re.compile(r"DC(?:SREAS|TREAS|P\d\dRS)P?", re.IGNORECASE)  # blank for those who completed
USUAL_BLANKS = 10  # reasons for leaving, from which they are no mere gaps


class Flaw(NamedTuple):
    """A fault of data quality in one record."""

    kind: str
    subject: str  # an outcome's label, if it concerns one
    participant: str
    day: float  # from which it shows


@dataclass(frozen=True, eq=False)
class DatedOutcome:
    """An outcome, with the day on which each of its values became known."""

    endpoint: Endpoint
    days: Array  # on which each value became known; infinite if it cannot be placed

    @property
    def known_days(self) -> Array:
        """The days of the values that are not missing."""
        return self.days[~np.isnan(self.endpoint.y).reshape(*self.days.shape, -1).any(axis=-1)]


@dataclass(frozen=True, eq=False)
class Cohort:
    """The blinded, dated records, with an entry for each participant. A day that has not come is infinite."""

    plan: Plan
    ids: list[str]
    enrolled: Array
    sites: list[str]
    ended: Array
    reasons: list[str]
    completed: Index  # ended as planned
    baseline: list[Covariate]
    outcomes: dict[str, DatedOutcome]
    events: list[tuple[float, Event]]  # with the day from which each counts
    flaws: list[Flaw]

    def present(self, day: int) -> Index:
        """Who was enrolled by `day`."""
        return self.enrolled <= day

    def values(self, key: str, day: int) -> Array:
        """An outcome's values as they were known on `day`."""
        dated = self.outcomes[key]
        y = dated.endpoint.timeline.at_cutoff(dated.endpoint.y, dated.days, day)
        y[~self.present(day)] = np.nan
        return y

    def overdue(self, key: str, day: int) -> Index:
        """Whose outcome is no longer awaited: it fell due, or with no due day they have left."""
        due = self.outcomes[key].endpoint.outcome.due
        return self.present(day) & ((self.ended if due is None else self.enrolled + due) <= day)

    @property
    def last_day(self) -> int:
        """The latest day of any record."""
        known = [each.known_days for each in self.outcomes.values()]
        days = np.concatenate([self.enrolled, self.ended, [day for day, _ in self.events], *known])
        return int(np.ceil(days[np.isfinite(days)].max(initial=1)))

    def events_by(self, day: int) -> list[Event]:
        return [event for start, event in self.events if start <= day]

    def affected(self, day: int) -> set[int]:
        """The participants who have had an adverse event."""
        return {event.person for event in self.events_by(day)}


def read_cohort(plan: Plan, locate: Locate, data: Replacement) -> Cohort:
    """The trial's dated records. The arms' columns are never among those that are read."""
    plan = plan.model_copy(update={"arms": None})
    dataset, problems, site = Dataset(plan, locate, data, interim=True), Problems(), plan.monitoring.site
    table, ids, dates = dataset.participants, dataset.identifiers, _Dates(plan, dataset)
    events = read_events(plan.adverse_events, dataset) if plan.adverse_events else []
    enrolled = dates.of_enrollment(events)
    ended, reasons, completed = dates.of_leaving(enrolled)
    covariates, outcomes = read_covariates(plan, table, problems), {}
    for key, outcome in plan.outcomes.items():
        with problems:
            outcomes[key] = dates.of_outcome(read_outcome(key, outcome, dataset, covariates), enrolled)
    problems.stop_if_any()

    dated = [(float(np.fmax(event.onset[0], enrolled[event.person])), event) for event in events]
    names = {f"outcomes.{key}": each.endpoint.label for key, each in outcomes.items()}
    flaws = [*dates.flaws, *_event_flaws(plan, dated, ids, enrolled)]
    for key, rows in dataset.strangers.items():
        flaws += _strangers(plan, key, rows, names.get(key, ""))
    flaws += [Flaw("no_rows", names.get(key, ""), "", 0) for key in dataset.empty]
    # A site may be called NA, as a region is.
    sites = read_categories(table.column(site, "monitoring.site")).row_labels if site else [""] * len(ids)
    baseline = [covariates[name] for name in plan.baseline]
    return Cohort(plan, ids, enrolled, sites, ended, reasons, completed, baseline, outcomes, dated, flaws)


@dataclass
class _Dates:
    """Places each record on a day, and notes those that it could not place exactly."""

    plan: Plan
    dataset: Dataset
    flaws: list[Flaw] = field(default_factory=list)

    def _flag(self, kind: str, faulty: Index, days: Array, subject: str = "") -> None:
        self.flaws += [Flaw(kind, subject, self.dataset.identifiers[at], days[at]) for at in np.flatnonzero(faulty)]

    def of_enrollment(self, events: list[Event]) -> Array:
        table = self.dataset.participants
        first, last = read_periods(table.column(str(self.plan.monitoring.enrolled), "monitoring.enrolled"), table.dates)
        enrolled, opening = np.where(np.isnan(first), np.inf, first), np.nanmin([*first, np.inf])
        for event in (event for event in events if np.isnan(first[event.person])):
            onset = opening if np.isnan(event.onset[0]) else event.onset[0]
            enrolled[event.person] = min(enrolled[event.person], onset)
        self._flag("enrollment_partial", first < last, enrolled)
        self._flag("enrollment_undated", np.isnan(first), np.zeros(len(first)))
        return enrolled

    def of_leaving(self, enrolled: Array) -> tuple[Array, list[str], Index]:
        """Each participant's day of leaving, their reason, and whether it was completion."""
        table, leaving, reasons = self.dataset.participants, self.plan.monitoring.discontinued, [""] * len(enrolled)
        if leaving is None:
            return np.full(len(enrolled), np.inf), reasons, np.zeros(len(enrolled), dtype=bool)
        first, last = read_periods(table.column(leaving.date, "monitoring.discontinued.date"), table.dates)
        reasons = labels_in(table, leaving.reason, "monitoring.discontinued.reason") if leaving.reason else reasons
        staying = np.array([identity(each) in STILL_IN for each in reasons])
        first[staying] = last[staying] = np.nan
        reasons = ["" if identity(each) in STILL_IN | NOT_A_NUMBER else each for each in reasons]
        unexplained = ~np.isnan(first) & np.array([not each for each in reasons])
        completions = [identity(each) for each in leaving.completions if each]
        completed = np.isin([identity(each) for each in reasons], completions)
        if "" in leaving.completions or ADAM_REASON.fullmatch(leaving.reason or ""):
            completed |= unexplained
        elif leaving.reason and "completions" not in leaving.model_fields_set and unexplained.sum() >= USUAL_BLANKS:
            fault = f"is missing, and {unexplained.sum()} who left have no reason."
            mend = 'If a blank means that they completed, set except = [""]; if not, except = [].'
            raise InputError.at("monitoring.discontinued.except", f"{fault} {mend}")
        undated = np.isnan(first) & np.array([bool(each) for each in reasons]) & ~completed
        ended = np.where(np.isnan(first) & ~undated, np.inf, np.fmax(first, enrolled))
        self._flag("end_undated", undated | (first < last), ended)
        self._flag("completion_undated", np.isnan(first) & completed, enrolled)
        self._flag("end_before_enrollment", last < enrolled, ended)
        return ended, reasons, completed

    def of_outcome(self, endpoint: Endpoint, enrolled: Array) -> DatedOutcome:
        outcome, size, known = endpoint.outcome, len(enrolled), ~np.isnan(endpoint.y)
        periods = np.full((2, size), np.nan)
        if outcome.date and known.any():
            rows, person = self.dataset.rows_of(outcome, endpoint.place, outcome.has_visits)
            stated = read_periods(rows.column(outcome.date, f"{endpoint.place}.date"), rows.dates)
            periods = np.array([reader_of(outcome).by_participant(each, rows, person, size) for each in stated])
            wait = endpoint.timeline.least_wait(endpoint.y, (periods[1].T - np.nan_to_num(enrolled, posinf=0)).T)
            if wait == np.inf:
                mend = "Most non-events have no date, so give the days after which no event means none."
                raise InputError.at(f"{endpoint.place}.due", f"is missing. {mend}")
            periods = np.fmax(periods, enrolled + wait) if wait else periods
            known = known if periods.ndim > 2 else endpoint.modeler.is_analyzable(endpoint.y)
            faults = {"undated": periods[0] != periods[1], "before_enrollment": (enrolled > periods[1].T).T}
            for kind, faulty in faults.items():
                self._flag(f"outcome_{kind}", (faulty & known).reshape(size, -1).any(axis=1), enrolled, endpoint.label)
        days = np.where(np.isnan(periods[1].T), endpoint.timeline.default_days(endpoint.y, enrolled), periods[1].T).T
        return DatedOutcome(endpoint, days)


def _strangers(plan: Plan, key: str, rows: Table, subject: str) -> Iterator[Flaw]:
    """A flaw for each row of someone who is no participant. Each shows from its own date, if it has one."""
    columns = {f"outcomes.{name}": outcome.date for name, outcome in plan.outcomes.items()}
    dates, days = columns.get(key, plan.adverse_events.onset if plan.adverse_events else None), np.zeros(len(rows.rows))
    if dates and days.size:
        with suppress(InputError):  # so few dates may not show whether day or month comes first
            days = np.nan_to_num(read_periods(rows.column(dates, key), rows.dates)[0])
    for name, day in zip(rows.column(str(plan.data.id), "data.id").texts, days, strict=True):
        yield Flaw("stranger", subject, name, day)


def _event_flaws(plan: Plan, events: list[tuple[float, Event]], ids: list[str], enrolled: Array) -> list[Flaw]:
    source, flaws, seen = plan.adverse_events, [], Counter[object]()
    for day, event in events:
        assert source is not None
        seen[event.person, event.term, day] += 1
        kinds = {
            "event_undated": event.onset[0] != event.onset[1],
            "event_before_enrollment": event.onset[1] < enrolled[event.person],
            "event_uncoded": not event.term,
            "event_ungraded": source.severity and not event.severity,
            "event_not_marked_serious": source.serious and event.serious and not event.marked_serious,
            "event_repeated": seen[event.person, event.term, day] > 1,
        }
        flaws += [Flaw(kind, "", ids[event.person], day) for kind, holds in kinds.items() if holds]
    return flaws
