"""The predictive probability that a trial ends in success (Spiegelhalter, Freedman and Blackburn, 1986).

Two posteriors take part: `belief` predicts the data to come, and `judged` is the one that the final analysis updates.
Success is a final probability of `region` above `criterion`.
"""

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Index, Interval, in_blocks, logistic, share_within
from analyses.core.density import Density
from analyses.core.posterior_batch import PosteriorBatch
from analyses.engine.fit import Fit

GRID = 301  # values of each arm's log odds


def share_in_region(logits: Array, measure: str, region: Interval) -> Array:
    """The share of each grid cell, control by treated, in which the measure lies in the region.

    `logits` holds the control arm's grid of log odds, and then the treated arm's.
    """
    log_risks, risks = special.log_expit(logits), logistic(logits)
    on_scale = {"log_odds_ratio": logits, "log_risk_ratio": log_risks, "risk_difference": risks}
    values = on_scale[measure][1] - on_scale[measure][0][:, None]
    return share_within(values, np.maximum(*np.abs(np.gradient(values))), region)


def log_choose(size: int | Index, chosen: Index) -> Array:
    """The logarithm of the binomial coefficient."""
    return np.asarray(-np.log(size + 1) - special.betaln(chosen + 1, size - chosen + 1))


def _binomial(size: int, risks: Array) -> Array:
    events = np.arange(size + 1)[:, None]
    return np.exp(log_choose(size, events) + special.xlogy(events, risks) + special.xlog1py(size - events, -risks))


def final_counts(
    belief: Array, judged: Array, wanted: Array, risks: tuple[Array, Array], sizes: tuple[int, int]
) -> tuple[Array, Array]:
    """The chance of each pair of future event counts, and the final probability of the region: control by treated.

    The first three arguments are on the grid of `risks`. `wanted` is the share of each cell in the region, and `sizes`
    are the outcomes to come in each arm.
    """
    control, treated = (_binomial(size, each) for size, each in zip(sizes, risks, strict=True))
    chance, total, inside = (control @ each @ treated.T for each in (belief, judged, judged * wanted))
    return chance / chance.sum(), inside / np.maximum(total, 1e-300)


def success_given_interim(chance: Array, won: Index, sizes: Index, events: Index) -> Array:
    """The probability of success in each trial, given its `events`, trials by arms, among the first `sizes` outcomes.

    `chance` and `won` are the prior predictive probability and the verdict of each pair of final counts.
    """
    counts, places = zip(*(np.unique(each, return_inverse=True) for each in events.T), strict=True)
    leads = []  # hypergeometric: the counts so far, by the final ones
    for seen, now, final in zip(counts, sizes, np.array(chance.shape) - 1, strict=True):
        later = np.arange(final + 1) - seen[:, None]
        possible = np.clip(later, 0, final - now)
        ways = log_choose(now, seen[:, None]) + log_choose(final - now, possible)
        leads.append(np.exp(np.where(later == possible, ways - log_choose(final, np.arange(final + 1)), -np.inf)))
    wins, total = ((leads[0] @ each @ leads[1].T)[places] for each in (chance * won, chance))
    return np.asarray(wins / np.maximum(total, 1e-300))


def information_ratio(now: Array, final: Array) -> Array:
    """The ratio of final to present information on a contrast, from the outcomes or events by arm (the last axis)."""
    return np.asarray((1 / np.maximum(now, 0.5)).sum(axis=-1) / (1 / np.maximum(final, 0.5)).sum(axis=-1))


def success_by_information(
    belief: PosteriorBatch, judged: PosteriorBatch, growth: Array, region: Interval, criterion: float, tried: int = 25
) -> Array:
    """Each trial's predictive probability, where the data to come add a normal likelihood to the exact one so far.

    `growth` is the ratio of final to present information. `tried` future estimates are judged, to find those at which
    the verdict changes.
    """
    x, mass = (judged.x[:, 1:] + judged.x[:, :-1]) / 2, np.diff(judged.cdf)
    wanted, log_mass = share_within(x, np.diff(judged.x), region), np.log(np.maximum(mass, 1e-300))
    least = 1e-8 / (judged.quantile(0.84) - judged.quantile(0.5)) ** 2
    sd, scores = np.maximum(judged.precision * (growth - 1), least)[:, None] ** -0.5, np.linspace(-4.5, 4.5, tried)
    estimates = np.column_stack([belief.quantile(p) for p in special.ndtr(scores)]) + sd * scores

    def final(trials: Array) -> Array:
        at = trials.astype(int)
        heights = log_mass[at, None] - ((estimates[at, :, None] - x[at, None]) / sd[at, None]) ** 2 / 2
        return np.asarray(np.einsum("teg,tg->te", special.softmax(heights, axis=2), wanted[at]))

    chances = np.clip(in_blocks(final, np.arange(len(x)) * 1.0, tried * x.shape[1]), 1e-15, 1 - 1e-15)
    excess = special.ndtri(chances) - special.ndtri(criterion)
    trial, at = np.nonzero(np.diff(excess > 0))
    crossings = estimates[trial, at] - excess[trial, at] * np.diff(estimates)[trial, at] / np.diff(excess)[trial, at]
    truth = (belief.x[trial, 1:] + belief.x[trial, :-1]) / 2
    above = (special.ndtr((truth - crossings[:, None]) / sd[trial]) * np.diff(belief.cdf[trial])).sum(axis=1)
    return np.clip((excess[:, 0] > 0) + np.bincount(trial, above * np.sign(excess[trial, at + 1]), len(x)), 0, 1)


def success_by_one_count(belief: Density, judged: Density, more: int, region: Interval, criterion: float) -> float:
    """The predictive probability of success for a single proportion, summed over the events among `more` outcomes."""
    edges = np.union1d(judged.x, belief.x)
    risks = (edges[1:] + edges[:-1]) / 2
    first, second = (np.diff(np.interp(edges, each.x, each.cdf))[None] for each in (belief, judged))
    wanted = share_within(risks, np.diff(edges), region)
    chance, final = final_counts(first, second, wanted, (np.zeros(1), risks), (0, more))
    return float(chance[final > criterion].sum())


def success_by_two_counts(
    belief: Fit, judged: Fit, index: int, more: tuple[int, int], measure: str, region: Interval, criterion: float
) -> float:
    """The predictive probability for an unadjusted logistic model, summed over the events among `more` outcomes.

    Those are in control and in arm `index`. It works on a grid of the two arms' log odds, with any further arm held at
    its median.
    """
    logits = []
    for each in (belief, judged):
        assert each.chains is not None
        written = each.chains.written.reshape(-1, each.chains.written.shape[-1])
        logits.append(np.column_stack([written[:, 0], written[:, :1] + written[:, 1:]]))
    lower, middle, upper = np.quantile(np.vstack(logits), [0.002, 0.5, 0.998], axis=0)
    axes = np.linspace(1.6 * lower - 0.6 * middle, 1.6 * upper - 0.6 * middle, GRID).T[[0, index]]
    control, treated = np.meshgrid(*axes, indexing="ij")
    points = np.tile(middle, (GRID**2, 1))
    points[:, 0], points[:, index] = control.ravel(), treated.ravel()
    points[:, 1:] -= points[:, :1]
    theta = judged.joint.model.from_written(points)
    first, second = (special.softmax(each.joint.log_density(theta)).reshape(GRID, GRID) for each in (belief, judged))
    wanted = share_in_region(axes, measure, region)
    chance, final = final_counts(first, second, wanted, (logistic(axes[0]), logistic(axes[1])), more)
    return float(chance[final > criterion].sum())
