"""Analyse every outcome of a plan, and gather the results."""

import platform
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import scipy
from threadpoolctl import threadpool_limits

from reporter.base.executor import in_processes, is_forked_copy
from reporter.base.progress import Progress, silent
from reporter.base.version import VERSION
from reporter.estimation import thresholds
from reporter.estimation.baseline import characteristic
from reporter.estimation.diagnostic_tests import analyze_test
from reporter.estimation.harms import count_harms
from reporter.estimation.outcome import OutcomeAnalysis
from reporter.plan.schema import Plan
from reporter.results.analysis import StudyResults
from reporter.results.study import Arm, Flow, Guideline, SettingsRecord, StudyRecord
from reporter.trial.endpoint import Endpoint
from reporter.trial.trial import Trial


@dataclass(frozen=True)
class Analysis:
    """A trial's stored results, with each outcome's curves and draws."""

    results: StudyResults
    outcomes: dict[str, OutcomeAnalysis]

    def with_results(self, **parts: object) -> Self:
        """The same analysis, with these fields of its results replaced."""
        return replace(self, results=self.results.model_copy(update=parts))


def describe_trial(plan: Plan, trial: Trial, check_priors: bool = False) -> Analysis:
    """The counts and the priors, with no model fitted."""
    outcomes = [OutcomeAnalysis(plan, trial, endpoint) for endpoint in trial.endpoints]
    for outcome in outcomes:
        outcome.check_priors(outcome.priors if check_priors else ())
    return _gather(plan, trial, outcomes)


def analyze_trial(plan: Plan, trial: Trial, progress: Progress, keep_draws: bool = False) -> Analysis:
    """The full analysis of every outcome, which are shared among processes."""

    def run(endpoint: Endpoint) -> OutcomeAnalysis:
        outcome = OutcomeAnalysis(plan, trial, endpoint)
        outcome.run(silent if is_forked_copy() else progress, keep_draws)
        return outcome

    with threadpool_limits(1):  # the matrices are small, and one thread keeps every sum in the same order
        return _gather(plan, trial, in_processes([partial(run, endpoint) for endpoint in trial.endpoints]))


def software() -> dict[str, str]:
    """The versions of the software that computes the results."""
    python = platform.python_version()
    return {"bayes-reporter": VERSION, "Python": python, "NumPy": np.__version__, "SciPy": scipy.__version__}


def study_fields(plan: Plan) -> dict[str, Any]:
    """The fields that open every stored result."""
    study = plan.study.model_dump(exclude={"seed"}) | {"population": plan.data.population}
    compares = any(outcome.compares_arms for outcome in plan.outcomes.values())
    if not compares and plan.study.design in ("randomized", "nonrandomized"):
        study["design"] = "single_group"
    settings = SettingsRecord.copying(plan.report, plan.mcmc, plan.study)
    return {"software": software(), "study": StudyRecord(**study), "settings": settings}


def _gather(plan: Plan, trial: Trial, outcomes: list[OutcomeAnalysis]) -> Analysis:
    records: dict[str, Any] = defaultdict(list)
    for outcome in outcomes:
        for field, each in outcome.records.items():
            records[field] += each
    rows, sizes, arms = trial.rows, trial.sizes, len(trial.arms)
    total = sum(sizes) or None
    record = StudyResults(
        **study_fields(plan),
        rules=thresholds.RULES,
        flow=Flow.copying(rows, rows=rows.total, participants=total) if rows else Flow.without_rows(total),
        arms=[Arm(label=label, n=n or None) for label, n in zip(trial.arms, sizes, strict=False)],
        baseline=[characteristic(covariate, rows.arm, len(sizes)) for covariate in trial.baseline if rows],
        outcomes=[outcome.record() for outcome in outcomes],
        guidelines=[Guideline.of(name, rule) for name, rule in plan.monitoring.rules.items()],
        looks_planned=list(map(str, plan.monitoring.looks)),
        looks_by=plan.monitoring.looks_by,
        diagnostic_tests=[analyze_test(key, test, plan.report) for key, test in plan.diagnostic_tests.items()],
        harms=count_harms(plan, *trial.safety, arms or 1, arms) if trial.safety and "estimates" in records else None,
        **records,
    )
    return Analysis(record, {outcome.key: outcome for outcome in outcomes})
