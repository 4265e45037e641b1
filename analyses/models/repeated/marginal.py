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
from analyses.core.distributions import StudentT
from analyses.engine.joint import Joint
from analyses.models.repeated import factors
from analyses.models.repeated.multivariate_normal import MultivariateNormalRegression

POWER = 6  # which makes a coordinate's posterior close to normal, whether or not its prior fits the data


@dataclass(frozen=True)
class Marginal:
    joint: Joint
    model: MultivariateNormalRegression
    first: ClassVar[int] = 0  # the visit that its factors put first

    @property
    def size(self) -> int:
        """How many coefficients there are."""
        return self.model.visits * self.model.width

    @property
    def entries(self) -> int:
        """How many the covariance's factor has."""
        return len(self.joint.priors) - self.size

    @cached_property
    def heavy(self) -> Index:
        """The coefficients that have t priors."""
        return np.flatnonzero([isinstance(prior, StudentT) for prior in self.joint.priors[: self.size]])

    @cached_property
    def owned(self) -> Index:
        """Coordinates by effects: whether the one belongs to the other's prior."""
        return np.equal.outer(np.r_[np.full(self.entries, -1), self.heavy], self.model.effects)

    @cached_property
    def _priors(self) -> Array:
        """Rows of locations, scales and degrees of freedom."""
        return np.transpose(
            [
                (each.location, each.scale, each.df) if isinstance(each, StudentT) else (*(each.moments or ()), np.inf)
                for each in self.joint.priors[: self.size]
            ]
        )

    @cached_property
    def _of_spreads(self) -> Joint:
        return replace(self.joint, flat=frozenset(range(self.size)))

    @cached_property
    def _origin(self) -> Array:
        return self.joint.start.center

    def _deviations(self, coefficients: Array) -> Array:
        return np.asarray(coefficients @ self.joint.stated[: self.size, : self.size].T - self._priors[0])

    def _precisions(self, x: Array) -> Array:
        """Of the coefficients' priors. If all are normal, one row serves for every point."""
        precisions = np.tile(self._priors[1] ** -2, (len(x) if self.heavy.size else 1, 1))
        precisions[:, self.heavy] *= x[: len(precisions), self.entries :] ** POWER
        return precisions

    def _gammas(self, coefficients: Array | None) -> tuple[Array, Array]:
        """The shapes and rates of the t priors' relative precisions: beforehand, or given the coefficients."""
        _, scale, df = self._priors[:, self.heavy]
        if coefficients is None:
            return df / 2, df / 2
        return (df + 1) / 2, (df + (self._deviations(coefficients)[:, self.heavy] / scale) ** 2) / 2

    def log_mixing(self, x: Array, coefficients: Array | None = None) -> Array:
        (shape, rate), mixing = self._gammas(coefficients), x[:, self.entries :]
        heights = special.xlogy(POWER * shape - 1, np.abs(mixing)) + shape * np.log(rate) - rate * mixing**POWER
        return np.where(mixing > 0, heights + np.log(POWER) - special.gammaln(shape), -np.inf)

    def _unconstrained(self, x: Array, coefficients: Array) -> tuple[Array, Array]:
        """The joint posterior's coordinates, and their log Jacobian. An impossible point goes to the origin."""
        with np.errstate(all="ignore"):
            spreads, log_jacobian = factors.spreads(x[:, : self.entries])
            u = self.joint.unconstrain(np.hstack([coefficients, spreads]))
            log_jacobian -= self.joint.log_jacobian(u)
        possible = np.isfinite(log_jacobian)
        return np.where(possible[:, None], u, self._origin), np.where(possible, log_jacobian, -np.inf)

    def given(self, x: Array) -> tuple[Array, Array, Array]:
        """The log density of the data and the factors, given the rest; and the coefficients' mean and covariance."""
        origin, stated = self._origin[0, : self.size], self.joint.stated[: self.size, : self.size]
        u, log_jacobian = self._unconstrained(x, np.tile(origin, (len(x), 1)))
        precisions, deviations = self._precisions(x), self._deviations(origin)
        with np.errstate(all="ignore"):
            information, slope, height = self.model.quadratic(self.joint.constrain(u)[:, self.size :], origin)
            information += (stated.T * precisions[:, None]) @ stated
            slope -= precisions * deviations @ stated
            covariance = np.linalg.inv(information)
            step = (covariance @ slope[:, :, None])[:, :, 0]
            height += (np.log(precisions) - precisions * deviations**2).sum(axis=1) / 2
            height += ((slope * step).sum(axis=1) - np.linalg.slogdet(information)[1]) / 2
            height += self._of_spreads.log_prior(u) + log_jacobian
        return np.where(np.isfinite(height), height, -np.inf), origin + step, covariance

    def log_density(self, u: Array) -> Array:
        return in_blocks(lambda x: self.given(x)[0] + self.log_mixing(x).sum(axis=1), u, self.size**2)

    def parabolas(self, x: Array) -> Array:
        """Points by effects by the powers 0 to 2: the log density in each effect, with its own prior left out."""
        effects, (height, mean, covariance) = self.model.effects, self.given(x)
        others = np.where(self.owned[self.entries :], 0, self.log_mixing(x)[:, :, None]).sum(axis=1)
        mean, sharpness = mean[:, effects], 1 / covariance[:, effects, effects]
        location, precision = self._priors[0, effects], self._precisions(x)[:, effects]
        at_zero = (np.log(sharpness / precision) - sharpness * mean**2 + precision * location**2) / 2
        slope, bend = sharpness * mean - precision * location, (precision - sharpness) / 2
        return np.stack([height[:, None] + others + at_zero, slope, bend], axis=2)

    def swapped(self, x: Array) -> tuple[Array, Array]:
        """The identity: only `Conditional` reorders the visits."""
        return x, np.zeros(len(x))

    def from_joint(self, u: Array, rng: np.random.Generator) -> Array:
        """A point for each of the joint posterior's."""
        theta = self.joint.constrain(u)
        shape, rate = self._gammas(theta[:, : self.size])
        return np.hstack([factors.of_roots(self.model.root(theta)), rng.gamma(shape, 1 / rate) ** (1 / POWER)])

    def to_joint(self, x: Array, z: Array) -> tuple[Array, Array]:
        """With coefficients from the normal scores `z`; and what that adds to a proposal's log density.

        The mixing coordinates are sampled too, so the target is the posterior times their conditional density.
        """
        _, mean, covariance = self.given(x)
        root = np.linalg.cholesky(covariance)
        coefficients = mean + (root @ z[:, :, None])[:, :, 0]
        u, log_jacobian = self._unconstrained(x, coefficients)
        log_jacobian += np.linalg.slogdet(root)[1] + self.log_mixing(x, coefficients).sum(axis=1)
        return u, -(z**2).sum(axis=1) / 2 - log_jacobian


@dataclass(frozen=True)
class Conditional:
    """The same, given one effect. Only with that effect's visit put first are the factors nearly normal."""

    marginal: Marginal
    index: int
    value: float

    @property
    def first(self) -> int:
        return self.index // self.marginal.model.width

    def swapped(self, x: Array) -> tuple[Array, Array]:
        """From its coordinates to the marginal's, or back; and the log Jacobian."""
        count = self.marginal.entries
        entries, log_jacobian = factors.swapped(x[:, :count], self.first)
        return np.hstack([entries, x[:, count:]]), log_jacobian

    def log_density(self, u: Array) -> Array:
        def of_block(block: Array) -> Array:
            x, log_jacobian = self.swapped(block)
            height, mean, covariance = self.marginal.given(x)
            gap, variance = mean[:, self.index] - self.value, covariance[:, self.index, self.index]
            height += log_jacobian + self.marginal.log_mixing(x).sum(axis=1)
            return np.asarray(height - (np.log(variance) + gap**2 / variance) / 2)

        return in_blocks(of_block, u, self.marginal.size**2)

    def from_joint(self, u: Array, rng: np.random.Generator) -> Array:
        return self.swapped(self.marginal.from_joint(u, rng))[0]
