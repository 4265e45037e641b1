"""Cox's partial likelihood: who is at risk at each event."""

from functools import cached_property

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.models.survival.ties import TiedEvents

HEAVY_TIES = 0.1  # a share of the total risk; the error of Efron's approximation goes with its square


def in_time_order(y: Array) -> Index:
    """The order of rows of time and event that `RiskSets` needs: at one time, events come before censorings."""
    return np.lexsort((-y[:, 1], y[:, 0]))


class RiskSets:
    """The risk set of each event. Of those whose events are tied, a share has left before each of them (Efron, 1977).

    `y` must be `in_time_order`, and `weights` are whole numbers of participants. `risks` are points by rows.
    """

    def __init__(self, y: Array, weights: Array, own_share: float = 0, fitted: Array | None = None) -> None:
        """Form the sets. `own_share` is the part of the participant with the event that counts as having left.

        Ties that are heavy by one point's `fitted` risks, or by their number, share one set and are taken exactly.
        """
        self.weights, self.events = weights, y[:, 1] * weights
        times = np.repeat(y[:, 0], self.events.astype(int))
        first = np.searchsorted(y[:, 0], times)
        earlier, so_far = (np.searchsorted(times, times, side) for side in ("left", "right"))
        tied, rank = so_far - earlier, np.arange(len(times)) - earlier
        past, is_exact = np.searchsorted(np.cumsum(self.events), so_far) + 1, np.zeros(len(times), dtype=bool)
        if fitted is not None:
            totals = self.risk_from_row(np.vstack([fitted, np.ones(len(y))]))
            is_exact = (tied > 1) & (totals[:, past] < (1 - HEAVY_TIES) * totals[:, first]).any(axis=0)
        kept = ~is_exact | (rank == 0)
        self.times, self.counts, self._is_exact = times[kept], np.where(is_exact, tied, 1)[kept], is_exact[kept]
        self._first, self._past = first[kept], past[kept]  # the first row at risk, and the first past the tied events
        left = np.where(is_exact, 1, (rank + own_share) / tied)[kept]
        # A set mixes the rows from two starts on: each one's share and start by set, and the sets that reach each row.
        parts, rows = ((1 - left, self._first), (left, self._past)), np.arange(len(y))
        self._parts = [(share, start, np.searchsorted(start, rows, "right")) for share, start in parts if share.any()]

    def risk_from_row(self, risks: Array) -> Array:
        """The total risk from each row on, points by rows, with a last column of zeros."""
        totals = np.zeros((len(risks), risks.shape[1] + 1))
        np.cumsum((risks * self.weights)[:, ::-1], axis=1, out=totals[:, -2::-1])
        return totals

    def at_risk(self, risks: Array) -> Array:
        """The total risk in each set, points by sets. A set of heavy ties leaves those ties out."""
        totals, at_risk = self.risk_from_row(risks), np.full((len(risks), len(self.times)), 1e-300)
        for share, start, _ in self._parts:
            at_risk += share * totals.take(start, axis=1)
        return at_risk

    def _accumulated(self, hazards: Array) -> Array:
        """Each row's cumulative hazard, points by rows, from `hazards` that are points by sets."""
        running, total = np.zeros((len(hazards), hazards.shape[1] + 1)), np.zeros((len(hazards), len(self.weights)))
        for share, _, reached in self._parts:
            np.cumsum(share * hazards, axis=1, out=running[:, 1:])
            total += running.take(reached, axis=1)
        return total

    @cached_property
    def _ties(self) -> tuple[TiedEvents, Index]:
        """The heavy ties, and their rows."""
        rows = list(map(np.arange, self._first[self._is_exact], self._past[self._is_exact]))
        time, every = np.repeat(np.arange(len(rows)), [*map(len, rows)]), np.concatenate(rows)
        return TiedEvents(time, self.weights[every]), every

    def log_likelihood(self, log_risks: Array) -> Array:
        """The log partial likelihood at each point: the sum over events of log(own risk / total risk in the set)."""
        risks = np.exp(log_risks)
        at_risk = self.at_risk(risks)
        total = log_risks @ self.events - np.log(at_risk) @ ~self._is_exact
        if self._is_exact.any():
            ties, rows = self._ties
            total += ties.log_likelihood(risks[:, rows], at_risk[:, self._is_exact]) - log_risks[:, rows] @ ties.weights
        return np.asarray(total)

    def expected_events(self, risks: Array, sizes: Array | None = None) -> Array:
        """The events that the model expects of each row, points by rows. The score is the observed events less these.

        `sizes`, points by sets, multiplies the events of each set.
        """
        at_risk, sizes = self.at_risk(risks), np.ones((1, len(self.times))) if sizes is None else sizes
        hazards, own = sizes / at_risk, np.zeros_like(risks)
        if self._is_exact.any():
            (ties, rows), size = self._ties, sizes[:, self._is_exact]
            tied, met = ties.expected_events(risks[:, rows], at_risk[:, self._is_exact])
            own[:, rows], hazards[:, self._is_exact] = tied * size[:, ties.time], met * size
        return np.asarray((own + risks * self._accumulated(hazards)) * self.weights)
