"""The effect in everyone, if those without an outcome differ from the rest: a pattern-mixture model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from analyses.core.arrays import Array, logistic
from analyses.core.density import Density
from analyses.engine.joint import Joint
from analyses.engine.model import Derived
from analyses.models.random_intercepts import NODES
from analyses.models.relative_risk import RelativeRisk
from analyses.models.rows import RowModel
from analyses.models.single import Binomial
from analyses.models.survival.cox import Cox

LEVELS = np.array([1e-5, 0.005, 0.1, 0.5, 0.9, 0.995, 1 - 1e-5])  # of the posterior, at which the shift is worked out
REACH = 6  # the largest shift, in units of the model's scale


@dataclass(frozen=True, eq=False)
class PatternMixture:
    """The missing outcomes of one arm have their linear predictor shifted.

    The effect in everyone is the one under which the model expects the same outcomes as that mixture does. For
    a time to an event, it is the one that the mixture's expected follow-up would give.
    """

    posterior: Density
    shifts: Array
    everyone: Array  # by `NODES` of how many are unseen, by shifts, by `LEVELS`

    @classmethod
    def of(
        cls,
        joint: Joint,
        index: int,
        posterior: Density,
        in_control: bool,
        share: float,
        error: float,
        derived: tuple[str, Array] | None = None,
    ) -> Self:
        """`share` of the arm is missing. The number unseen is itself a sample, with this relative `error`.

        `derived` puts a measure in the effect's place: its name, and its quantiles that go with the effect's `LEVELS`.
        """
        model, many = joint.model, 1 + error * NODES[0][:, None, None]
        shifts = REACH * model.scale * np.linspace(-1, 1, 241)
        if not isinstance(model, Cox):
            found = cls._of_effect(joint, index, posterior, in_control, share, many, shifts)
            if derived is None:
                return found
            return replace(found, everyone=as_derived(joint, index, posterior, found.everyone, in_control, *derived))
        effects, arm = posterior.quantile(LEVELS), 0 if in_control else model.parameters[index].arm or 0
        measure, own = derived or ("log_hazard_ratio", effects)
        changes = [
            model.early_censoring(point[None], arm, share).changes(shifts, model.horizon)[measure]
            for point in (_along(joint, index, effects) if model.y[:, 1].any() else [])
        ]
        return cls(posterior, shifts, own + many * np.transpose(changes or [0 * shifts]) * (-1 if in_control else 1))

    @classmethod
    def _of_effect(
        cls, joint: Joint, index: int, posterior: Density, in_control: bool, share: float, many: Array, shifts: Array
    ) -> Self:
        model, effects = joint.model, posterior.quantile(LEVELS)

        def mixed_risks(risks: Array) -> Array:
            return np.clip(risks + many * share * (logistic(special.logit(risks) + shifts[:, None]) - risks), 1e-9, 1)

        if not isinstance(model, RowModel):
            is_risk = isinstance(model, Binomial)
            return cls(posterior, shifts, mixed_risks(effects) if is_risk else effects + many * share * shifts[:, None])
        arm = model.parameters[index].arm or 0
        points = _along(joint, index, effects)
        if isinstance(model, RelativeRisk):  # its linear predictor is the log odds
            risks = model.standardized(points)[:, 1 - in_control]
            return cls(posterior, shifts, effects + np.log(mixed_risks(risks) / risks) * (-1 if in_control else 1))
        everyone = []
        for point, effect in zip(points, effects, strict=True):
            own = 0 if in_control else effect
            grid = own + shifts[::4]
            expected = np.interp(
                own + shifts, grid, model.compared(model.with_effect(point[None], index, grid))[:, arm]
            )
            now = expected[len(shifts) // 2]
            change = share * (expected - now)
            equivalent = np.interp(now + many[:, 0] * change, expected, shifts)
            everyone.append(effect - equivalent if in_control else effect + equivalent)
        return cls(posterior, shifts, np.stack(everyone, axis=2))

    def chances(self, region: tuple[float, float]) -> Array:
        """For each shift, the probability that the effect in everyone lies in the region."""
        effects = self.posterior.quantile(LEVELS)
        by_node = [[chance(self.posterior, effects, each, region) for each in by] for by in self.everyone]
        return np.asarray(NODES[1] @ by_node)

    def tipping_point(self, region: tuple[float, float], threshold: float) -> float | None:
        """The smallest shift, either way, at which that probability crosses the threshold."""
        excess = self.chances(region) - threshold
        at = np.flatnonzero(np.diff(excess > 0))
        crossings = self.shifts[at] - excess[at] * np.diff(self.shifts)[at] / np.diff(excess)[at]
        return float(min(crossings, key=abs)) if at.size else None


def _along(joint: Joint, index: int, effects: Array) -> Array:
    """The other parameters follow their regression on the effect."""
    return joint.constrain(joint.peaks[[0]].given(index, effects[None]).center)


def as_derived(
    joint: Joint, index: int, posterior: Density, effects: Array, in_control: bool, measure: str, own: Array
) -> Array:
    """A derived measure, where one arm has moved to take the effect's `LEVELS` to `effects`, by their last axis.

    `own` are the measure's posterior quantiles that go with those levels, to which the model's change is added.
    """
    model, values = joint.model, np.empty_like(effects)
    assert isinstance(model, RowModel)
    for at, point in enumerate(_along(joint, index, posterior.quantile(LEVELS))):
        grid = np.quantile(effects[..., at], np.linspace(0, 1, min(effects[..., at].size, 61)))
        moved = model.with_effect(point[None], index, np.r_[point[index], grid], in_control)
        before, *after = model.derived(moved, np.random.default_rng(0))[
            Derived(measure, model.parameters[index].arm or 0)
        ]
        values[..., at] = own[at] + np.interp(effects[..., at], grid, after) - before
    return values


def chance(posterior: Density, effects: Array, values: Array, region: tuple[float, float]) -> float:
    """That a quantity lies in the region, if it has `values` at these `effects`."""
    order = np.argsort(values)
    edges = np.interp(region, values[order], effects[order])
    return float(np.abs(np.diff(np.interp(edges, posterior.x, posterior.cdf)))[0])
