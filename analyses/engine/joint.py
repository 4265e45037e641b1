"""A likelihood with its priors, as a density on unconstrained coordinates `u`."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from analyses.core.arrays import Array, ArrayFunction, Index, logistic, softplus
from analyses.core.distributions import Distribution, Mixture
from analyses.engine.model import MarginalIntercept, Model
from analyses.engine.newton import Ellipsoids, maximize

NEGLIGIBLE_PEAK = 9.0  # a mode this far below the heaviest, in log mass, is ignored

# The intercept that a prior describes: the linear predictor at the average of arm and covariates; the control arm's
# average over everyone; or the linear predictor with arm and covariates at zero.
Intercept = Literal["centered", "control", "written"]


@dataclass(frozen=True)
class JointPosterior:
    """The joint posterior of a model's parameters, up to a constant.

    Points come in three forms, each points by parameters. `theta` is what the model takes, with a centered intercept.
    The `prior_quantities` are those that have the priors. In `u`, a positive parameter is a logarithm or a cube root,
    and one in an interval is a logit.
    """

    model: Model
    priors: tuple[Distribution, ...]  # one for each parameter
    intercept: Intercept = "centered"  # which one its prior describes
    flat: frozenset[int] = frozenset()  # parameters whose prior is left out

    @classmethod
    def with_defaults(cls, model: Model) -> Self:
        """The posterior under each parameter's default prior."""
        return cls(model, tuple(parameter.default for parameter in model.parameters))

    def without_prior(self, index: int) -> Self:
        """The posterior with no prior on parameter `index`, which integrates to that one's likelihood curve."""
        priors = (*self.priors[:index], self.model.parameters[index].default, *self.priors[index + 1 :])
        return replace(self, priors=priors, flat=self.flat | {index})

    @property
    def parts(self) -> list[tuple[float, Self]]:
        """Pairs of weight and posterior, one for each part of a mixture prior on the intercept; else (1, self)."""
        first, *others = self.priors
        if not isinstance(first, Mixture):
            return [(1.0, self)]
        each = [replace(self, priors=(part, *others)) for part in first.parts]
        return list(zip(first.weights, each, strict=True))

    @cached_property
    def prior_matrix(self) -> Array:
        """The matrix that takes `theta`, or a marginal risk in place of its intercept, to what the priors describe."""
        shifted: Any = {"centered": [], "control": self.model.effects, "written": slice(None)}[self.intercept]
        matrix = np.eye(len(self.priors))
        if not self._marginal:
            matrix[:, shifted] = self.model.as_written[:, shifted]
        return matrix

    @cached_property
    def _marginal(self) -> MarginalIntercept | None:
        """The change of intercept, if its prior describes the control arm's average, which is then first in `u`."""
        return self.model.marginal_intercept if self.intercept == "control" else None

    def prior_quantities(self, u: Array) -> Array:
        """The quantities that the priors describe, points by parameters, at the points `u`."""
        return np.asarray(self._bounded(u) @ self.prior_matrix.T)

    def prior_quantiles(self, shares: Array) -> Array:
        """Points of `theta` at these probabilities, points by parameters. Uniform `shares` give prior draws."""
        values = np.empty_like(shares)
        for prior, columns in self._groups.items():
            values[:, columns] = prior.joint_quantile(shares[:, columns])
        return self._with_intercept(values @ np.linalg.inv(self.prior_matrix).T)

    @cached_property
    def _groups(self) -> dict[Distribution, list[int]]:
        groups = defaultdict(list)
        for index, prior in enumerate(self.priors):
            if index not in self.flat:
                groups[prior].append(index)
        return groups

    @cached_property
    def _has_prior(self) -> Array:
        """1 for each parameter that has a prior. Only a density needs the Jacobian of the change to `u`."""
        return np.array([index not in self.flat for index in range(len(self.priors))], dtype=float)

    @cached_property
    def _bounds(self) -> tuple[Index, Index, Array, Array]:
        """Which parameters are logged, which lie in an interval, and those intervals' lower ends and widths."""
        lower, upper = np.array([prior.support for prior in self.priors]).T
        boxed = np.flatnonzero(np.isfinite(upper))
        positive = np.flatnonzero(np.isfinite(lower) & np.isinf(upper))
        return np.setdiff1d(positive, self.cube_rooted), boxed, lower[boxed], (upper - lower)[boxed]

    @cached_property
    def cube_rooted(self) -> Index:
        """The parameters held as cube roots. They may vanish, so their logarithms would have a long tail."""
        pairs = enumerate(zip(self.model.parameters, self.priors, strict=True))
        chosen = [at for at, (each, prior) in pairs if each.may_vanish and prior.support == (0, np.inf)]
        return np.array([at for at in chosen if at not in self.flat], dtype=int)

    def feasible(self, starts: Ellipsoids) -> Ellipsoids:
        """The starting points with each negative cube root made positive, as extrapolation can pass zero."""
        center = starts.center.copy()
        center[:, self.cube_rooted] = np.abs(center[:, self.cube_rooted])
        return Ellipsoids(center, starts.root)

    def constrain(self, u: Array) -> Array:
        """`theta`, from the unconstrained coordinates."""
        return self._with_intercept(self._bounded(u))

    def _with_intercept(self, values: Array) -> Array:
        if not self._marginal:
            return values
        return self._marginal.to_theta(values.reshape(-1, values.shape[-1])).reshape(values.shape)

    def _bounded(self, u: Array) -> Array:
        positive, boxed, lower, width = self._bounds
        theta = u.copy()
        theta[..., positive] = np.exp(u[..., positive])
        if self.cube_rooted.size:
            theta[..., self.cube_rooted] = np.maximum(u[..., self.cube_rooted], 1e-4) ** 3
        if boxed.size:
            theta[..., boxed] = lower + width * logistic(u[..., boxed])
        return theta

    def unconstrain(self, theta: Array, margin: float = 0) -> Array:
        """`u`, from `theta`. A value at or beyond an end of its interval is put `margin` of the width within it."""
        positive, boxed, lower, width = self._bounds
        u = theta.copy()
        if self._marginal:
            u[:, 0] = self._marginal.from_theta(theta)
        u[..., positive] = np.log(theta[..., positive])
        u[..., self.cube_rooted] = np.cbrt(theta[..., self.cube_rooted])
        share = np.clip((theta[..., boxed] - lower) / width, margin, 1 - margin)
        u[..., boxed] = np.log(share / (1 - share))
        return u

    def log_prior(self, u: Array) -> Array:
        """The log prior density of each point `u`, with the Jacobian."""
        stated, total = self.prior_quantities(u), self.log_jacobian(u)
        for prior, columns in self._groups.items():
            total += prior.joint_logpdf(stated[:, columns])
        return total

    def log_jacobian(self, u: Array) -> Array:
        """The log Jacobian of the change from `u`, over the parameters that have a prior."""
        positive, boxed, _, width = self._bounds
        total = u[:, positive] @ self._has_prior[positive]
        if self.cube_rooted.size:
            roots = u[:, self.cube_rooted]
            total += np.log(3 * roots**2, out=np.full(roots.shape, -np.inf), where=roots > 0).sum(axis=1)
        if boxed.size:
            total += (np.log(width) + u[:, boxed] - 2 * softplus(u[:, boxed])) @ self._has_prior[boxed]
        return np.asarray(total)

    def log_density(self, u: Array) -> Array:
        """The log likelihood plus the log prior at each point, or minus infinity where that cannot be evaluated."""
        with np.errstate(all="ignore"):
            total = self.model.log_likelihood(self.constrain(u)) + self.log_prior(u)
        return np.where(np.isfinite(total), total, -np.inf)

    def gradient(self, u: Array, of_likelihood: ArrayFunction | None = None) -> Array:
        """The gradient of `log_density`, points by parameters. `of_likelihood` replaces the model's own gradient."""
        with np.errstate(all="ignore"):
            theta = self.constrain(u)
            slope = (of_likelihood or self.model.gradient)(theta)
            if self._marginal:
                slope = self._marginal.chain_rule(theta, slope)
            return self._by_u(u, theta, slope + self._prior_scores(u) @ self.prior_matrix)

    def prior_slopes(self, u: Array) -> Array:
        """The slope of each prior, on the unconstrained scale of the quantity that it describes."""
        return self._by_u(u, self._bounded(u), self._prior_scores(u))

    def _prior_scores(self, u: Array) -> Array:
        stated, scores = self.prior_quantities(u), np.zeros_like(u)
        for prior, columns in self._groups.items():
            scores[:, columns] = prior.joint_score(stated[:, columns])
        return scores

    def _by_u(self, u: Array, theta: Array, slope: Array) -> Array:
        """The chain rule from `theta` to `u`, with the slope of the log Jacobian."""
        positive, boxed, _, width = self._bounds
        slope[:, positive] = slope[:, positive] * theta[:, positive] + self._has_prior[positive]
        if (rooted := self.cube_rooted).size:
            slope[:, rooted] = 3 * slope[:, rooted] * u[:, rooted] ** 2 + 2 / u[:, rooted]
        if boxed.size:
            share = logistic(u[:, boxed])
            slope[:, boxed] = slope[:, boxed] * width * share * (1 - share) + self._has_prior[boxed] * (1 - 2 * share)
        return slope

    @property
    def start(self) -> Ellipsoids:
        """The point from which the mode is sought, with rough standard errors."""
        parameters = self.model.parameters
        center = self.unconstrain(np.array([[parameter.start for parameter in parameters]], dtype=float), 1e-4)
        steps = np.array([parameter.step for parameter in parameters], dtype=float)
        steps[self.cube_rooted] *= center[0, self.cube_rooted] / 3
        return Ellipsoids.around(center, steps, np.arange(len(parameters)))

    def log_mass(self, peaks: Ellipsoids) -> Array:
        """Laplace's approximation to the integral around each peak, up to a constant."""
        return self.log_density(peaks.center) + peaks.log_volume

    @cached_property
    def modes(self) -> Ellipsoids:
        """The distinct posterior modes with their normal approximations, the one with most mass first.

        A prior far from the data can raise a second mode, at which a large residual SD explains the distance. So the
        search starts from the priors' centers as well as from the data.
        """
        start = self.start
        unbounded = np.array([not prior.bounded for prior in self.priors])
        if unbounded.all():
            return maximize(self, start)
        medians = np.array([prior.median if free else 0.0 for prior, free in zip(self.priors, unbounded, strict=True)])
        return self.modes_from(start, np.where(unbounded, np.linalg.solve(self.prior_matrix, medians), start.center))

    def modes_from(self, start: Ellipsoids, center: Array) -> Ellipsoids:
        """The distinct modes reached from `start`, and from the coefficients in `center` with SDs that suit them."""
        bounded, steps = np.array([prior.bounded for prior in self.priors]), np.linalg.norm(start.root[0], axis=1)
        held = maximize(self, Ellipsoids.around(center, steps, bounded), tolerance=0.01)
        found = maximize(self, start.concatenate(Ellipsoids(held.center, start.root)))
        found = found[np.argsort(-self.log_mass(found))]
        gap = np.linalg.solve(found.root[0, found.free], (found.center[1] - found.center[0])[found.free])
        return found if np.linalg.norm(gap) > 3 else found[[0]]
