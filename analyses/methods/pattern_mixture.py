"""The effect in everyone, if those without an outcome differ from the rest: a pattern-mixture model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analyses.core.arrays import Array, Interval
from analyses.core.density import Density
from analyses.core.quadrature import GAUSS_HERMITE
from analyses.engine.joint import JointPosterior
from analyses.engine.model import DepartureFromMAR, DerivedMeasure
from analyses.models.row_model import RowModel

LEVELS = np.array([1e-5, 0.005, 0.1, 0.5, 0.9, 0.995, 1 - 1e-5])  # posterior quantiles at which a shift is applied
REACH = 6  # the largest shift, in units of the model's scale


@dataclass(frozen=True, eq=False)
class PatternMixture:
    """The effect in everyone, where the missing outcomes of one arm have their linear predictor shifted (Little, 1993).

    `posterior` is the effect's under missing at random. Each model says in `effect_under` how a shift moves it.
    """

    posterior: Density
    shifts: Array
    everyone: Array  # the effect in everyone: nodes of the number missing, by shifts, by `LEVELS`

    @classmethod
    def of(
        cls,
        joint: JointPosterior,
        index: int,
        posterior: Density,
        in_control: bool,
        share: float,
        error: float,
        derived: tuple[str, Array] | None = None,
    ) -> Self:
        """The analysis of effect `index`, where `share` of its arm, or of the control arm, is missing.

        The number missing is itself a sample, with this relative `error`. `derived` puts a measure in the effect's
        place: its name, and its quantiles that go with the effect's `LEVELS`.
        """
        model, effects = joint.model, posterior.quantile(LEVELS)
        multiples, shifts = 1 + error * GAUSS_HERMITE[0][:, None, None], REACH * model.scale * np.linspace(-1, 1, 241)
        points = _conditional_means(joint, index, effects) if len(joint.priors) > 1 else effects[:, None]
        departure = DepartureFromMAR(index, in_control, share, multiples, shifts, effects, points)
        if derived is None:
            return cls(posterior, shifts, model.effect_under(departure))
        if (change := model.change_under(departure, derived[0])) is not None:
            return cls(posterior, shifts, derived[1] + change)
        everyone = derived_under_shift(joint, index, posterior, model.effect_under(departure), in_control, *derived)
        return cls(posterior, shifts, everyone)

    def probabilities(self, region: Interval) -> Array:
        """The probability that the effect in everyone lies in the region, for each shift."""
        effects = self.posterior.quantile(LEVELS)
        by_node = [[region_probability(self.posterior, effects, each, region) for each in by] for by in self.everyone]
        return np.asarray(GAUSS_HERMITE[1] @ by_node)

    def tipping_point(self, region: Interval, threshold: float) -> float | None:
        """The smallest shift, either way, at which that probability crosses the threshold. None if it never does."""
        excess = self.probabilities(region) - threshold
        at = np.flatnonzero(np.diff(excess > 0))
        crossings = self.shifts[at] - excess[at] * np.diff(self.shifts)[at] / np.diff(excess)[at]
        return float(min(crossings, key=abs)) if at.size else None


def _conditional_means(joint: JointPosterior, index: int, effects: Array) -> Array:
    """`theta` at each of `effects`, with the other parameters following their regression on the effect."""
    return joint.constrain(joint.modes[[0]].conditional(index, effects[None]).center)


def derived_under_shift(
    joint: JointPosterior, index: int, posterior: Density, effects: Array, in_control: bool, measure: str, own: Array
) -> Array:
    """The values of a derived `measure` that go with shifted `effects`, in the same shape.

    The last axis of `effects` runs over `LEVELS`: each is where that posterior quantile of effect `index` lands once
    its own arm, or the control, has moved. `own` holds the measure's unshifted quantiles at `LEVELS`, to which the
    change that the model predicts is added.
    """
    model, values = joint.model, np.empty_like(effects)
    assert isinstance(model, RowModel)
    for at, point in enumerate(_conditional_means(joint, index, posterior.quantile(LEVELS))):
        grid = np.quantile(effects[..., at], np.linspace(0, 1, min(effects[..., at].size, 61)))
        moved = model.with_effect(point[None], index, np.r_[point[index], grid], in_control)
        before, *after = model.derived(moved, np.random.default_rng(0))[DerivedMeasure(measure, model.arm_of(index))]
        values[..., at] = own[at] + np.interp(effects[..., at], grid, after) - before
    return values


def region_probability(posterior: Density, effects: Array, values: Array, region: Interval) -> float:
    """The probability that a monotone function of the effect lies in the region, if it has `values` at `effects`."""
    order = np.argsort(values)
    edges = np.interp(region, values[order], effects[order])
    return float(np.abs(np.diff(np.interp(edges, posterior.x, posterior.cdf)))[0])
