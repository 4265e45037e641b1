"""Everything that the appendix reports beyond the manuscript's results."""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from reporter.base.errors import InputError
from reporter.base.files import Locate
from reporter.base.progress import Progress
from reporter.estimation.study import Analysis
from reporter.monitoring.allocation import read_allocation
from reporter.monitoring.cohort import read_cohort
from reporter.monitoring.guidelines import Guidelines
from reporter.monitoring.requirements import require_dates
from reporter.plan.schema import Plan
from reporter.regulatory.implications import implications
from reporter.regulatory.missing_data import tipping_points
from reporter.results.appendix import AppendixResults
from reporter.results.monitoring import Look, Reading
from reporter.results.simulation import SimulationResults
from reporter.trial.dataset import Replacement


def extend(
    plan: Plan,
    analysis: Analysis,
    simulated: SimulationResults | None,
    locate: Locate,
    data: Replacement,
    progress: Progress,
) -> AppendixResults:
    outcomes = analysis.outcomes.values()
    with threadpool_limits(1):
        progress("Weighing the priors and the missing data")
        implied = [each for outcome in outcomes for each in implications(outcome)]
        departures = [each for outcome in outcomes for each in tipping_points(outcome)]
        progress("Judging the interim looks")
        looks = _looks(plan, locate, data)
    return AppendixResults(
        **dict(analysis.results),
        implied=implied,
        departures=departures,
        looks=looks,
        standing=list(_standing(plan, analysis)),
        simulation=simulated,
    )


def _looks(plan: Plan, locate: Locate, data: Replacement) -> list[Look] | None:
    """As the board's reports judge them."""
    if not plan.monitoring.looks:
        return []
    try:
        require_dates(plan)
    except InputError:
        return None
    cohort, cutoff = read_cohort(plan, locate, data), plan.study.data_cutoff
    guidelines = Guidelines(
        cohort, read_allocation(plan, locate, data), cutoff.toordinal() if cutoff else cohort.last_day
    )
    with np.errstate(all="ignore"):
        return guidelines.looks(final=False)


def _standing(plan: Plan, analysis: Analysis) -> Iterator[Reading]:
    for name, rule in plan.monitoring.rules.items():
        outcome = plan.outcomes[rule.outcome]
        fit = outcome.primary_model, rule.prior, outcome.main_visit
        for each in analysis.outcomes[rule.outcome].contrasts:
            if (
                rule.every_report
                and rule.quantity != "predictive_success"
                and (each.model, each.prior.key, each.visit) == fit
            ):
                yield Reading.of(name, rule, each.arm, rule.of_benefit(each.p_benefit), look=0, applies=True)
