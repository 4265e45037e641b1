"""How an effect's posterior moves with a normal prior's SD or mean, and where a conclusion tips."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import optimize
from scipy.interpolate import PchipInterpolator

from analyses.core.arrays import Array, Interval, share_within
from analyses.core.density import Density
from analyses.core.distributions import Normal
from analyses.core.likelihood_curve import LikelihoodCurve
from analyses.engine.importance import degrees_of_freedom, log_weights, normalized_weights, sobol_points
from analyses.engine.joint import JointPosterior
from analyses.engine.model import DerivedMeasure
from analyses.engine.newton import maximize

STEPS = 21  # priors in a sweep
# A derived measure is worked out at some values of the effect, with as many points at each as `WORK` likelihood terms
# allow. With the fewest, its probability is within about 0.005; with the most, within 0.0005.
FEWEST_POINTS, MOST_POINTS, WORK = 1024, 16384, 1 << 17
RANKS = (np.arange(400) + 0.5) / 400  # the probabilities at which its quantiles are kept

ClaimProbability = Callable[[Density], float]  # from the posterior of the effect


@dataclass(frozen=True, eq=False)
class Sweep:
    """The posterior under each of a rising series of priors."""

    values: Array  # the prior's log SD, or its mean
    quantiles: Array  # values by lower limit, median and upper limit
    probabilities: Array  # of the claim
    log_bayes_factors: Array  # for an effect against none
    tipping_points: list[float]  # where the claim's probability crosses the threshold, in order
    holds_at_start: bool


def _lowest_between(function: Callable[[float], float], values: Array, heights: Array) -> list[float]:
    """The minimum of `function` beside the lowest of its `heights` at `values`. Empty if it lies at an end."""
    at, step = int(heights.argmin()), values[1] - values[0]
    lower, upper = values[max(at - 1, 0)], values[min(at + 1, len(values) - 1)]
    if at in (0, len(values) - 1) and function(values[at] + step / (-100 if at else 100)) >= heights[at]:
        return []
    found = optimize.minimize_scalar(function, bounds=(lower, upper), args=(), options={"xatol": step / 1e4})
    return [float(found.x)]


def sweep_prior(
    curve: LikelihoodCurve,
    prior: Callable[[float], Normal],
    ends: Interval,
    probability: ClaimProbability,
    threshold: float,
    level: float,
) -> Sweep:
    """The posterior under `prior(value)` for values between `ends`, less those that reach beyond the curve.

    `level` is that of the equal-tailed interval. Where all values give one verdict, the other is sought between the
    neighbors of the value that comes nearest to it.
    """

    def excess(value: float) -> float:
        return probability(curve.posterior(prior(value), points=601)[0]) - threshold

    values = np.array([value for value in np.linspace(*ends, STEPS) if curve.covers(prior(value))])
    posteriors = [curve.posterior(prior(value), points=601) for value in values]
    probabilities = np.array([probability(density) for density, _ in posteriors])
    holds = dict(zip(values.tolist(), probabilities >= threshold, strict=True))
    if len(values) > 1 and len(set(holds.values())) == 1:  # the verdict may still change and change back
        sign = 1 if holds[values[0]] else -1
        for value in _lowest_between(lambda value: sign * excess(value), values, sign * (probabilities - threshold)):
            holds[value] = excess(value) >= 0
    quantiles = np.array([density.quantile(np.array([1 - level, 1, 1 + level]) / 2) for density, _ in posteriors])
    log_bayes_factors = np.array([log_evidence for _, log_evidence in posteriors]) - curve.at(0)
    brackets = [(start, end) for start, end in pairwise(sorted(holds)) if holds[start] != holds[end]]
    tipping_points = [optimize.brentq(excess, start, end, xtol=(end - start) / 1e4) for start, end in brackets]
    holds_at_start = bool((probabilities[:1] >= threshold).any())
    return Sweep(values, quantiles, probabilities, log_bayes_factors, tipping_points, holds_at_start)


@dataclass(frozen=True, eq=False)
class DerivedGivenEffect:
    """The posterior of a derived measure for each value of the effect, which no prior on the effect changes.

    Under any such prior, P(measure in region) is the mean of P(measure in region | effect) over the effect's posterior.
    """

    quantiles: PchipInterpolator  # from effects to the measure's quantiles at `RANKS`

    @classmethod
    def of(
        cls, joint: JointPosterior, index: int, derived: DerivedMeasure, typical: Density, reach: float, seed: int
    ) -> Self:
        """The measure's conditional posteriors, by importance sampling at some values of effect `index`.

        They lie within `reach` of the median of the `typical` posterior, and are densest near it.
        """
        count = int(np.clip(2 ** np.floor(np.log2(WORK / joint.model.cost)), FEWEST_POINTS, MOST_POINTS))
        steps = np.sinh(np.linspace(-1, 1, 41 if count > FEWEST_POINTS else 21) * np.arcsinh(reach / typical.spread))
        knots, target, free = typical.median + typical.spread * steps, joint.without_prior(index), len(joint.priors) - 1
        proposals = maximize(target, target.feasible(joint.modes[[0]].conditional(index, knots[None])))
        points, rng = sobol_points(free, count, degrees_of_freedom(free, heavy=False)), np.random.default_rng(seed)
        by_knot, quantiles = normalized_weights(log_weights(target, proposals, points)), []
        for u, weights in zip(proposals.points(points.z), by_knot, strict=True):
            values = joint.model.derived(target.constrain(u[weights > 0]), rng)[derived]
            quantiles.append(np.quantile(values, RANKS, weights=weights[weights > 0], method="inverted_cdf"))
        return cls(PchipInterpolator(knots, quantiles))

    def probability_of(self, region: Interval) -> ClaimProbability:
        """The function from a posterior of the effect to the probability that the measure lies in the region."""
        edges = np.unique(np.linspace(self.quantiles.x[:-1], self.quantiles.x[1:], 25))
        effects = (edges[1:] + edges[:-1]) / 2
        values, widths = self.quantiles(effects), np.abs(self.quantiles(effects, nu=1)) * np.diff(edges)[:, None]
        shares = share_within(values, widths, region).mean(axis=1)
        return lambda each: float(np.diff(np.interp(edges[1:-1], each.x, each.cdf), prepend=0, append=1) @ shares)

    def effect_at(self, value: float) -> float | None:
        """The effect at which the measure's median is `value`. None if there is none within reach."""
        knots = self.quantiles.x
        roots = PchipInterpolator(knots, np.median(self.quantiles(knots), axis=1)).solve(value, extrapolate=False)
        return min(roots.tolist(), key=lambda root: abs(root - np.median(knots)), default=None)
