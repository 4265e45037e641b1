"""The posterior of a repeated-measures model, with its coefficients integrated out by formula.

They are exactly normal given a point `x`: the covariance's `factors`, and then a mixing coordinate for each t prior.
A t is a normal whose precision has a gamma distribution, and that precision is a power of the coordinate.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Index, in_blocks
from analyses.core.distributions import Distribution, StudentT
from analyses.engine.joint import JointPosterior
from analyses.models.repeated import inverse_cholesky
from analyses.models.repeated.multivariate_normal import MultivariateNormalRegression

POWER = 6  # this power makes a coordinate's posterior close to normal, whether or not its prior fits the data


def _as_student(prior: Distribution) -> tuple[float, ...]:
    """The location, scale and degrees of freedom of a normal or t prior."""
    return (prior.location, prior.scale, prior.df) if isinstance(prior, StudentT) else (*(prior.moments or ()), np.inf)


@dataclass(frozen=True)
class CovariancePosterior:
    """The marginal posterior of `x`: the covariance, and the precisions of any t priors."""

    joint: JointPosterior
    model: MultivariateNormalRegression
    first: ClassVar[int] = 0  # the visit that its factors put first

    @property
    def size(self) -> int:
        """The number of coefficients."""
        return self.model.visits * self.model.width

    @property
    def factor_size(self) -> int:
        """The number of entries in the covariance's factor."""
        return len(self.joint.priors) - self.size

    @cached_property
    def t_priors(self) -> Index:
        """The indices of the coefficients that have t priors."""
        return np.flatnonzero([isinstance(prior, StudentT) for prior in self.joint.priors[: self.size]])

    @cached_property
    def mixing_indicators(self) -> Index:
        """Whether a coordinate of `x` mixes the prior of an effect, coordinates by effects."""
        return np.equal.outer(np.r_[np.full(self.factor_size, -1), self.t_priors], self.model.effects)

    @cached_property
    def _priors(self) -> Array:
        """The coefficients' priors, as rows of locations, scales and degrees of freedom."""
        return np.transpose([_as_student(prior) for prior in self.joint.priors[: self.size]])

    @cached_property
    def _of_spreads(self) -> JointPosterior:
        return replace(self.joint, flat=frozenset(range(self.size)))

    @cached_property
    def _origin(self) -> Array:
        return self.joint.start.center

    def _deviations(self, coefficients: Array) -> Array:
        return np.asarray(coefficients @ self.joint.prior_matrix[: self.size, : self.size].T - self._priors[0])

    def _precisions(self, x: Array) -> Array:
        """The precisions of the coefficients' priors at each point. If all are normal, one row serves for all."""
        precisions = np.tile(self._priors[1] ** -2, (len(x) if self.t_priors.size else 1, 1))
        precisions[:, self.t_priors] *= x[: len(precisions), self.factor_size :] ** POWER
        return precisions

    def _gammas(self, coefficients: Array | None) -> tuple[Array, Array]:
        """The shapes and rates of the t priors' relative precisions: beforehand, or given the coefficients."""
        _, scale, df = self._priors[:, self.t_priors]
        if coefficients is None:
            return df / 2, df / 2
        return (df + 1) / 2, (df + (self._deviations(coefficients)[:, self.t_priors] / scale) ** 2) / 2

    def mixing_log_density(self, x: Array, coefficients: Array | None = None) -> Array:
        """The log density of each mixing coordinate, points by t priors: beforehand, or given the coefficients."""
        (shape, rate), mixing = self._gammas(coefficients), x[:, self.factor_size :]
        heights = special.xlogy(POWER * shape - 1, np.abs(mixing)) + shape * np.log(rate) - rate * mixing**POWER
        return np.where(mixing > 0, heights + np.log(POWER) - special.gammaln(shape), -np.inf)

    def _unconstrained(self, x: Array, coefficients: Array) -> tuple[Array, Array]:
        """The joint posterior's coordinates, and their log Jacobian. An impossible point goes to the origin."""
        with np.errstate(all="ignore"):
            spreads, log_jacobian = inverse_cholesky.sds_and_correlations(x[:, : self.factor_size])
            u = self.joint.unconstrain(np.hstack([coefficients, spreads]))
            log_jacobian -= self.joint.log_jacobian(u)
        possible = np.isfinite(log_jacobian)
        return np.where(possible[:, None], u, self._origin), np.where(possible, log_jacobian, -np.inf)

    def integrate_coefficients(self, x: Array) -> tuple[Array, Array, Array]:
        """The log density of data and factors given the rest of `x`, and the coefficients' mean and covariance."""
        origin, stated = self._origin[0, : self.size], self.joint.prior_matrix[: self.size, : self.size]
        u, log_jacobian = self._unconstrained(x, np.tile(origin, (len(x), 1)))
        precisions, deviations = self._precisions(x), self._deviations(origin)
        with np.errstate(all="ignore"):
            information, slope, height = self.model.quadratic_form(self.joint.constrain(u)[:, self.size :], origin)
            information += (stated.T * precisions[:, None]) @ stated
            slope -= precisions * deviations @ stated
            covariance = np.linalg.inv(information)
            step = (covariance @ slope[:, :, None])[:, :, 0]
            height += (np.log(precisions) - precisions * deviations**2).sum(axis=1) / 2
            height += ((slope * step).sum(axis=1) - np.linalg.slogdet(information)[1]) / 2
            height += self._of_spreads.log_prior(u) + log_jacobian
        return np.where(np.isfinite(height), height, -np.inf), origin + step, covariance

    def log_density(self, u: Array) -> Array:
        """The log marginal posterior density at each point, in the coordinates `x`."""

        def of_block(x: Array) -> Array:
            return np.asarray(self.integrate_coefficients(x)[0] + self.mixing_log_density(x).sum(axis=1))

        return in_blocks(of_block, u, self.size**2)

    def effect_parabolas(self, x: Array) -> Array:
        """The log density as a quadratic in each effect, less that one's prior: points by effects by powers 0-2."""
        effects, (height, mean, covariance) = self.model.effects, self.integrate_coefficients(x)
        own = self.mixing_indicators[self.factor_size :]
        others = np.where(own, 0, self.mixing_log_density(x)[:, :, None]).sum(axis=1)
        mean, sharpness = mean[:, effects], 1 / covariance[:, effects, effects]
        location, precision = self._priors[0, effects], self._precisions(x)[:, effects]
        at_zero = (np.log(sharpness / precision) - sharpness * mean**2 + precision * location**2) / 2
        slope, bend = sharpness * mean - precision * location, (precision - sharpness) / 2
        return np.stack([height[:, None] + others + at_zero, slope, bend], axis=2)

    def swap_visits(self, x: Array) -> tuple[Array, Array]:
        """The same points, and a log Jacobian of zero: only `CovarianceGivenEffect` reorders the visits."""
        return x, np.zeros(len(x))

    def from_joint(self, u: Array, rng: np.random.Generator) -> Array:
        """A point `x` for each point `u` of the joint posterior. Its mixing coordinates are drawn given `u`."""
        theta = self.joint.constrain(u)
        shape, rate = self._gammas(theta[:, : self.size])
        factors = inverse_cholesky.from_cholesky(self.model.covariance_root(theta))
        return np.hstack([factors, rng.gamma(shape, 1 / rate) ** (1 / POWER)])

    def to_joint(self, x: Array, z: Array) -> tuple[Array, Array]:
        """Points `u` with coefficients at the normal scores `z`, and what those add to a proposal's log density.

        The mixing coordinates are sampled too, so the target is the posterior times their conditional density.
        """
        _, mean, covariance = self.integrate_coefficients(x)
        root = np.linalg.cholesky(covariance)
        coefficients = mean + (root @ z[:, :, None])[:, :, 0]
        u, log_jacobian = self._unconstrained(x, coefficients)
        log_jacobian += np.linalg.slogdet(root)[1] + self.mixing_log_density(x, coefficients).sum(axis=1)
        return u, -(z**2).sum(axis=1) / 2 - log_jacobian


@dataclass(frozen=True)
class CovarianceGivenEffect:
    """The posterior of `x` given one effect's value. That effect's visit is put first, which keeps it nearly normal."""

    marginal: CovariancePosterior
    index: int
    value: float

    @property
    def first(self) -> int:
        """The visit that its factors put first."""
        return self.index // self.marginal.model.width

    def swap_visits(self, x: Array) -> tuple[Array, Array]:
        """The points taken from these coordinates to the marginal's, or back; and the log Jacobian."""
        count = self.marginal.factor_size
        entries, log_jacobian = inverse_cholesky.swap_visits(x[:, :count], self.first)
        return np.hstack([entries, x[:, count:]]), log_jacobian

    def log_density(self, u: Array) -> Array:
        """The log posterior density of each point together with the effect's value, up to a constant."""

        def of_block(block: Array) -> Array:
            x, log_jacobian = self.swap_visits(block)
            height, mean, covariance = self.marginal.integrate_coefficients(x)
            gap, variance = mean[:, self.index] - self.value, covariance[:, self.index, self.index]
            height += log_jacobian + self.marginal.mixing_log_density(x).sum(axis=1)
            return np.asarray(height - (np.log(variance) + gap**2 / variance) / 2)

        return in_blocks(of_block, u, self.marginal.size**2)

    def from_joint(self, u: Array, rng: np.random.Generator) -> Array:
        """A point in these coordinates for each point `u` of the joint posterior."""
        return self.swap_visits(self.marginal.from_joint(u, rng))[0]
