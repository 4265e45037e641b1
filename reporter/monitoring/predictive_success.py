"""The predictive probability that an arm meets its outcome's criterion at the target size."""

import math

import numpy as np
from scipy import special

from analyses.core.arrays import Array, logistic, share_within
from analyses.core.posterior_batch import PosteriorBatch
from analyses.models.logistic import Logistic
from analyses.models.single import Binomial
from analyses.sequential import predictive_probability
from reporter.monitoring.interim import Fitted, Interim

MOST_ENUMERATED = 2000  # outcomes still to come in an arm
GRID = 301

ESTIMATES = 181  # from the data to come, at which the final analysis is tried


def predictive_success(interim: Interim, prior: str, arm: str | None) -> float:
    """`prior` predicts the data to come. The criterion's own prior judges them."""
    outcome = interim.endpoint.plan
    assert outcome.success is not None
    belief, judged = (interim.fits[name, arm] for name in (prior, outcome.success_prior))
    pair = [0, interim.allocation.labels.index(arm)] if arm else [0]
    now, more = (each[pair] for each in _information(interim))
    model, criterion = judged.fit.joint.model, outcome.success.probability
    region = judged.contrast.success_region()
    effect, sizes = judged.contrast.effect, np.round(more).astype(int).tolist()
    if isinstance(model, Binomial) and sizes[0] <= MOST_ENUMERATED:
        edges = np.union1d(effect.posterior.x, belief.contrast.effect.posterior.x)
        risks = (edges[1:] + edges[:-1]) / 2
        first, second = (
            np.diff(np.interp(edges, each.x, each.cdf))[None]
            for each in (belief.contrast.effect.posterior, effect.posterior)
        )
        wanted = share_within(risks, np.diff(edges), region)
        chance, final = predictive_probability.final_counts(first, second, wanted, (np.zeros(1), risks), (0, sizes[0]))
        return float(chance[final > criterion].sum())
    if type(model) is Logistic and len(model.parameters) == model.design.arms and max(sizes) <= MOST_ENUMERATED:
        return _by_two_counts(belief, judged, (sizes[0], sizes[1]), criterion)
    first, second = (PosteriorBatch.of_one(each.posterior, each.curve) for each in (belief.contrast.effect, effect))
    return float(
        predictive_probability.by_information(
            first, second, predictive_probability.growth(now, now + more), region, criterion, ESTIMATES
        )[0]
    )


def _information(interim: Interim) -> tuple[Array, Array]:
    """By arm: the outcomes or events so far, and how many more are expected."""
    cohort, outcome, y, day = interim.cohort, interim.endpoint.plan, interim.y, interim.day
    target, final = cohort.plan.monitoring.target, cohort.plan.monitoring.final
    assert target is not None
    members = np.array([interim.members(arm) for arm in range(len(interim.allocation.labels) or 1)])
    shares = np.array(target.shares(len(members)))[interim.allocation.planned]
    lacking = np.maximum(target.participants * shares - members.sum(axis=1), 0)
    unenrolled = lacking * max(target.participants - members.sum(), 0) / (lacking.sum() or 1)
    horizon = max(final.toordinal() - day, 0) if final else math.inf
    days_left = np.minimum(cohort.enrolled + (math.inf if outcome.due is None else outcome.due) - day, horizon)
    left, overdue = cohort.ended <= day, cohort.overdue(interim.key, day)
    waits = np.r_[days_left, horizon / 2 if outcome.due is None else outcome.due]  # the last is a newcomer's
    chances = outcome.chance_of_more(y, overdue, left & ~cohort.completed, np.maximum(waits, 0))
    has = outcome.informs(y)
    awaited = ~has & ~overdue & ~(left & outcome.recorded(y))
    return members @ (has * 1.0), members @ (awaited * chances[:-1]) + unenrolled * chances[-1]


def _by_two_counts(belief: Fitted, judged: Fitted, sizes: tuple[int, int], criterion: float) -> float:
    """On a grid of the two arms' log odds, with any further arm held at its median."""
    index, logits = judged.index, []
    for each in (belief, judged):
        assert each.fit.chains is not None
        written = each.fit.chains.written.reshape(-1, each.fit.chains.written.shape[-1])
        logits.append(np.column_stack([written[:, 0], written[:, :1] + written[:, 1:]]))
    lower, middle, upper = np.quantile(np.vstack(logits), [0.002, 0.5, 0.998], axis=0)
    axes = np.linspace(1.6 * lower - 0.6 * middle, 1.6 * upper - 0.6 * middle, GRID).T[[0, index]]
    control, treated = np.meshgrid(*axes, indexing="ij")
    points = np.tile(middle, (GRID**2, 1))
    points[:, 0], points[:, index] = control.ravel(), treated.ravel()
    points[:, 1:] -= points[:, :1]
    theta = judged.fit.joint.model.from_written(points)
    first, second = (
        special.softmax(each.fit.joint.log_density(theta)).reshape(GRID, GRID) for each in (belief, judged)
    )
    wanted = predictive_probability.wanted_risks(axes, *judged.contrast.outcome.success_region)
    chance, final = predictive_probability.final_counts(
        first, second, wanted, (logistic(axes[0]), logistic(axes[1])), sizes
    )
    return float(chance[final > criterion].sum())
