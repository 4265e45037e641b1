"""A covariance as `factors`: the entries of its Cholesky factor's inverse, row by row.

Their posterior is nearly normal (Bartlett, 1933).
"""

import numpy as np

from analyses.core.arrays import Array
from analyses.core.correlations import partial_correlations


def from_cholesky(roots: Array) -> Array:
    """The factors, points by entries, from Cholesky factors of covariances, points by visits by visits."""
    return np.asarray(np.linalg.inv(roots)[:, *np.tril_indices(roots.shape[1])])


def _as_matrices(factors: Array) -> Array:
    size = int((2 * factors.shape[1]) ** 0.5)
    matrices = np.zeros((len(factors), size, size))
    matrices[:, *np.tril_indices(size)] = factors
    return matrices


def sds_and_correlations(factors: Array) -> tuple[Array, Array]:
    """The SDs then the partial correlations, and their log Jacobian: NaN where a diagonal entry is negative."""
    root = np.tril(np.linalg.inv(_as_matrices(factors)))
    size, (partials, left) = root.shape[1], partial_correlations(root)
    sds, lower = left[:, :, 0], (slice(None), *np.tril_indices(size, -1))
    by_row = (size + 2) * np.log(np.diagonal(root, 0, 1, 2)) - np.log(sds)
    return np.hstack([sds, partials]), by_row.sum(axis=1) - np.log(left[lower]).sum(axis=1)


def swap_visits(factors: Array, place: int) -> tuple[Array, Array]:
    """The factors of the same covariance with the first visit and the one at `place` exchanged, and the log Jacobian.

    An impossible point stays so, by the sign of its first entry.
    """
    before = _as_matrices(factors)
    order = np.arange(size := before.shape[1])
    order[[0, place]] = place, 0
    after = np.flip(np.linalg.qr(before[:, :, order[::-1]], mode="r"), axis=(1, 2))
    old, new = (np.diagonal(each, 0, 1, 2) for each in (before, after))
    entries = (after * np.sign(new)[:, :, None])[:, *np.tril_indices(size)]
    entries[(old <= 0).any(axis=1), 0] *= -1
    return entries, np.log(np.abs(old / new)) @ np.arange(1, size + 1)
