"""The results of the open and the closed report for one cut-off, in the light of those issued before."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from reporter.estimation.posteriors import Fields
from reporter.monitoring import changes
from reporter.monitoring.allocation import Allocation
from reporter.monitoring.cohort import Cohort, Flaw
from reporter.monitoring.conduct import describe_conduct
from reporter.monitoring.guidelines import Guidelines
from reporter.monitoring.history import History, IssuedReport, Session
from reporter.plan.schema import Plan
from reporter.results.monitoring import ClosedResults, Edition, Listings, OpenResults, PastReadings, Totals
from reporter.results.record import Record

RESULTS, RECORDS, READINGS = "results.json", "records.json", "readings.json"


@dataclass(frozen=True, eq=False)
class Reports:
    """The maker of one cut-off's open and closed results."""

    plan: Plan
    cohort: Cohort
    cutoff: date
    history: History

    @property
    def day(self) -> int:
        return self.cutoff.toordinal()

    def _earlier(self, session: Session) -> tuple[list[IssuedReport], IssuedReport | None]:
        """The reports of earlier cut-offs, and the latest of this one."""
        issues = self.history.issues(session)
        return [issue for day, issue in issues.items() if day < self.cutoff], issues.get(self.cutoff)

    def open_results(self) -> OpenResults:
        """The pooled results, or those already issued if nothing changed. Flaws of outcomes are for the board alone.

        Which outcomes lack a date can tell of the outcomes themselves.
        """
        flaws = [each for each in self.cohort.flaws if each.day <= self.day and not each.kind.startswith("outcome")]
        results = describe_conduct(self.cohort.plan, self.cohort, self.day, flaws)
        results = results.model_copy(update={"plan": changes.plan_values(self.plan, closed=False)})
        earlier, issued = self._earlier("open")
        previous = earlier[-1].read(RESULTS, OpenResults) if earlier else None
        same_day = issued.read(RESULTS, OpenResults) if issued else None
        if same_day and _substance(same_day) == _substance(results):
            return same_day
        return OpenResults(**results.facts() | {"edition": _edition(results.plan, previous, same_day)})

    def closed_results(self, allocation: Allocation) -> tuple[ClosedResults, Listings]:
        """The results by arm and their listings, or those already issued for this cut-off if nothing has changed."""
        cohort, day = self.cohort, self.day
        armless = np.flatnonzero(cohort.present(day) & (allocation.assigned < 0))
        flaws = [each for each in cohort.flaws if each.day <= day]
        flaws += [Flaw("no_arm", "", cohort.ids[at], 0) for at in armless]
        untreated = [at for at in cohort.affected(day) if allocation.received[at] < 0 <= allocation.assigned[at]]
        flaws += [Flaw("event_untreated", "", cohort.ids[at], 0) for at in untreated]
        people, plan = changes.participants_on(cohort, allocation, day), changes.plan_values(self.plan, closed=True)
        plan |= {"arms.control": allocation.labels[0]} if self.plan.monitoring.coded and allocation.labels else {}
        listed = sorted(flaw[:3] for flaw in flaws)
        earlier, issued = self._earlier("closed")
        previous, before = _read_closed(earlier[-1]) if earlier else (None, None)
        same_day, replaced = _read_closed(issued) if issued else (None, None)
        if same_day and replaced and (same_day.plan, replaced.participants, replaced.flaws) == (plan, people, listed):
            return same_day, replaced
        changed = []
        for results, records in ((previous, before), (same_day, replaced)):
            if results and records:
                since = results.monitoring.cutoff
                then = changes.participants_on(cohort, allocation, since.toordinal())
                changed += changes.record_changes(records.participants, then, since)
        changed = list({change.model_copy(update={"since": self.cutoff}): change for change in changed}.values())
        news = changes.new_events(before.participants, people) if before else []
        known = before.participants if before else {}
        dead = {name for name, each in (known).items() if any(e.fatal for e in each.events)}
        fresh = {(name, event) for name, event in news if not (event.fatal and name in dead)}
        serious = [(name, e, (name, e) in fresh) for name, person in people.items() for e in person.events if e.serious]
        listings = Listings(participants=people, flaws=listed, new_events=news, serious=serious, changes=changed)
        own: dict[str, Any] = {"plan": plan, "edition": _edition(plan, previous, same_day)}
        own |= {"changed_records": len({change.participant for change in changed})}
        conduct = describe_conduct(self.plan, cohort, day, flaws, allocation).facts() | own
        return self._judged(conduct, allocation, earlier, previous), listings

    def _judged(
        self, conduct: Fields, allocation: Allocation, earlier: list[IssuedReport], previous: ClosedResults | None
    ) -> ClosedResults:
        """The account of the trial's conduct, with each outcome and guideline."""
        guidelines = Guidelines(self.cohort, allocation, self.day)
        interims = {key: guidelines.interim(key, self.day) for key in self.cohort.outcomes}
        shown = [interim for key, interim in interims.items() if not guidelines.is_withheld(key)]
        readings, looks, reported = guidelines.current(), guidelines.looks(), previous.looks if previous else []
        past = [issue.read(READINGS, PastReadings) for issue in earlier]
        return ClosedResults(
            **conduct,
            coded=self.plan.monitoring.coded,
            withholds=guidelines.withholds,
            outcomes=[interim.record(guidelines.is_withheld(key)) for key, interim in interims.items()],
            estimates=[each for interim in shown for each in interim.estimates()],
            readings=readings,
            looks=looks,
            new_looks=sorted({each.number for each in looks} - {each.number for each in reported}),
            revised_looks=[each for each in reported if each.verdict not in [look.verdict for look in looks]],
            looks_planned=len(self.plan.monitoring.looks),
            path=[*past, PastReadings(cutoff=self.cutoff, readings=readings)],
        )


def _read_closed(issue: IssuedReport) -> tuple[ClosedResults, Listings]:
    return issue.read(RESULTS, ClosedResults), issue.read(RECORDS, Listings)


def _substance(record: Record) -> dict[str, Any]:
    """What a report must differ in to be a revision: neither how it is stored, nor what is decided from the rest."""
    facts = {name: value for name, value in record.facts().items() if name not in ("format", "software", "edition")}
    return {name: _substance(value) if isinstance(value, Record) else value for name, value in facts.items()}


def _edition(plan: dict[str, str], previous: OpenResults | None, same_day: OpenResults | None) -> Edition:
    changed = [change for each in (previous, same_day) if each for change in changes.plan_changes(each.plan, plan)]
    revision = same_day.edition.revision + 1 if same_day else 0
    totals = Totals.copying(previous.monitoring) if previous else None
    return Edition(revision=revision, previous=totals, plan_changes=list(dict.fromkeys(changed)))
