"""How an effect's posterior moves with a normal prior's SD or mean, and where a conclusion tips."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import optimize
from scipy.interpolate import PchipInterpolator

from analyses.core.arrays import Array, share_within
from analyses.core.curve import Curve
from analyses.core.density import Density
from analyses.core.distributions import Normal
from analyses.engine.importance import degrees_of_freedom, log_weights, normalized_weights, sobol_points
from analyses.engine.joint import Joint
from analyses.engine.model import Derived
from analyses.engine.newton import maximize

STEPS = 21
KNOTS, POINTS = 21, 1024  # values of the effect at which a derived measure is worked out, and points at each
RANKS = (np.arange(400) + 0.5) / 400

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


def sweep_prior(
    curve: Curve,
    prior: Callable[[float], Normal],
    ends: tuple[float, float],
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
    if values.size and not any(holds.values()) and 0 < (best := probabilities.argmax()) < len(values) - 1:
        # Equivalence may hold between two neighbors only.
        peak = optimize.minimize_scalar(
            lambda value: -excess(value), bounds=(values[best - 1], values[best + 1]), args=()
        )
        holds[float(peak.x)] = peak.fun <= 0
    return Sweep(
        values,
        np.array([density.quantile(np.array([1 - level, 1, 1 + level]) / 2) for density, _ in posteriors]),
        probabilities,
        np.array([log_evidence for _, log_evidence in posteriors]) - curve.at(0),
        [
            optimize.brentq(excess, start, end, xtol=(end - start) / 1e4)
            for start, end in pairwise(sorted(holds))
            if holds[start] != holds[end]
        ],
        bool((probabilities[:1] >= threshold).any()),
    )


@dataclass(frozen=True, eq=False)
class DerivedGivenEffect:
    """The posterior of a derived measure for each value of the effect, which no prior on the effect changes.

    Under any such prior, P(measure in region) is the mean of P(measure in region | effect) over the effect's posterior.
    """

    quantiles: PchipInterpolator  # from effects to the measure's quantiles at `RANKS`

    @classmethod
    def of(cls, joint: Joint, index: int, derived: Derived, typical: Density, reach: float, seed: int) -> Self:
        """The measure's conditional posteriors, by importance sampling at `KNOTS` values of effect `index`.

        They lie within `reach` of the median of the `typical` posterior, and are densest near it.
        """
        steps = np.sinh(np.linspace(-1, 1, KNOTS) * np.arcsinh(reach / typical.spread))
        knots, target, free = typical.median + typical.spread * steps, joint.without_prior(index), len(joint.priors) - 1
        proposals = maximize(target, target.feasible(joint.peaks[[0]].conditional(index, knots[None])))
        points, rng = sobol_points(free, POINTS, degrees_of_freedom(free, heavy=False)), np.random.default_rng(seed)
        by_knot, quantiles = normalized_weights(log_weights(target, proposals, points)), []
        for u, weights in zip(proposals.points(points.z), by_knot, strict=True):
            values = joint.model.derived(target.constrain(u[weights > 0]), rng)[derived]
            quantiles.append(np.quantile(values, RANKS, weights=weights[weights > 0], method="inverted_cdf"))
        return cls(PchipInterpolator(knots, quantiles))

    def probability(self, region: tuple[float, float], posterior: Density) -> float:
        """The probability that the measure lies in the region, under this posterior of the effect."""
        effects = np.clip((posterior.x[1:] + posterior.x[:-1]) / 2, *self.quantiles.x[[0, -1]])
        values, widths = self.quantiles(effects), np.abs(self.quantiles(effects, nu=1)) * np.diff(posterior.x)[:, None]
        return float(np.diff(posterior.cdf) @ share_within(values, widths, region).mean(axis=1))

    def effect_at(self, value: float) -> float | None:
        """The effect at which the measure's median is `value`. None if there is none within reach."""
        knots = self.quantiles.x
        roots = PchipInterpolator(knots, np.median(self.quantiles(knots), axis=1)).solve(value, extrapolate=False)
        return min(roots.tolist(), key=lambda root: abs(root - np.median(knots)), default=None)
