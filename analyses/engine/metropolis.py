"""Independence Metropolis-Hastings (Tierney, 1994). No proposal depends on the chain, so all are weighed at once."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special
from scipy.interpolate import make_interp_spline

from analyses.core.arrays import Array, in_blocks
from analyses.core.density import Density
from analyses.core.distributions import Mixture
from analyses.engine import importance
from analyses.engine.integration import Integration
from analyses.engine.joint import JointPosterior
from analyses.engine.newton import Differentiable

OVERDISPERSION = 1.1

Proposer = Callable[[int, np.random.Generator], tuple[Array, Array]]  # gives points, and their log density


def proposer(guide: Integration, joint: JointPosterior) -> Proposer:
    """A function that proposes points of the joint posterior, from the approximations that integrated one effect."""
    effect, mixture = joint.priors[guide.index], joint.priors[0]
    if not isinstance(mixture, Mixture):
        return partial(along_ridge, guide, guide.curve.posterior(effect)[0])
    posteriors, evidence = zip(*(part.curve.posterior(effect) for part in guide.parts), strict=True)
    chances = special.softmax(np.log(mixture.weights) + evidence)

    def by_parts(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """The part is sampled along with the point, so the target is the posterior times that part's share."""
        chosen = rng.choice(len(chances), count, p=chances)
        points, log_density = np.empty((count, len(joint.priors))), np.empty(count)
        for at in np.unique(chosen):
            own, height = along_ridge(guide.parts[at], posteriors[at], int((chosen == at).sum()), rng)
            share = mixture.shares(joint.prior_quantities(own)[:, 0])[at]
            points[chosen == at], log_density[chosen == at] = own, height + np.log(chances[at] / (share + 1e-300))
        return points, log_density

    return by_parts


def along_ridge(guide: Integration, posterior: Density, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Proposed points and their log density: the effect from a widened `posterior`, the rest from a t given it.

    The t is that of `guide.ridge`, and the points are `count` by parameters. The proposal decides only how fast the
    chains converge, so they remain a check on the integration.
    """
    scores = np.linspace(-6.5, 6.5, 261)
    edges, first = np.unique(posterior.quantile(special.ndtr(scores)), return_index=True)
    chances = np.diff(special.ndtr(scores[first] / OVERDISPERSION))
    cell = rng.choice(len(chances), count, p=chances / chances.sum())
    effect = edges[cell] + rng.random(count) * np.diff(edges)[cell]

    knots, ridge = guide.curve.knots, guide.ridge
    offsets = importance.random_points(ridge.root.shape[2], count, guide.df, rng)
    points: Array = make_interp_spline(knots, ridge.center, k=1)(effect)
    nearest = np.searchsorted((knots[1:] + knots[:-1]) / 2, effect)
    for knot in np.unique(nearest):
        points[nearest == knot] += offsets.z[nearest == knot] @ ridge.root[knot].T
    points, log_jacobian = guide.funnel.to_joint(points) if guide.funnel else (points, np.zeros(count))
    log_density = np.log(chances / np.diff(edges))[cell] + offsets.log_density - ridge.log_volume[nearest]
    return points, log_density - log_jacobian


def sample(
    target: Differentiable, propose: Proposer, chains: int, iterations: int, rng: np.random.Generator
) -> tuple[Array, float]:
    """Draws, chains by iterations by parameters, and the acceptance rate. Each chain starts at its own proposal.

    A move is accepted with probability min(1, w' / w), where w is the target's density over the proposal's.
    """
    points, log_density = propose(chains * iterations, rng)
    weights = in_blocks(target.log_density, points, points.shape[1]) - log_density
    hurdles = weights + rng.standard_exponential(len(weights))  # accept where this beats the current weight
    hurdles[::iterations] = np.inf
    accepted, current = [], -np.inf
    for step, (hurdle, weight) in enumerate(zip(hurdles.tolist(), weights.tolist(), strict=True)):
        if hurdle > current:
            accepted.append(step)
            current = weight
    states = np.repeat(accepted, np.diff(accepted, append=len(weights)))
    return points[states].reshape(chains, iterations, -1), len(accepted) / len(weights)
