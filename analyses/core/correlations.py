"""Correlation matrices as partial correlations, and the prior under which each correlation is uniform."""

from dataclasses import dataclass

import numpy as np

from analyses.core.arrays import Array
from analyses.core.distributions import Beta

LARGEST = 1 - 1e-6  # a partial correlation beyond this counts as this


def cholesky_parts(partials: Array, size: int) -> tuple[Array, Array]:
    """Two arrays, points by `size` by `size`, whose elementwise product is the correlation matrix's Cholesky factor.

    The first holds the `partials` below a unit diagonal. The second holds the SD of the row's variable given the
    variables before the column.
    """
    partial = np.tile(np.eye(size), (len(partials), 1, 1))
    partial[:, *np.tril_indices(size, -1)] = np.clip(partials, -LARGEST, LARGEST)
    left = np.ones_like(partial)
    left[:, :, 1:] = np.sqrt(np.cumprod(1 - partial[:, :, :-1] ** 2, axis=2))
    return partial, left


def partial_correlations(factor: Array) -> tuple[Array, Array]:
    """The partial correlations and conditional SDs of `cholesky_parts`, from Cholesky factors of any scale."""
    left = np.sqrt(np.cumsum(factor[:, :, ::-1] ** 2, axis=2)[:, :, ::-1])
    lower = (slice(None), *np.tril_indices(factor.shape[1], -1))
    return factor[lower] / left[lower], left


@dataclass(frozen=True)
class UniformCorrelations(Beta):
    """Each correlation is uniform, whatever the `size` of the matrix R (Barnard, McCulloch and Meng, 2000).

    The density is that of a uniform R, times |R|^-(size + 1) and each diagonal entry of its inverse to half that power.
    A uniform R itself would all but rule out many high correlations, and shrink the SDs to make up for it.
    Its arguments are the partial correlations, row by row, each given the variables before its column.
    """

    alpha: float = 1
    beta: float = 1
    lower: float = -1
    upper: float = 1
    size: int = 2

    @property
    def _uniform_matrix(self) -> list[Beta]:
        """The priors that make every R equally likely (Lewandowski, Kurowicka and Joe, 2009)."""
        return [Beta(shape, shape, -1, 1) for shape in (self.size - np.tril_indices(self.size, -1)[1]) / 2]

    def _inverse_factor(self, x: Array) -> Array:
        return np.asarray(np.linalg.inv(np.multiply(*cholesky_parts(x, self.size))))

    def joint_logpdf(self, x: Array) -> Array:
        x = np.clip(x, -LARGEST, LARGEST)
        uniform = np.sum([prior.logpdf(each) for prior, each in zip(self._uniform_matrix, x.T, strict=True)], axis=0)
        log_diagonal = np.log((self._inverse_factor(x) ** 2).sum(axis=1)).sum(axis=1)
        return np.asarray(uniform - (self.size + 1) * (np.log1p(-(x**2)).sum(axis=1) + log_diagonal / 2))

    def joint_score(self, x: Array) -> Array:
        x = np.clip(x, -LARGEST, LARGEST)
        (partial, left), inverse = cholesky_parts(x, self.size), self._inverse_factor(x)
        precision, (rows, columns) = inverse.mT @ inverse, np.tril_indices(self.size, -1)
        by_factor = (self.size + 1) * (precision / np.diagonal(precision, 0, 1, 2)[:, None]) @ inverse.mT
        later = np.cumsum((by_factor * partial * left)[:, :, ::-1], axis=2)[:, :, ::-1][:, rows, columns + 1]
        return np.asarray((by_factor * left)[:, rows, columns] + (self.size + 4 + columns - later) * x / (1 - x**2))

    def joint_quantile(self, p: Array) -> Array:
        """Draws from the prior if `p` is uniform, though not quantiles: R is a uniform matrix's inverse, rescaled."""
        uniform = np.column_stack([prior.quantile(each) for prior, each in zip(self._uniform_matrix, p.T, strict=True)])
        return partial_correlations(np.flip(self._inverse_factor(uniform).mT, axis=(1, 2)))[0]
