"""What a Cox model would estimate if those censored early had been followed on, at a shifted hazard.

Their expected events and time at risk are added to the data, which is what many imputations would give on average.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analyses.core.arrays import Array, Index, logistic

MOST_LOST = 300  # where more are lost, an even sample of this many stands for them
BISECTIONS = 30


@dataclass(frozen=True, eq=False)
class EarlyCensoring:
    """One arm's participants who were lost early, with the fitted hazards. Time is in steps of one or more events."""

    times: Array  # of each step
    hazards: Array  # of each step, at a relative risk of 1
    events: Array  # of this arm and of all others, by steps
    at_risk: Array  # their total risks, likewise
    lost_at: Index  # for each of those lost: the first step that was not seen
    lost_risks: Array
    lost_weights: Array
    size: float  # of the arm

    @cached_property
    def _unseen(self) -> tuple[Array, Array]:
        """The weights of those lost, and their cumulative hazards since censoring, participants by steps."""
        shares = (np.arange(count := min(len(self.lost_at), MOST_LOST)) + 0.5) / count
        total, weights, rows = self.lost_weights.sum(), self.lost_weights, np.arange(len(self.lost_at))
        if count < len(rows):
            rows, weights = np.searchsorted(np.cumsum(weights), shares * total), np.full(count, total / count)
        unseen = self.hazards * (np.arange(len(self.times)) >= self.lost_at[rows, None])
        return weights, self.lost_risks[rows, None] * np.cumsum(unseen, axis=1)

    def _survivors(self, shift: float) -> tuple[Array, Array]:
        """How many of those lost are still free of the event after each step, and their mean total risk within it."""
        weights, cumulative = self._unseen
        free = weights @ np.exp(-np.exp(shift) * cumulative)
        return free, -np.diff(free, prepend=self.lost_weights.sum()) / (np.exp(shift) * self.hazards)

    def effect_changes(self, shifts: Array, horizon: float) -> dict[str, Array]:
        """The change in each measure of this arm against the rest, for each shift of the lost ones' log hazard.

        The middle one of `shifts` must be 0. `horizon` is that of the survival difference and the restricted mean.
        """
        free, risks = np.transpose([self._survivors(shift) for shift in shifts], (1, 0, 2))
        added = -np.diff(free, prepend=self.lost_weights.sum())
        log_odds = np.log(np.maximum(self.at_risk[0] + risks, 1e-300) / self.at_risk[1])
        lower, width = np.full((len(shifts), 1), -20.0), 40.0
        for _ in range(BISECTIONS):  # to find the root of the partial likelihood's score
            width /= 2
            expected = (self.events.sum(axis=0) + added) * logistic(log_odds + lower + width)
            lower += width * ((self.events[0] + added - expected).sum(axis=1, keepdims=True) > 0)
        falls = added / self.size
        survival, rmst = -falls @ (self.times <= horizon), -falls @ np.maximum(horizon - self.times, 0)
        found = {"log_hazard_ratio": lower[:, 0], "survival_difference": survival, "rmst_difference": rmst}
        return {measure: values - values[len(shifts) // 2] for measure, values in found.items()}
