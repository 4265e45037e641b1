"""Posterior survival curves that do not assume proportional hazards between arms.

The Cox model gives the number of events that each arm expects, so a prior on the hazard ratio acts on the curves. When
those events come is left free in each arm: their shares have the Dirichlet posterior of a Bayesian bootstrap. Under a
weak prior the curves then have the Kaplan-Meier estimate's center and variance, to first order.
"""

from dataclasses import dataclass

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.models.survival.risk_sets import RiskSets

# Kerman's (2011) neutral prior, whose posterior median is the observed share. Each arm gets this much of a survivor,
# and of an event on each side of the horizon: evenly spread before it, and after it like the events of all arms.
PRIOR_EVENTS = 1 / 3
PRIOR_TIMES = (np.arange(4) + 0.5) / 4  # as quantiles
MOST_STEPS = 40  # on each side of the horizon; neighboring events share one


@dataclass(frozen=True, eq=False)
class SurvivalCurves:
    """Survival curves that fall at shared times."""

    times: Array
    survival: Array  # points by times: just after each

    def at(self, times: Array | float) -> Array:
        """Survival just after each of `times`, points by times."""
        from_start = np.pad(self.survival, ((0, 0), (1, 0)), constant_values=1)
        return from_start[:, np.searchsorted(self.times, times, "right")]

    def restricted_mean(self, horizon: float) -> Array:
        """The restricted mean survival time of each curve: its area up to the horizon."""
        return np.asarray(horizon + np.diff(self.survival, prepend=1) @ np.maximum(horizon - self.times, 0))


class ArmHazard:
    """The steps of one arm's cumulative hazard."""

    def __init__(self, y: Array, weights: Array, rows: Index, pooled: Array, horizon: float) -> None:
        """`y` is in time order, `rows` picks the arm, and `pooled` holds the event times of all arms."""
        self._rows, self._sets = rows, RiskSets(y[rows], weights[rows], own_share=1 - PRIOR_EVENTS)
        own, followed = self._sets.times, y[rows, 0]
        sides = np.split(np.arange(len(own)), [np.searchsorted(own, horizon, "right")])
        steps = [step for side in sides for step in np.array_split(side, MOST_STEPS)]
        self._starts = np.array([step[0] for step in steps if step.size], int)
        self._counts = np.diff(self._starts, append=len(own))
        after = pooled[pooled > horizon]
        later = np.quantile(after, PRIOR_TIMES, method="inverted_cdf") if after.size else after
        imagined = np.r_[horizon * PRIOR_TIMES, later]
        self._imagined_rows = np.minimum(np.searchsorted(followed, imagined), len(followed) - 1)
        # Rounding must not carry a step of tied events past their time.
        times = np.r_[np.minimum(self._by_step(own[None])[0], own[self._starts + self._counts - 1]), imagined]
        self._order = np.argsort(times, kind="stable")
        self._events = np.r_[self._counts, np.full(len(imagined), PRIOR_EVENTS / len(PRIOR_TIMES))]
        self.times = times[self._order]

    def _by_step(self, by_event: Array) -> Array:
        return np.asarray(np.add.reduceat(by_event, self._starts, axis=1) / self._counts)

    def draw(self, risks: Array, expected: Array, rng: np.random.Generator) -> Array:
        """The cumulative hazard at a relative risk of 1, points by `times`, drawn given the `expected` events."""
        own = risks.compress(self._rows, axis=1)
        per_event = self._by_step(1 / self._sets.at_risk(own))
        per_imagined = 1 / self._sets.risk_from_row(own)[:, self._imagined_rows]
        imagined = rng.standard_gamma(self._events[len(self._counts) :].sum(), len(expected))
        events = (expected + imagined)[:, None] * rng.dirichlet(self._events, len(expected))
        return np.cumsum((events * np.hstack([per_event, per_imagined]))[:, self._order], axis=1)
