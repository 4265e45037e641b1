"""Multivariate t proposals, for importance sampling and for the independence sampler."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special
from scipy.stats import qmc

from analyses.core.arrays import Array, in_blocks
from analyses.engine.newton import Ellipsoids, LogDensity

REPLICATES = 8  # independently scrambled point sets, whose scatter measures the error


@dataclass(frozen=True)
class StudentPoints:
    """Points from a standard multivariate t, with their log density."""

    z: Array
    log_density: Array


def student_log_density(squares: Array, dimension: int | Array, df: float) -> Array:
    """The log density of the standard multivariate t, at these squared distances from its center."""
    constant = special.gammaln((df + dimension) / 2) - special.gammaln(df / 2) - dimension / 2 * np.log(df * np.pi)
    return np.asarray(constant - (df + dimension) / 2 * np.log1p(squares / df))


def _student(normal: Array, chi_square: Array, df: float) -> StudentPoints:
    z = normal / np.sqrt(chi_square / df)[:, None]
    return StudentPoints(z, student_log_density((z**2).sum(axis=1), z.shape[1], df))


def degrees_of_freedom(dimension: int, heavy: bool) -> float:
    """A proposal's degrees of freedom: few enough to bound the weights, yet not so few that most points miss."""
    return 3 + dimension / 2 if heavy else 6.0 + 2 * dimension


def random_points(dimension: int, count: int, df: float, rng: np.random.Generator) -> StudentPoints:
    """Independent draws from the standard multivariate t."""
    return _student(rng.standard_normal((count, dimension)), rng.chisquare(df, count), df)


@lru_cache(maxsize=8)
def sobol_points(dimension: int, count: int, df: float) -> StudentPoints:
    """Antithetic Sobol points of the standard multivariate t, replicate after replicate. No seed changes them."""
    half = count // REPLICATES // 2
    unit = np.stack([qmc.Sobol(dimension + 1, rng=replicate).random(half) for replicate in range(REPLICATES)]) + 2**-31
    normal, chi_square = special.ndtri(unit[..., :-1]), 2 * special.gammaincinv(df / 2, unit[..., -1])
    return _student(np.hstack([normal, -normal]).reshape(count, dimension), np.tile(chi_square, 2).ravel(), df)


def log_weights(target: LogDensity, proposals: Ellipsoids, points: StudentPoints) -> Array:
    """Log importance weights, proposals by points.

    The mean of a row's weights estimates the target's integral over that proposal's free coordinates.
    """
    batch, parameters = proposals.center.shape

    def heights(z: Array) -> Array:
        return target.log_density(proposals.points(z).reshape(-1, parameters)).reshape(batch, -1).T

    return in_blocks(heights, points.z, batch * parameters).T - points.log_density + proposals.log_volume[:, None]


def normalized_weights(log_weight: Array) -> Array:
    """The weights, scaled to sum to 1 in each row."""
    weights: Array = np.exp(log_weight - log_weight.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def efficiency(log_weight: Array) -> Array:
    """Kish's effective sample size of each row, sum(w)^2 / sum(w^2), as a share of the points."""
    return np.asarray(1 / (normalized_weights(log_weight) ** 2).sum(axis=1) / log_weight.shape[1])


def adapt(target: LogDensity, proposals: Ellipsoids, points: StudentPoints, watched: Array) -> tuple[Ellipsoids, Array]:
    """The proposals moved toward the target's mean and covariance for as long as that helps, and their log weights.

    This is adaptive importance sampling by moment matching. The log weights are proposals by points.
    `watched` weighs the proposals in judging the gain. All take the same steps, so that their errors stay alike.
    """
    dimension = points.z.shape[1]
    log_weight = log_weights(target, proposals, points)
    best, reached = (proposals, log_weight), float(watched @ efficiency(log_weight))
    for attempt in range(8):
        if reached > 0.85:
            break
        # A few huge weights would collapse the covariance, so the largest are truncated (Ionides 2008).
        weights = normalized_weights(log_weight)
        weights = np.minimum(weights, len(points.z) ** -0.5)
        weights /= weights.sum(axis=1, keepdims=True)
        mean = weights @ points.z
        spread = np.stack([(points.z.T * row) @ points.z for row in weights]) - mean[:, :, None] * mean[:, None]
        effective = 1 / (weights**2).sum(axis=1)[:, None, None]
        trust = effective / (effective + dimension**2)
        sphere = np.trace(spread, axis1=1, axis2=2)[:, None, None] / dimension * np.eye(dimension)
        covariance = 0.92 * (trust * spread + (1 - trust) * sphere) + 1e-6 * np.eye(dimension)
        center = proposals.center + (proposals.root @ mean[:, :, None])[:, :, 0]
        proposals = Ellipsoids(center, proposals.root @ np.linalg.cholesky(covariance))
        log_weight = log_weights(target, proposals, points)
        now = float(watched @ efficiency(log_weight))
        stalled = now < 1.1 * reached and (now > 0.3 or attempt > 2)
        if now > reached:
            best, reached = (proposals, log_weight), now
        if stalled:
            break
    return best
