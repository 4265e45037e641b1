"""Hamiltonian Monte Carlo (Neal, 2011), vectorized over chains, for posteriors that no single proposal covers."""

import numpy as np

from analyses.core.arrays import Array
from analyses.engine.newton import Differentiable, Ellipsoids

ACCEPTANCE = 0.85
MOST_STEPS = 48


def sample(
    target: Differentiable, shape: Ellipsoids, chains: int, iterations: int, burn_in: int, rng: np.random.Generator
) -> tuple[Array, float]:
    """Draws, chains by iterations by parameters with the burn-in, and the acceptance rate after it.

    `shape` gives the starting points and the first metric. The step size and the metric adapt during the burn-in.
    """
    root = shape.root[0]
    dimension = len(root)
    position = shape.points(0.5 * rng.standard_normal((chains, dimension)))[0]
    height, slope = target.log_density(position), target.gradient(position)
    log_step, steps_taken, acceptance = -0.25 * np.log(dimension), [], 0.0
    draws = np.empty((chains, iterations, dimension))
    for iteration in range(iterations):
        # A quarter turn makes a draw from a normal posterior independent of the last; jitter avoids resonance.
        duration = np.pi / 2 * rng.uniform(0.8, 1.4)
        steps = min(MOST_STEPS, int(np.ceil(duration / np.exp(log_step))))
        step = min(duration / steps, np.exp(log_step))
        momentum = rng.standard_normal((chains, dimension))
        energy = (momentum**2).sum(axis=1) / 2 - height
        trial, trial_slope = position, slope
        with np.errstate(all="ignore"):
            for _ in range(steps):
                momentum = momentum + step / 2 * trial_slope @ root
                trial = trial + step * momentum @ root.T
                trial_slope = target.gradient(trial)
                momentum += step / 2 * trial_slope @ root
            trial_height = target.log_density(trial)
            chance = np.nan_to_num(np.exp(np.minimum(0, energy + trial_height - (momentum**2).sum(axis=1) / 2)))
        moves = rng.random(chains) < chance
        position[moves], height[moves], slope[moves] = trial[moves], trial_height[moves], trial_slope[moves]
        draws[:, iteration] = position
        if iteration >= burn_in:
            acceptance += moves.mean() / (iterations - burn_in)
            continue
        log_step += (chance.mean() - ACCEPTANCE) * 2 / np.sqrt(10 + iteration % (burn_in // 3))
        steps_taken.append(log_step)
        if iteration + 1 in (burn_in // 3, 2 * (burn_in // 3)):
            root = _refined(root, draws[:, iteration // 3 : iteration].reshape(-1, dimension))
        if iteration + 1 == burn_in:
            log_step = np.mean(steps_taken[-burn_in // 6 :])
    return draws, acceptance


def _refined(root: Array, draws: Array) -> Array:
    """A root of the draws' covariance, shrunk toward the present one as far as the draws are too few."""
    dimension = len(root)
    covariance = np.atleast_2d(np.cov(np.linalg.solve(root, draws.T)))
    trust = len(draws) / (len(draws) + dimension**2)
    blended = trust * covariance + (1 - trust) * np.diag(np.diag(covariance)) + 1e-6 * np.eye(dimension)
    return np.asarray(root @ np.linalg.cholesky(blended))
