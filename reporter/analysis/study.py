"""Analyse every outcome of a plan, and gather the results."""

import platform
from dataclasses import dataclass

import numpy as np
import scipy
from threadpoolctl import threadpool_limits

from reporter import __version__, results
from reporter.analysis import wording
from reporter.analysis.baseline import characteristic
from reporter.analysis.outcome import OutcomeAnalysis, Progress
from reporter.data.trial import Trial
from reporter.plan.schema import Plan


@dataclass(frozen=True)
class Analysis:
    results: results.Results
    outcomes: dict[str, OutcomeAnalysis]


def describe_trial(plan: Plan, trial: Trial) -> Analysis:
    """The counts and the priors, with no model fitted."""
    return _gather(plan, trial, [OutcomeAnalysis.prepare(plan, endpoint, trial.arms) for endpoint in trial.endpoints])


def analyze_trial(plan: Plan, trial: Trial, progress: Progress, keep_draws: bool = False) -> Analysis:
    outcomes = [OutcomeAnalysis.prepare(plan, endpoint, trial.arms) for endpoint in trial.endpoints]
    with threadpool_limits(1):  # the matrices are small, and one thread keeps every sum in the same order
        for outcome in outcomes:
            outcome.run(progress, keep_draws)
    return _gather(plan, trial, outcomes)


def _gather(plan: Plan, trial: Trial, outcomes: list[OutcomeAnalysis]) -> Analysis:
    estimates = [estimate for outcome in outcomes for estimate in outcome.estimates()]
    sizes = np.bincount(trial.arm, minlength=len(trial.arms)).tolist()
    record = results.Results(
        software={
            "bayes-reporter": __version__,
            "Python": platform.python_version(),
            "NumPy": np.__version__,
            "SciPy": scipy.__version__,
        },
        study=results.Study(**plan.study.model_dump(exclude={"seed"}), population=plan.data.population),
        settings=results.Settings(
            level=plan.report.level,
            interval=plan.report.interval,
            ratios=plan.report.ratios,
            style=plan.report.style,
            seed=plan.study.seed,
            **plan.mcmc.model_dump(),
        ),
        rules=wording.RULES,
        flow=results.Flow(
            rows=trial.rows,
            filtered=trial.filtered,
            no_arm=trial.no_arm,
            enrolled=trial.enrolled,
            participants=sum(sizes),
        ),
        arms=[results.Arm(label=label, n=n) for label, n in zip(trial.arms, sizes, strict=True)],
        baseline=[characteristic(covariate, trial.arm, len(trial.arms)) for covariate in trial.baseline],
        outcomes=[outcome.record() for outcome in outcomes],
        estimates=estimates,
        classical=[each for outcome in outcomes for each in outcome.classical],
        conclusions=[each for outcome in outcomes for each in outcome.conclusions(estimates)],
        findings=[each for outcome in outcomes for each in outcome.findings],
        checks=[each for outcome in outcomes for each in outcome.check_records()],
        fits=[each for outcome in outcomes for each in outcome.fits],
    )
    return Analysis(record, {outcome.key: outcome for outcome in outcomes})
