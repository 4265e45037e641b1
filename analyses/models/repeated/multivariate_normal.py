"""The multivariate normal likelihood of repeated measures, from the sufficient statistics of each pattern of visits."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from analyses.core.arrays import Array, in_blocks
from analyses.core.correlations import UniformCorrelations, cholesky_parts
from analyses.core.distributions import Gamma
from analyses.engine.model import Parameter
from analyses.models.linear import LOG_ROOT_TWO_PI
from analyses.models.row_model import RowModel


class MultivariateNormalRegression(RowModel):
    """A linear model for each visit, with one unstructured covariance between them.

    `y` is rows by visits, with NaN where a visit was missed. Each row contributes the normal density of the visits
    that it has. `theta` holds each visit's coefficients in turn, each visit's SD, then the partial correlations.
    """

    @property
    def visits(self) -> int:
        return int(self.y.shape[1])

    @cached_property
    def _scales(self) -> Array:
        return np.asarray(np.nanstd(self.y, axis=0, ddof=1))

    @cached_property
    def _centers(self) -> Array:
        return np.asarray(np.nanmean(self.y, axis=0))

    def scale_of(self, parameter: Parameter) -> float:
        return float(self._scales[parameter.visit or 0])

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        visits, step = self.visits, self.design.size**-0.5
        own = list(enumerate(zip(self._centers.tolist(), self._scales.tolist(), strict=True)))
        means = [replace(each, visit=visit) for visit, moments in own for each in self.coefficient_parameters(*moments)]
        sds = [Parameter("residual_sd", Gamma(1, scale), scale, step, visit=visit) for visit, (_, scale) in own]
        prior, pairs = UniformCorrelations(size=visits), np.transpose(np.tril_indices(visits, -1)).tolist()
        partials = [Parameter("correlation", prior, 0, step, visit=later, place=first + 1) for later, first in pairs]
        return *means, *sds, *partials

    @cached_property
    def as_written(self) -> Array:
        matrix = np.eye(len(self.parameters))
        for start in range(0, self.visits * self.width, self.width):
            matrix[start, start + 1 : start + self.width] = -self.design.means
        return matrix

    @property
    def cost(self) -> int:
        return len(self._patterns[0]) * self.visits**2 * 6

    @cached_property
    def _patterns(self) -> tuple[Array, Array, Array, Array, Array]:
        """Sufficient statistics of each pattern of visits seen: its mask, size, X'X, X'Y and Y'Y, with Y centered."""
        seen, y, x = ~np.isnan(self.y), np.nan_to_num(self.y - self._centers), self.design.matrix
        patterns, member = np.unique(seen, axis=0, return_inverse=True)
        groups = [member == pattern for pattern in range(len(patterns))]
        xx, xy, yy = (np.array([a[rows].T @ b[rows] for rows in groups]) for a, b in ((x, x), (x, y), (y, y)))
        return 1.0 * (patterns[:, :, None] & patterns[:, None]), np.bincount(member) * 1.0, xx, xy, yy

    def _coefficients(self, theta: Array) -> Array:
        """The coefficients for the centered outcome, points by visits by coefficients."""
        centered = theta[:, : self.visits * self.width].reshape(len(theta), self.visits, self.width).copy()
        centered[:, :, 0] -= self._centers
        return centered

    def _roots(self, spreads: Array) -> tuple[Array, Array, Array]:
        """The two `cholesky_parts` and the covariance's Cholesky factor, from the SDs and partial correlations."""
        partial, left = cholesky_parts(spreads[:, self.visits :], self.visits)
        sds = np.clip(spreads[:, : self.visits], 1e-6 * self._scales, 1e9 * self._scales)
        return partial, left, sds[:, :, None] * partial * left

    def covariance_root(self, theta: Array) -> Array:
        """The Cholesky factor of the covariance, points by visits by visits."""
        return self._roots(theta[:, self.visits * self.width :])[2]

    def _precisions(self, root: Array) -> tuple[Array, Array]:
        """The inverse covariance of the visits seen, zero elsewhere, and its log determinant: points by patterns."""
        mask = self._patterns[0]
        padding = np.eye(self.visits) * (1 - mask + 1e-10 * self._scales**2 * mask)
        covariance = (root @ root.mT)[:, None] * mask + padding
        # Gauss-Jordan sweeps with the batch last are several times faster than LAPACK on many small matrices.
        swept, log_determinant = np.ascontiguousarray(covariance.transpose(2, 3, 0, 1)), np.zeros(covariance.shape[:2])
        for at in range(self.visits):
            pivot, column = swept[at, at].copy(), swept[at].copy()
            log_determinant -= np.log(pivot)
            swept -= column[:, None] * (column / pivot)
            swept[at] = swept[:, at] = column / pivot
            swept[at, at] = -1 / pivot
        return np.multiply(swept.transpose(2, 3, 0, 1), -mask, order="C"), log_determinant

    def _residuals(self, theta: Array) -> tuple[Array, Array]:
        """The residuals' products with X and with themselves, for points by patterns."""
        _, _, xx, xy, yy = self._patterns
        coefficients = self._coefficients(theta)[:, None]
        with_x = xy.mT - coefficients @ xx
        return with_x, yy - coefficients @ xy - with_x @ coefficients.mT

    def log_likelihood(self, theta: Array) -> Array:
        def of_block(block: Array) -> Array:
            precision, log_determinant = self._precisions(self.covariance_root(block))
            squares = np.einsum("mpij,mpij->m", precision, self._residuals(block)[1])
            constant = LOG_ROOT_TWO_PI * np.isfinite(self.y).sum()
            return np.asarray((log_determinant @ self._patterns[1] - squares) / 2 - constant)

        return in_blocks(of_block, theta, self.cost // 6)

    def gradient(self, theta: Array, uncertainty: Array | None = None) -> Array:
        """The gradient; or its mean, if the coefficients at each point are normal with the covariance `uncertainty`."""

        def of_block(block: Array) -> Array:
            spreads = block[:, self.visits * self.width : theta.shape[1]]
            partial, left, root = self._roots(spreads)
            precision, (with_x, squares) = self._precisions(root)[0], self._residuals(block)
            if uncertainty is not None:
                covariance = block[:, theta.shape[1] :].reshape(-1, *[self.visits, self.width] * 2)
                squares = squares + np.einsum("mvawb,pab->mpvw", covariance, self._patterns[2], optimize=True)
            by_pattern = precision @ squares @ precision - self._patterns[1][:, None, None] * precision
            by_root = by_pattern.sum(axis=1) @ root
            pull = by_root * root
            later = pull.sum(axis=2, keepdims=True) - np.cumsum(pull, axis=2)
            lower = (slice(None), *np.tril_indices(self.visits, -1))
            sds, partials = spreads[:, : self.visits], partial[lower]
            by_partial = (by_root * left * sds[:, :, None])[lower] - later[lower] * partials / (1 - partials**2)
            by_coefficient = (precision @ with_x).sum(axis=1).reshape(len(block), -1)
            return np.hstack([by_coefficient, pull.sum(axis=2) / sds, by_partial])

        points = theta if uncertainty is None else np.hstack([theta, uncertainty.reshape(len(theta), -1)])
        return in_blocks(of_block, points, self.cost // 6)

    def quadratic_form(self, spreads: Array, origin: Array) -> tuple[Array, Array, Array]:
        """The information I, slope g and height h of the log likelihood in the coefficients, for each row of `spreads`.

        At `origin` + d it is h + g'd - d'Id / 2. `spreads` holds the SDs and partial correlations.
        """
        size, (_, sizes, xx, _, _) = self.visits * self.width, self._patterns
        precision, log_determinant = self._precisions(self._roots(spreads)[2])
        with_x, squares = (each[0] for each in self._residuals(origin[None]))
        information = np.tensordot(precision, xx, (1, 0)).transpose(0, 1, 3, 2, 4).reshape(-1, size, size)
        slope = np.tensordot(precision, with_x, ((1, 3), (0, 1))).reshape(-1, size)
        height = (log_determinant @ sizes - np.tensordot(precision, squares, 3)) / 2
        return information, slope, height - LOG_ROOT_TWO_PI * np.isfinite(self.y).sum()
