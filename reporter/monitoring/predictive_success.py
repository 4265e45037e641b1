"""The predictive probability that an arm meets its outcome's criterion at the target size."""

import math

import numpy as np

from analyses.core.arrays import Array
from analyses.core.posterior_batch import PosteriorBatch
from analyses.sequential import predictive_probability
from reporter.monitoring.interim import Interim

ESTIMATES = 181  # from the data to come, at which the final analysis is tried


def predictive_success(interim: Interim, prior: str, arm: str | None) -> float:
    """The chance of meeting the criterion. `prior` predicts the data to come, and the criterion's own judges them."""
    outcome, claim = interim.endpoint.outcome, interim.endpoint.outcome.criterion
    assert claim is not None
    belief, judged = (interim.fits[name, arm] for name in (prior, outcome.criterion_prior))
    pair = [0, interim.allocation.labels.index(arm)] if arm else [0]
    now, more = (each[pair] for each in _information(interim))
    whole = np.round(more).astype(int).tolist()
    exact = interim.endpoint.timeline.exact_predictive_success(belief.fit, judged.fit, judged.index, whole)
    if exact is not None:
        return exact
    effects = belief.contrast.effect, judged.contrast.effect
    first, second = (PosteriorBatch.of_one(each.posterior, each.curve) for each in effects)
    growth, region = predictive_probability.information_ratio(now, now + more), judged.contrast.effect_region(claim)
    return float(
        predictive_probability.success_by_information(first, second, growth, region, claim.threshold, ESTIMATES)[0]
    )


def _information(interim: Interim) -> tuple[Array, Array]:
    """By arm: the outcomes or events so far, and how many more are expected."""
    cohort, timeline, y, day = interim.cohort, interim.endpoint.timeline, interim.y, interim.day
    target, final = cohort.plan.monitoring.target, cohort.plan.monitoring.final
    assert target is not None
    members = np.array([interim.members(arm) for arm in range(len(interim.allocation.labels) or 1)])
    shares = np.array(target.shares(len(members)))[interim.allocation.planned]
    lacking = np.maximum(target.participants * shares - members.sum(axis=1), 0)
    unenrolled = lacking * max(target.participants - members.sum(), 0) / (lacking.sum() or 1)
    horizon = max(final.toordinal() - day, 0) if final else math.inf
    due = timeline.outcome.due
    days_left = np.minimum(cohort.enrolled + (math.inf if due is None else due) - day, horizon)
    left, overdue = cohort.ended <= day, cohort.overdue(interim.key, day)
    waits = np.r_[days_left, horizon / 2 if due is None else due]  # the last is a newcomer's
    chances = timeline.chance_of_information(y, overdue, left & ~cohort.completed, np.maximum(waits, 0))
    has = timeline.adds_information(y)
    awaited = ~has & ~overdue & ~(left & timeline.modeler.has_primary_value(y))
    return members @ (has * 1.0), members @ (awaited * chances[:-1]) + unenrolled * chances[-1]
