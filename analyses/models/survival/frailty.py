"""Random intercepts in a Cox model: integrated out by quadrature, with the baseline hazard profiled out by EM."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Index
from analyses.core.quadrature import GAUSS_HERMITE
from analyses.models.survival.risk_sets import RiskSets

MOST_ITERATIONS = 200
ROUGH, FINE = 0.1, 1e-6  # tolerances; slopes are differenced, and need the finer


@dataclass(frozen=True, eq=False)
class InterceptPosteriors:
    """The posterior of each cluster's intercept given each point, on quadrature nodes: nodes by points by clusters."""

    nodes: Array
    chances: Array
    log_integrals: Array  # points by clusters

    @classmethod
    def given(cls, events: Array, expected: Array, sd: Array) -> "InterceptPosteriors":
        """The posteriors by adaptive Gauss-Hermite quadrature of exp(events b - expected e^b) against N(0, `sd`)."""
        variance = sd**2
        omega = special.wrightomega(np.log(variance * expected + 1e-300) + variance * events)
        width = sd / np.sqrt(1 + omega)
        nodes = variance * events - omega + GAUSS_HERMITE[0][:, None, None] * width
        terms = events * nodes - expected * np.exp(np.minimum(nodes, 300)) - nodes**2 / (2 * variance)
        terms += (np.log(GAUSS_HERMITE[1]) + GAUSS_HERMITE[0] ** 2 / 2)[:, None, None]
        highest = terms.max(axis=0)
        chances = np.exp(terms - highest)
        total = chances.sum(axis=0)
        return cls(nodes, chances / total, highest + np.log(total * width / sd))

    def mean(self, values: Array) -> Array:
        """The posterior mean of `values` at the nodes, points by clusters."""
        return np.asarray((self.chances * values).sum(axis=0))

    def draw(self, rng: np.random.Generator) -> Array:
        """One node drawn for each point and cluster."""
        chosen = (np.cumsum(self.chances, axis=0)[:-1] < rng.random(self.nodes.shape[1:])).sum(axis=0)
        return np.asarray(np.take_along_axis(self.nodes, chosen[None], axis=0)[0])


@dataclass(frozen=True, eq=False)
class Frailty:
    """The shared log-normal frailty model. `risks` are points by rows, and `sd` is points by 1."""

    sets: RiskSets
    cluster: Index  # of each of its rows

    @cached_property
    def _grouping(self) -> tuple[Index, Index]:
        order = np.argsort(self.cluster, kind="stable")
        return order, np.flatnonzero(np.diff(self.cluster[order], prepend=-1))

    def _totals(self, by_row: Array) -> Array:
        return np.add.reduceat(by_row[:, self._grouping[0]], self._grouping[1], axis=1)

    @cached_property
    def _events(self) -> Array:
        return self._totals(self.sets.events[None])

    def _given(self, risks: Array, sd: Array, frailties: Array) -> InterceptPosteriors:
        """The intercepts, under the baseline hazard that goes with these frailties."""
        expected = self._totals(self.sets.expected_events(risks * frailties[:, self.cluster]))
        return InterceptPosteriors.given(self._events, np.maximum(expected, 0) / frailties, sd)

    def fit(self, risks: Array, sd: Array, tolerance: float) -> tuple[Array, InterceptPosteriors]:
        """The mean frailties, points by clusters, and the intercepts' posteriors. `tolerance` is in standard errors.

        Each step centers the intercepts, as they are at the maximum, which speeds EM up (Liu, Rubin and Wu, 1998).
        """
        frailties, active = np.ones((len(risks), self._events.shape[1])), np.arange(len(risks))
        for _ in range(MOST_ITERATIONS):
            found = self._given(risks[active], sd[active], frailties[active])
            level = found.mean(found.nodes).mean(axis=1, keepdims=True)
            updated = np.clip(found.mean(np.exp(np.minimum(found.nodes - level, 50))), 1e-20, None)
            moves = (np.log(updated / frailties[active]) ** 2 * (self._events + 1)).sum(axis=1)
            frailties[active] = updated
            if not (active := active[moves > tolerance**2]).size:
                break
        return frailties, self._given(risks, sd, frailties)

    def log_likelihood(self, log_risks: Array, sd: Array) -> Array:
        """The log likelihood at each point, with the intercepts integrated out and the baseline hazard maximized."""
        frailties, intercepts = self.fit(np.exp(log_risks), sd, ROUGH)
        given = self.sets.log_likelihood(log_risks + np.log(frailties)[:, self.cluster])
        by_cluster = intercepts.log_integrals + self._events * (1 - np.log(frailties))
        return np.asarray(given + by_cluster.sum(axis=1) + self._level_term(sd)[0])

    def scores(self, risks: Array, sd: Array) -> tuple[Array, Array]:
        """The slopes of `log_likelihood`: by each row's log risk, and by the SD."""
        frailties, intercepts = self.fit(risks, sd, FINE)
        by_sd = ((intercepts.mean(intercepts.nodes**2) / sd**2 - 1) / sd).sum(axis=1) + self._level_term(sd)[1]
        return self.sets.events - self.sets.expected_events(risks * frailties[:, self.cluster]), by_sd

    def _level_term(self, sd: Array) -> tuple[Array, Array]:
        """What integrating out the hazard's overall level adds to the log likelihood, as in REML; and its slope."""
        events = self._events + 1e-9
        information = events / (1 + sd**2 * events)
        total = information.sum(axis=1)
        return -np.log(total / events.sum()) / 2, sd[:, 0] * (information**2).sum(axis=1) / total
