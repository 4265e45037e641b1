"""Everything that the appendix reports beyond the manuscript's results."""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from reporter.base.files import Locate
from reporter.base.progress import Progress
from reporter.estimation.study import Analysis
from reporter.monitoring.allocation import read_allocation
from reporter.monitoring.cohort import read_cohort
from reporter.monitoring.guidelines import Guidelines
from reporter.monitoring.requirements import missing_dates
from reporter.plan.schema import Plan
from reporter.regulatory.missing_data import departures
from reporter.regulatory.prior_implications import implications
from reporter.results.analysis import StudyResults
from reporter.results.monitoring import Look, Reading
from reporter.trial.dataset import Replacement


def appendix_results(
    plan: Plan, analysis: Analysis, locate: Locate, data: Replacement, progress: Progress
) -> StudyResults:
    """The results with what only an appendix adds: implied priors, departures, and the monitoring rules' readings."""
    outcomes = analysis.outcomes.values()
    with threadpool_limits(1):
        progress("Weighing the priors and the missing data")
        implied = [each for outcome in outcomes for each in implications(outcome)]
        tipping = [each for outcome in outcomes for each in departures(outcome)]
        progress("Judging the interim looks")
        looks = _looks(plan, locate, data)
    standing = list(_standing(plan, analysis))
    return analysis.with_results(implied=implied, departures=tipping, looks=looks, standing=standing).results


def _looks(plan: Plan, locate: Locate, data: Replacement) -> list[Look] | None:
    """The interim looks as the board's reports judge them, or None if the plan dates no record."""
    if not plan.monitoring.looks:
        return []
    if any(missing_dates(plan)):
        return None
    cohort, cutoff = read_cohort(plan, locate, data), plan.study.data_cutoff
    day = cutoff.toordinal() if cutoff else cohort.last_day
    guidelines = Guidelines(cohort, read_allocation(plan, locate, data), day)
    with np.errstate(all="ignore"):
        return guidelines.looks(final=False)


def _standing(plan: Plan, analysis: Analysis) -> Iterator[Reading]:
    for name, rule in plan.monitoring.rules.items():
        if rule.every_report and rule.quantity != "predictive_success":
            for each in analysis.outcomes[rule.outcome].contrasts(rule.prior):
                yield Reading.of(name, rule, each.arm, rule.value(each.p_benefit), look=0, applies=True)
