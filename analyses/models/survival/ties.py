"""The exact likelihood of events that are tied because times were recorded coarsely (Kalbfleisch and Prentice, 1973).

It is the chance that all of them come before any other: the integral over h of prod(1 - exp(-h r)) R exp(-h R),
where r are their risks and R is the total risk of the others. SAS's PROC PHREG has it as TIES=EXACT.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Index

NODES, WEIGHTS = special.roots_hermitenorm(5)
NEWTON_STEPS = 3


@dataclass(frozen=True, eq=False)
class TiedEvents:
    """The events at several tied times. `risks` are points by tied rows, and `others` (R) are points by times."""

    time: Index  # of each tied row: numbered from 0, in order
    weights: Array

    @cached_property
    def _starts(self) -> Index:
        return np.flatnonzero(np.diff(self.time, prepend=-1))

    def _totals(self, by_row: Array) -> Array:
        return np.add.reduceat(by_row * self.weights, self._starts, axis=-1)

    def _quadrature(self, risks: Array, others: Array) -> tuple[Array, Array]:
        """Each tied row's h r and the log of each term, at nodes that lie about the mode in log h."""
        shares = np.maximum(risks / np.maximum(others[:, self.time], 1e-200 * risks), 1e-200)
        counts, total = self._totals(np.ones(len(self.time))), self._totals(shares)
        mode = np.clip((counts + 1) * np.log1p(total) / total, 1, counts + 1)  # were the tied risks equal
        for _ in range(NEWTON_STEPS):
            x = np.minimum(shares * mode[:, self.time], 300)
            slopes = x / np.expm1(x)
            pull, bend = 1 + self._totals(slopes), self._totals(slopes * (x + slopes - 1))
            mode = np.clip(mode * (pull / mode) ** (pull / (pull + bend)), 1, counts + 1)
        width = (mode + bend) ** -0.5
        hazards = mode * np.exp(NODES[:, None, None] * width)
        x = np.minimum(shares * hazards[:, :, self.time], 300)
        terms = self._totals(np.log(-np.expm1(-x))) - hazards + np.log(hazards * width)
        return x, terms + (np.log(WEIGHTS) + NODES**2 / 2)[:, None, None]

    def log_likelihood(self, risks: Array, others: Array) -> Array:
        """The log probability at each point that the tied events come before all others, summed over the times."""
        return np.asarray(np.logaddexp.reduce(self._quadrature(risks, others)[1], axis=0).sum(axis=1))

    def expected_events(self, risks: Array, others: Array) -> tuple[Array, Array]:
        """The events that each tied row expects, and the hazard that shares the rest of them among the others."""
        x, terms = self._quadrature(risks, others)
        chances = special.softmax(terms, axis=0)
        own = (chances[:, :, self.time] * np.where(x < 1e-6, x / 2, 1 - x / np.expm1(x))).sum(axis=0)
        return own, self._totals(1 - own) / others
