"""Cox's partial likelihood, with Efron's handling of ties: the classical estimate of a hazard ratio."""

import numpy as np

from analyses.arrays import Array, in_blocks
from analyses.classical import wald_at_peak
from analyses.models.base import Classical
from analyses.models.rows import RowModel
from analyses.newton import Ellipsoids


class PartialLikelihood:
    def __init__(self, predictors: Array, y: Array) -> None:
        order = np.argsort(y[:, 0], kind="stable")
        self._x, self._event = predictors[order], y[order, 1]
        _, self._starts, self._group = np.unique(y[order, 0], return_index=True, return_inverse=True)
        before = np.cumsum(self._event) - self._event
        tied = np.bincount(self._group, self._event)[self._group]
        self._fraction = self._event * (before - before[self._starts][self._group]) / np.maximum(tied, 1)

    def _by_time(self, by_row: Array) -> Array:
        return np.add.reduceat(by_row, self._starts, axis=1)

    def _terms(self, beta: Array) -> tuple[Array, Array]:
        """Each row's log risk, and the risk set that its event is weighed against."""
        eta = beta @ self._x.T
        eta = np.maximum(eta - eta.max(axis=1, keepdims=True), -300)
        risk = np.exp(eta)
        at_risk = np.cumsum(self._by_time(risk)[:, ::-1], axis=1)[:, ::-1]
        return eta, at_risk[:, self._group] - self._fraction * self._by_time(risk * self._event)[:, self._group]

    def log_density(self, u: Array) -> Array:
        eta, totals = self._terms(u)
        return np.asarray((eta - np.log(totals)) @ self._event)

    def gradient(self, u: Array) -> Array:
        def of_block(block: Array) -> Array:
            eta, totals = self._terms(block)
            share = np.cumsum(self._by_time(self._event / totals), axis=1)[:, self._group]
            spared = self._event * self._by_time(self._fraction / totals)[:, self._group]
            return np.asarray((self._event - np.exp(eta) * (share - spared)) @ self._x)

        return in_blocks(of_block, u, len(self._x))


def cox(model: RowModel, level: float) -> list[Classical | None]:
    slopes = model.parameters[1 : model.width]
    start = Ellipsoids.around(
        np.zeros((1, len(slopes))), np.array([each.step for each in slopes]), np.arange(len(slopes))
    )
    spreads = np.array([each.default.spread for each in slopes])
    return wald_at_peak(
        PartialLikelihood(model.design.matrix[:, 1:], model.y), start, spreads, np.eye(len(slopes)), level
    )
