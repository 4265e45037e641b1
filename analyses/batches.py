"""The effect's posterior for thousands of simulated two-arm trials at once, from their sufficient statistics."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from analyses.arrays import Array, Index, softplus
from analyses.distributions import Normal
from analyses.errors import EngineError
from analyses.joint import Joint


@dataclass(frozen=True, eq=False)
class Batch:
    """Trials by points. Between the points, normal scores are taken as linear."""

    x: Array
    scores: Array

    @classmethod
    def of(cls, x: Array, cdf: Array) -> "Batch":
        return cls(np.broadcast_to(x, cdf.shape), special.ndtri(np.clip(cdf, 1e-15, 1 - 1e-15)))

    def below(self, value: float) -> Array:
        return np.asarray(special.ndtr(_interpolate(value, self.x, self.scores)))

    def quantile(self, p: float) -> Array:
        return _interpolate(special.ndtri(p), self.scores, self.x)


def _interpolate(value: float, xs: Array, ys: Array) -> Array:
    rows, right = np.arange(len(xs)), np.clip((xs < value).sum(axis=1), 1, xs.shape[1] - 1)
    share = (value - xs[rows, right - 1]) / np.maximum(xs[rows, right] - xs[rows, right - 1], 1e-300)
    return np.asarray(ys[rows, right - 1] + np.clip(share, 0, 1) * (ys[rows, right] - ys[rows, right - 1]))


def of_means(joint: Joint, sizes: Index, means: Array, squares: Array) -> Batch:
    """`means` is trials by arms, and `squares` the residual sums. Given the SD, normal priors are conjugate."""
    intercept, effect, residual = joint.priors
    assert isinstance(intercept, Normal)
    assert isinstance(effect, Normal)
    stated = (joint.stated @ np.linalg.inv(joint.model.as_written))[:2, :2]
    root = stated / np.array([[intercept.sd], [effect.sd]])
    # In this basis both the prior and the likelihood factorize.
    precision, basis = linalg.eigh(root.T @ root, np.array([[sizes.sum(), sizes[1]], [sizes[1], sizes[1]]]))
    precision = np.maximum(precision, 1e-300)
    expected = np.linalg.solve(stated @ basis, [intercept.mean, effect.mean])
    seen = np.linalg.solve(basis, np.array([means[:, 0], means[:, 1] - means[:, 0]])).T[:, None, :]
    df = sizes.sum() - 2
    sd = np.sqrt(squares / df)[:, None] * np.exp(np.linspace(-5, 9, 21) / np.sqrt(2 * df))
    variance = sd[:, :, None] ** 2
    spread = variance + 1 / precision
    marginal = -((seen - expected) ** 2 / spread + np.log(spread)).sum(axis=2) / 2
    weights = special.softmax(
        marginal + residual.logpdf(sd) + (1 - df) * np.log(sd) - squares[:, None] / 2 / sd**2, axis=1
    )
    if weights[:, [0, -1]].max() > 1e-3:
        raise EngineError("a prior lies too far from the simulated data")
    left = 1 / (1 / variance + precision)
    centers, sds = (left * (seen / variance + precision * expected)) @ basis[1], np.sqrt(left @ basis[1] ** 2)
    middle, reach = ((weights * each).sum(axis=1, keepdims=True) for each in (centers, sds))
    x = middle + reach * np.linspace(-6, 6, 25)
    return Batch.of(
        x, np.einsum("tk,tgk->tg", weights, special.ndtr((x[:, :, None] - centers[:, None]) / sds[:, None]))
    )


def of_counts(joint: Joint, sizes: Index, events: Index) -> Batch:
    """`events` is trials by arms. Each distinct count's likelihood is taken once, on a grid of log odds."""
    step = float(np.clip(0.4 / np.sqrt(sizes.max()), 0.02, 0.05))
    logits = np.arange(-12, 12, step)
    counts, places = zip(*(np.unique(each, return_inverse=True) for each in events.T), strict=True)
    control, treated = (
        special.softmax(each[:, None] * (logits + shift) - size * softplus(logits + shift), axis=1)
        for each, size, shift in zip(counts, sizes, (0, step / 2), strict=True)  # so that zero is the edge of a cell
    )
    to_theta, offsets = np.linalg.inv(joint.model.as_written).T, np.arange(-len(logits) // 2, len(logits) // 2)
    mass = np.empty((len(offsets), len(events)))
    for at, offset in enumerate(map(int, offsets)):
        rows = np.arange(max(0, -offset), len(logits) - max(0, offset))
        theta = np.column_stack([logits[rows], np.full(len(rows), (offset + 0.5) * step)]) @ to_theta
        mass[at] = ((control[:, rows] * np.exp(joint.log_prior(theta))) @ treated[:, rows + offset].T)[places]
    cdf = np.cumsum(mass, axis=0)
    if not cdf[-1].all():
        raise EngineError("a prior lies too far from the simulated data")
    return Batch.of((offsets + 1) * step, (cdf / cdf[-1]).T)
