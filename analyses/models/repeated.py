"""Repeated measures with an unstructured covariance. `y` has one column a visit, NaN where it was missed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import optimize, special

from analyses.arrays import Array, in_blocks
from analyses.classical import wald
from analyses.distributions import Beta, Gamma
from analyses.models.base import Classical, Parameter
from analyses.models.linear import LOG_ROOT_TWO_PI, even_bins, residual_features
from analyses.models.rows import RowModel

MANY_VISITS, FEW_ROWS = 5, 30  # beyond either, effective draws are dear


@dataclass(frozen=True, eq=False)
class Repeated(RowModel):
    """`theta` holds each visit's coefficients in turn, each visit's SD, then the partial correlations.

    Their beta priors make every correlation matrix equally likely (Lewandowski, Kurowicka and Joe, 2009).
    """

    primary: int  # the visit that checks and forecasts show

    @property
    def visits(self) -> int:
        return int(self.y.shape[1])

    @cached_property
    def scale(self) -> float:
        return float(np.nanstd(self.y, ddof=1))

    @cached_property
    def center(self) -> float:
        return float(np.nanmean(self.y))

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        visits, step = self.visits, self.design.size**-0.5
        shapes = [(visits - earlier) / 2 for earlier in range(visits)]
        return (
            *(replace(each, visit=visit) for visit in range(visits) for each in self.coefficients(self.center)),
            *(Parameter("residual_sd", Gamma(1, self.scale), self.scale, step, visit=visit) for visit in range(visits)),
            *(
                Parameter(
                    "correlation",
                    Beta(shapes[earlier], shapes[earlier], -1, 1),
                    0,
                    step,
                    visit=later,
                    place=earlier + 1,
                )
                for later, earlier in np.transpose(np.tril_indices(visits, -1)).tolist()
            ),
        )

    @cached_property
    def as_written(self) -> Array:
        matrix = np.eye(len(self.parameters))
        for start in range(0, self.visits * self.width, self.width):
            matrix[start, start + 1 : start + self.width] = -self.design.means
        return matrix

    @property
    def ess_target(self) -> int:
        return 2000 if self.visits > MANY_VISITS or self.design.size < FEW_ROWS else super().ess_target

    @property
    def cost(self) -> int:
        return len(self._patterns[0]) * self.visits**2 * 6

    @cached_property
    def _patterns(self) -> tuple[Array, Array, Array, Array, Array]:
        """Sufficient statistics of each pattern of visits seen: its mask, size, X'X, X'Y and Y'Y, with Y centered."""
        seen, y, x = ~np.isnan(self.y), np.nan_to_num(self.y - self.center), self.design.matrix
        patterns, member = np.unique(seen, axis=0, return_inverse=True)
        groups = [member == pattern for pattern in range(len(patterns))]
        xx, xy, yy = (np.array([a[rows].T @ b[rows] for rows in groups]) for a, b in ((x, x), (x, y), (y, y)))
        return 1.0 * (patterns[:, :, None] & patterns[:, None]), np.bincount(member) * 1.0, xx, xy, yy

    def _coefficients(self, theta: Array) -> Array:
        """Points by visits by coefficients, for the centered outcome."""
        centered = theta[:, : self.visits * self.width].reshape(len(theta), self.visits, self.width).copy()
        centered[:, :, 0] -= self.center
        return centered

    def _roots(self, spreads: Array) -> tuple[Array, Array, Array]:
        """From SDs and partial correlations: those as a matrix, what each row has left, and the covariance's root."""
        partial = np.tile(np.eye(self.visits), (len(spreads), 1, 1))
        partial[:, *np.tril_indices(self.visits, -1)] = np.clip(spreads[:, self.visits :], -1 + 1e-6, 1 - 1e-6)
        left = np.ones_like(partial)
        left[:, :, 1:] = np.sqrt(np.cumprod(1 - partial[:, :, :-1] ** 2, axis=2))
        return (
            partial,
            left,
            np.clip(spreads[:, : self.visits, None], 1e-6 * self.scale, 1e9 * self.scale) * partial * left,
        )

    def root(self, theta: Array) -> Array:
        return self._roots(theta[:, self.visits * self.width :])[2]

    def _precisions(self, root: Array) -> tuple[Array, Array]:
        """Points by patterns: the inverse covariance of the visits seen, zero elsewhere; and its log determinant."""
        mask = self._patterns[0]
        covariance = (root @ root.mT)[:, None] * mask + np.eye(self.visits) * (1 - mask + 1e-10 * self.scale**2 * mask)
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
        """Points by patterns: the residuals' products with X, and with themselves."""
        _, _, xx, xy, yy = self._patterns
        coefficients = self._coefficients(theta)[:, None]
        with_x = xy.mT - coefficients @ xx
        return with_x, yy - coefficients @ xy - with_x @ coefficients.mT

    def log_likelihood(self, theta: Array) -> Array:
        def of_block(block: Array) -> Array:
            precision, log_determinant = self._precisions(self.root(block))
            squares = np.einsum("mpij,mpij->m", precision, self._residuals(block)[1])
            return np.asarray(
                (log_determinant @ self._patterns[1] - squares) / 2 - LOG_ROOT_TWO_PI * np.isfinite(self.y).sum()
            )

        return in_blocks(of_block, theta, self.cost // 6)

    def gradient(self, theta: Array) -> Array:
        def of_block(block: Array) -> Array:
            spreads = block[:, self.visits * self.width :]
            partial, left, root = self._roots(spreads)
            precision, (with_x, squares) = self._precisions(root)[0], self._residuals(block)
            by_root = (precision @ squares @ precision - self._patterns[1][:, None, None] * precision).sum(
                axis=1
            ) @ root
            pull = by_root * root
            later = pull.sum(axis=2, keepdims=True) - np.cumsum(pull, axis=2)
            lower = (slice(None), *np.tril_indices(self.visits, -1))
            sds = spreads[:, : self.visits]
            by_partial = (by_root * left * sds[:, :, None])[lower] - later[lower] * partial[lower] / (
                1 - partial[lower] ** 2
            )
            return np.hstack(
                [(precision @ with_x).sum(axis=1).reshape(len(block), -1), pull.sum(axis=2) / sds, by_partial]
            )

        return in_blocks(of_block, theta, self.cost // 6)

    def _means(self, theta: Array) -> Array:
        return self.design.matrix @ self._coefficients(theta).mT + self.center

    def simulate(self, theta: Array, rng: np.random.Generator) -> Array:
        return self._means(theta) + rng.standard_normal((len(theta), *self.y.shape)) @ self.root(theta).mT + 0 * self.y

    def trajectories(self, theta: Array) -> Array:
        """Points by visits by arms: the mean at the average of the covariates."""
        coefficients, arms = self._coefficients(theta), self.design.arms
        contrasts = np.eye(arms)[:, 1:] - self.design.means[: arms - 1]
        return self.center + coefficients[:, :, :1] + coefficients[:, :, 1:arms] @ contrasts.T

    def standardized(self, theta: Array) -> Array:
        return self.trajectories(theta)[:, self.primary]

    def discrepancies(self, y: Array, theta: Array) -> dict[str, Array]:
        seen, start = ~np.isnan(self.y), self.visits * self.width
        residuals = (y - self._means(theta)) / theta[:, None, start : start + self.visits]
        return residual_features(residuals[:, seen], self.design.membership[np.nonzero(seen)[0]])

    @property
    def bins(self) -> Array:
        return even_bins(self.y[~np.isnan(self.y)], self.scale)

    def binned(self, y: Array) -> Array:
        return y[..., self.primary]

    def overall(self, y: Array) -> Array:
        return np.asarray(np.nanmean(y[..., self.primary], axis=1))

    def quadratic(self, spreads: Array, origin: Array) -> tuple[Array, Array, Array]:
        """The log likelihood in the coefficients, about `origin`: its information, slope and height."""
        size, (_, sizes, xx, _, _) = self.visits * self.width, self._patterns
        precision, log_determinant = self._precisions(self._roots(spreads)[2])
        with_x, squares = (each[0] for each in self._residuals(origin[None]))
        information = np.tensordot(precision, xx, (1, 0)).transpose(0, 1, 3, 2, 4).reshape(-1, size, size)
        slope = np.tensordot(precision, with_x, ((1, 3), (0, 1))).reshape(-1, size)
        height = (log_determinant @ sizes - np.tensordot(precision, squares, 3)) / 2
        return information, slope, height - LOG_ROOT_TWO_PI * np.isfinite(self.y).sum()

    def _generalized_least_squares(self, u: Array) -> tuple[Array, Array, Array]:
        """For log SDs and inverse tanh partial correlations: the restricted deviance, coefficients and information."""
        origin = np.array([each.start for each in self.parameters[: self.visits * self.width]])
        spreads = self.scale * np.exp(u[:, : self.visits]), np.tanh(u[:, self.visits :])
        information, slope, height = self.quadratic(np.hstack(spreads), origin)
        step = np.linalg.solve(information, slope[:, :, None])[:, :, 0]
        return np.linalg.slogdet(information)[1] - 2 * height - (slope * step).sum(axis=1), origin + step, information

    def classical(self, level: float) -> list[Classical | None]:
        """Restricted maximum likelihood, with t intervals on each visit's residual degrees of freedom."""
        count, size = self.visits * (self.visits + 1) // 2, self.visits * self.width
        probes = 1e-5 * np.vstack([np.zeros(count), np.eye(count), -np.eye(count)])

        def deviance(u: Array) -> tuple[float, Array]:
            values = self._generalized_least_squares(u + probes)[0] / self.design.size
            return float(values[0]), (values[1 : count + 1] - values[count + 1 :]) / 2e-5

        best = optimize.minimize(
            deviance, np.zeros(count), jac=True, method="L-BFGS-B", bounds=[(-6, 6)] * count, tol=1e-13
        ).x
        _, coefficients, information = self._generalized_least_squares(best[None])
        written = self.as_written[:size, :size]
        errors = np.sqrt(np.diag(written @ np.linalg.inv(information[0]) @ written.T))
        critical = special.stdtrit(
            np.repeat(np.isfinite(self.y).sum(axis=0) - self.width, self.width) * 1.0, (1 + level) / 2
        )
        return [wald(*each) for each in zip(written @ coefficients[0], errors, critical, strict=True)]
