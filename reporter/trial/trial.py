"""A trial as the analysis takes it, and as far as a plan alone tells it."""

from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import allocate
from reporter.base.errors import Problems
from reporter.outcomes import reader_of
from reporter.plan.monitoring import Target
from reporter.plan.schema import Plan
from reporter.trial.adverse_events import Event
from reporter.trial.arms import arm_labels, named_arms
from reporter.trial.covariates import Covariate
from reporter.trial.endpoint import Endpoint

PLANNED_PER_ARM = 100  # where the plan names no target


@dataclass(frozen=True, eq=False)
class Rows:
    """What became of the rows of the participants' file."""

    total: int
    filtered: int  # left out by `where`
    no_arm: int
    arm: Index  # of each of the rest
    enrolled: tuple[date, date] | None  # the first and the last day


@dataclass(frozen=True, eq=False)
class Trial:
    """A trial's arms, endpoints and baseline variables, ready for analysis."""

    arms: list[str]  # labels, control first; none for a single group
    endpoints: list[Endpoint]
    rows: Rows | None = None  # None where the plan itself holds the data
    baseline: list[Covariate] = field(default_factory=list)
    planned: bool = False  # the outcomes are placeholders
    draws: dict[str, list[Array]] = field(default_factory=dict)  # from other tools, by outcome
    safety: tuple[list[Event], Index] | None = None  # adverse events, and the arm that each row of the file received

    @property
    def sizes(self) -> list[int]:
        """The size of each arm, or of the single group. Zero where only an estimate is known."""
        groups = max(len(self.arms), 1)
        if self.rows:
            return list(map(int, np.bincount(self.rows.arm, minlength=groups)))
        designs = [endpoint.unadjusted_set.design for endpoint in self.endpoints]
        sizes = [np.bincount(design.arm, design.weights, groups) for design in designs]
        return [round(size) for size in np.max([np.zeros(groups), *sizes], axis=0)]


def planned_trial(plan: Plan) -> Trial:
    """The trial as far as the plan alone tells it. Outcomes that need rows get placeholders."""
    summaries = [reader_of(each).summary_rows() for each in plan.outcomes.values() if each.is_summarized]
    levels = named_arms(plan.arms, [name for summary in summaries for name in summary.arms]) if plan.arms else []
    labels, groups = arm_labels(levels), max(len(levels), 1)
    goal = plan.monitoring.target or Target(participants=PLANNED_PER_ARM * groups)
    target = goal.participants
    arm = np.repeat(np.arange(groups), allocate(np.array([target]), goal.shares(groups))[0])
    endpoints, problems = [], Problems()
    for key, outcome in plan.outcomes.items():
        with problems:
            if outcome.is_summarized:
                endpoints.append(Endpoint.of(key, outcome, []).with_summaries(levels))
            else:
                covariates = Covariate.placeholders(outcome.adjust, plan.variables, target)
                sites = Covariate.placeholders([*filter(None, [outcome.cluster])], plan.variables, target)
                sites = [replace(each, values=np.arange(target) % 7.0) for each in sites]
                subgroups = Covariate.placeholders(outcome.subgroups, plan.variables, target)
                endpoint = Endpoint.of(key, outcome, covariates)
                endpoint = replace(endpoint, cluster=next(iter(sites), None), subgroups=subgroups)
                endpoints.append(endpoint.with_rows(reader_of(outcome).placeholder(target), arm, labels))
    problems.stop_if_any()
    return Trial(labels, endpoints, planned=len(summaries) < len(endpoints))
