"""How the trial is going: enrollment, status, baseline, completeness and harms, pooled or by arm."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np

from analyses.core.arrays import Index
from analyses.sequential import enrollment
from reporter.estimation.baseline import characteristic
from reporter.estimation.harms import count_harms
from reporter.estimation.study import study_fields
from reporter.monitoring.allocation import Allocation
from reporter.monitoring.cohort import Cohort, Flaw
from reporter.plan.schema import Plan
from reporter.results.monitoring import Completeness, Conduct, Disposition, Enrollment, LabelledCount, OpenResults
from reporter.results.study import Arm, Flow
from reporter.trial.treatment_received import safety_arms

LONGEST_WAIT = 36_500  # days
FEWEST = 10  # participants, for a forecast
STALLED = 0.001  # the chance of so long a pause at the earlier rate, below which no forecast is made


def describe_conduct(
    plan: Plan, cohort: Cohort, day: int, flaws: Iterable[Flaw], allocation: Allocation | None = None
) -> OpenResults:
    """The trial's conduct by `day`, pooled if there is no `allocation`. Those with no arm form a last group."""
    present, arms = cohort.present(day), allocation.labels if allocation else []
    assigned = received = np.zeros(len(present), dtype=int)
    if allocation:
        armless = np.flatnonzero(allocation.assigned < 0).tolist()
        assigned = np.where(allocation.assigned < 0, len(arms), allocation.assigned)
        received = safety_arms(allocation.received, assigned, {*cohort.affected(day), *armless})
    assigned, received = np.where(present, [assigned, received], -1)
    labels = [*arms, ""] if arms and (assigned == len(arms)).any() else arms
    groups, enrolled = max(len(labels), 1), int(present.sum())

    def count(rows: Index) -> list[int]:
        return list(map(int, np.bincount(assigned[rows & present], minlength=groups)))

    def count_by(names: Sequence[str], rows: Index) -> list[LabelledCount]:
        array = np.array(names)
        common = Counter(array[rows & present].tolist())
        order = sorted(common, key=lambda name: (-common[name], name))
        counts = {name: count(rows & (array == name)) for name in order}
        return [LabelledCount(label=name, counts=each, total=sum(each)) for name, each in counts.items()]

    ended = cohort.ended <= day
    stages = {"ongoing": ~ended, "completed": ended & cohort.completed, "discontinued": ended & ~cohort.completed}
    by_stage = {stage: count(rows) for stage, rows in stages.items()}
    reasons = count_by(cohort.reasons, stages["discontinued"])
    status = Disposition(**by_stage, totals=list(map(sum, by_stage.values())), reasons=reasons)
    completeness = []
    for key, dated in cohort.outcomes.items():
        has, overdue = dated.endpoint.modeler.has_primary_value(cohort.values(key, day)), cohort.overdue(key, day)
        counts = {"recorded": count(has), "pending": count(~has & ~overdue), "missing": count(~has & overdue)}
        visit = dated.endpoint.timeline.visit_name
        completeness.append(Completeness(label=dated.endpoint.label, visit=visit, **counts))
    harms = count_harms(plan, cohort.events_by(day), received, groups, len(arms)) if plan.adverse_events else None
    quality = Counter((flaw.kind, flaw.subject) for flaw in flaws)
    monitoring = Conduct(
        cutoff=date.fromordinal(day),
        enrolled=enrolled,
        participants_with_adverse_event=sum(harms.any.participants) if harms else None,
        adverse_events=sum(harms.any.events) if harms else None,
        serious_events=sum(harms.serious.events) if harms and harms.serious else None,
        deaths=sum(harms.fatal.participants) if harms and harms.fatal else None,
        enrollment=_enrollment(cohort, day, count_by(cohort.sites, present) if plan.monitoring.site else []),
        status=status if plan.monitoring.discontinued else None,
        completeness=completeness,
        quality=[(*key, number) for key, number in sorted(quality.items())],
    )
    baseline = []
    for covariate in cohort.baseline:  # a level that only later participants have is not yet known
        row = characteristic(covariate.among(present), assigned[present], groups)
        baseline.append(row.model_copy(update={"categories": [each for each in row.categories if any(each.counts)]}))
    sizes = [Arm(label=label or "no arm recorded", n=n) for label, n in zip(labels, count(present), strict=False)]
    people = {"flow": Flow.without_rows(enrolled), "arms": sizes, "baseline": baseline if enrolled else []}
    return OpenResults(**study_fields(plan) | people, plan={}, harms=harms, monitoring=monitoring)


def _enrollment(cohort: Cohort, day: int, sites: list[LabelledCount]) -> Enrollment:
    target, ordered = cohort.plan.monitoring.target, np.sort(cohort.enrolled[cohort.present(day)]).astype(int)
    days, counts = np.unique(ordered, return_counts=True)
    n, stalled, forecast = len(ordered), False, []
    planned = completed = p_on_time = None
    if target and n:
        elapsed, wanted = day - ordered[0], target.participants - n
        if target.by and (span := target.by.toordinal() - ordered[0]) > 0:
            planned = round(target.participants * min(1, elapsed / span))
        if wanted <= 0:
            completed = date.fromordinal(ordered[target.participants - 1])
        elif n >= FEWEST and _has_stalled(ordered, day):
            stalled = True
        elif n >= FEWEST and elapsed:  # the first participant only starts the clock
            steps = np.unique(np.ceil(wanted * np.linspace(0.02, 1, 20) ** 2))
            tail = (1 - cohort.plan.report.level) / 2
            waits = [enrollment.waiting_days(n - 1, elapsed, steps, p) for p in (tail, 0.5, 1 - tail)]
            ends = day + np.ceil(np.minimum(waits, LONGEST_WAIT)).astype(int).T
            forecast = [(n + int(step), *map(date.fromordinal, row)) for step, row in zip(steps, ends, strict=True)]
            if target.by:
                p_on_time = enrollment.arrives_within(n - 1, elapsed, wanted, target.by.toordinal() - day)
    return Enrollment(
        days=list(map(date.fromordinal, days)),
        totals=np.cumsum(counts).tolist(),
        target=target.participants if target else None,
        by=target.by if target else None,
        planned=planned,
        completed=completed,
        stalled=stalled,
        forecast=forecast,
        p_on_time=p_on_time,
        sites=sites,
    )


def _has_stalled(enrolled: Index, day: int) -> bool:
    pause, span = day - enrolled[-1], max(np.ptp(enrolled), 1)
    return 1 - enrollment.arrives_within(len(enrolled) - 1, span, 1, pause) < STALLED
