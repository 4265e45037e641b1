"""What a report keeps in its folder. Its documents are made from this alone."""

from datetime import date
from typing import Any, Literal, Self

from reporter.plan.monitoring import Rule
from reporter.results.estimates import Estimate
from reporter.results.harms import Harms
from reporter.results.outcomes import Observed
from reporter.results.record import Record, decided
from reporter.results.study import Arm, Characteristic, Flow, SettingsRecord, StudyRecord

DEATH = ("death", "died", "dead", "deceased")  # as a reason for discontinuation


class LabelledCount(Record):
    label: str
    counts: list[int]  # by group
    total: int


class Enrollment(Record):
    days: list[date]  # on which anyone enrolled
    totals: list[int]  # by the end of each
    target: int | None
    by: date | None
    planned: int | None  # by the cut-off, at an even pace
    completed: date | None
    stalled: bool
    forecast: list[tuple[int, date, date, date]]  # a total, and the early, median and late day of reaching it
    p_on_time: float | None
    sites: list[LabelledCount]


class Disposition(Record):
    ongoing: list[int]
    completed: list[int]
    discontinued: list[int]
    totals: list[int]  # of those three
    reasons: list[LabelledCount]


class Completeness(Record):
    label: str
    visit: str | None
    recorded: list[int]
    pending: list[int]
    missing: list[int]


class Totals(Record):
    """A report's headline counts, which the next report compares with its own."""

    cutoff: date
    enrolled: int
    participants_with_adverse_event: int | None
    adverse_events: int | None
    serious_events: int | None
    deaths: int | None


def _deaths_as_reason(status: Disposition | None, deaths: int | None) -> list[int]:
    reasons = status.reasons if status else []
    return [each.total for each in reasons if each.label.lower() in DEATH and each.total > (deaths or 0)]


class Conduct(Totals):
    """How the trial is going: its totals, enrollment, status, completeness and data quality."""

    enrollment: Enrollment
    status: Disposition | None
    completeness: list[Completeness]
    quality: list[tuple[str, str, int]]  # a kind of flaw, what it concerns, and how many records have it
    past_target_date: bool = decided(lambda enrollment, cutoff: bool(enrollment.by and enrollment.by < cutoff))
    deaths_as_reason: list[int] = decided(_deaths_as_reason)  # discontinuations, where they outnumber `deaths`


class Edition(Record):
    """A report's place in the history."""

    revision: int = 0
    previous: Totals | None = None
    plan_changes: list[tuple[str, str | None, str | None]] = []  # a key, its old value and its new one


def _totals_changed(monitoring: Conduct, edition: Edition) -> dict[str, bool]:
    now, last = dict(monitoring), dict(edition.previous or {})
    names = ("enrolled", "adverse_events", "serious_events", "deaths")
    return {name: now[name] != last[name] for name in names if None not in (now[name], last.get(name))}


class OpenResults(Record):
    format: Literal[1, 2] = 2
    software: dict[str, str]
    study: StudyRecord
    settings: SettingsRecord
    plan: dict[str, str]
    flow: Flow
    arms: list[Arm]  # the groups that counts are by; none if pooled
    baseline: list[Characteristic]
    harms: Harms | None
    monitoring: Conduct
    edition: Edition = Edition()
    totals_changed: dict[str, bool] = decided(_totals_changed)  # of those that the last report also had


class InterimOutcome(Record):
    key: str
    type: str
    label: str
    unit: str | None
    better: str | None
    measure: str
    null: float | None
    decimals: int
    model: str
    priors: dict[str, str]  # each one's label
    observed: list[Observed]
    withheld: bool
    visit: str | None
    obstacle: str | None  # why its model could not be fitted


class Reading(Record):
    """Where one guideline stands for one arm."""

    rule: str
    outcome: str
    prior: str
    quantity: Literal["p_benefit", "p_harm", "predictive_success", "success"]
    arm: str | None
    value: float | None  # null if not yet estimable
    above: bool
    threshold: float
    applies: bool
    reached: bool
    withheld: bool = False  # its value, which did not reach the threshold

    @classmethod
    def of(cls, name: str, rule: Rule, arm: str | None, value: float | None, look: int, applies: bool) -> Self:
        """A rule's reading of `value`, against its threshold at that look, counted from 0."""
        reached = applies and value is not None and bool(rule.is_reached(value, look))
        judged = {"value": value, "threshold": rule.threshold(look), "applies": applies, "reached": reached}
        return cls.copying(rule, rule=name, arm=arm, above=rule.above is not None, **judged)


class Look(Record):
    number: int
    day: date
    enrolled: int
    final: bool
    readings: list[Reading]

    @property
    def verdict(self) -> tuple[int, date, list[tuple[str, str, str | None]]]:
        """The look's number and day, with the guidelines that were reached."""
        return self.number, self.day, [(each.rule, each.outcome, each.arm) for each in self.readings if each.reached]


class PastReadings(Record):
    """`readings.json`: the little that later reports need of every earlier one."""

    cutoff: date
    readings: list[Reading]


class ClosedResults(OpenResults):
    coded: bool
    withholds: bool
    outcomes: list[InterimOutcome]
    estimates: list[Estimate]
    readings: list[Reading]
    looks: list[Look]
    new_looks: list[int]  # by number
    revised_looks: list[Look]  # as the last report had them
    looks_planned: int
    path: list[PastReadings]
    changed_records: int


class ListedEvent(Record):
    term: str
    system: str
    onset: date | None
    exact: bool
    severity: str
    serious: bool
    marked_serious: bool
    fatal: bool
    hospitalized: bool


class Participant(Record):
    arm: str | None
    received: str | None
    enrolled: date
    site: str
    ended: date | None
    reason: str
    baseline: dict[str, float | str | None]
    outcomes: dict[str, Any]  # what can no longer change
    accrued: dict[str, float | None]  # what may grow, but should never shrink
    follow_up: dict[str, Any]  # each outcome as analyzed, and its days
    events: list[ListedEvent]


class Change(Record):
    """A difference in a participant's record from what an earlier report held."""

    participant: str
    since: date
    field: str
    name: str = ""
    before: str | None
    after: str | None


class Listings(Record):
    """`records.json`: participants' data, for the closed report's listings and to notice changes."""

    format: Literal[1] = 1
    participants: dict[str, Participant]
    flaws: list[tuple[str, str, str]]  # a kind, what it concerns, and a participant
    new_events: list[tuple[str, ListedEvent]] = []
    serious: list[tuple[str, ListedEvent, bool]] = []  # with whether each is new
    changes: list[Change] = []
