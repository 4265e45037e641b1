"""Two risks, with the log risk ratio as the effect.

The intercept is the average of the two log odds, which is half the log odds product of Richardson, Robins and Wang
(2017). Every pair of values then gives two valid risks, so the prior on the risk ratio is never truncated.
"""

from functools import cached_property

import numpy as np
from scipy import special

from analyses.core.arrays import Array
from analyses.engine.model import DepartureFromMAR, DerivedMeasure
from analyses.models.logistic import Logistic


class RelativeRisk(Logistic):
    """An unadjusted model of two arms. `theta` holds their average log odds and the log risk ratio."""

    @cached_property
    def as_written(self) -> Array:
        return np.eye(2)

    def _log_odds(self, theta: Array) -> Array:
        """The log odds, points by arms, solved for the arm at higher risk so as to lose no digits near 0 or 1."""
        average, effect = np.clip(theta[:, 0], -300, 300), theta[:, 1]
        ratio = np.exp(-np.minimum(np.abs(effect), 600))
        half_gap = (1 - ratio) / 2
        root = half_gap + np.sqrt(half_gap**2 + ratio * np.exp(-2 * average))
        log_higher = np.log(root) + 2 * average - np.log(ratio)
        treated = np.where(effect > 0, log_higher, 2 * average - log_higher)
        return np.column_stack([2 * average - treated, treated])

    def predictor_and_extras(self, theta: Array) -> tuple[Array, Array]:
        return self._log_odds(theta)[:, self.design.arm], theta[:, 2:]

    def weighted_gradient(self, theta: Array, weights: Array) -> Array:
        by_row = self.scores(*self.predictor_and_extras(theta), weights)[0] * weights
        control, treated = (by_row @ self.design.membership).T
        # A log odds changes by 1 / (1 - risk) for each unit of log risk; the two sum to twice the intercept.
        spared = self.mean_outcome(-self._log_odds(theta), theta).T
        total = spared.sum(axis=0)
        return np.column_stack([2 * (control * spared[1] + treated * spared[0]) / total, (treated - control) / total])

    def standardized_means(self, theta: Array, outcome: object = None) -> Array:
        return self.mean_outcome(self._log_odds(theta), theta)

    def with_effect(self, theta: Array, index: int, effects: Array, in_control: bool = False) -> Array:
        moved = np.outer(effects - theta[:, 1], [-1, 0] if in_control else [0, 1])
        log_odds = special.logit(np.minimum(self.standardized_means(theta) * np.exp(moved), 1 - 1e-9))
        return np.column_stack([log_odds.mean(axis=1), effects])

    def effect_under(self, departure: DepartureFromMAR) -> Array:
        """The log ratio of the mixed risks. The shift is in the log odds, not in the log risk."""
        risks = self.standardized_means(departure.points)[:, 1 - departure.in_control]
        return np.asarray(departure.effects + np.log(departure.mixed_risks(risks) / risks) * departure.sign)

    def derived(self, theta: Array, rng: np.random.Generator) -> dict[DerivedMeasure, Array]:
        by_arm = {"risk_difference": self.standardized_means(theta), "log_odds_ratio": self._log_odds(theta)}
        return {DerivedMeasure(measure, 1): np.diff(values)[:, 0] for measure, values in by_arm.items()}
