"""Integrate a regression's random intercepts out, by adaptive Gauss-Hermite quadrature in each cluster.

The engine then sees only their SD, however many clusters there are. Rows must be in order of cluster.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from analyses.core.arrays import Array, Index
from analyses.core.quadrature import GAUSS_HERMITE

if TYPE_CHECKING:
    from analyses.models.regression import Regression

COST = 20  # about how many times the quadrature evaluates each row


@dataclass(frozen=True)
class _ByRow:
    """Each cluster's log likelihood and its slope, points by clusters, as functions of the random intercepts."""

    model: "Regression"
    eta: Array
    extras: Array

    def height(self, intercepts: Array) -> Array:
        design = self.model.design
        eta = self.eta + intercepts[:, design.cluster]
        return design.cluster_totals(self.model.row_log_likelihood(eta, self.extras))

    def slope(self, intercepts: Array, points: Index) -> Array:
        design = self.model.design
        eta = self.eta[points] + intercepts[:, design.cluster]
        return design.cluster_totals(self.model.scores(eta, self.extras[points], design.weights)[0])


class _ByCluster:
    """A faster `_ByRow` for Poisson counts, where a random intercept only multiplies a cluster's expected events."""

    def __init__(self, rows: _ByRow, counts: Array) -> None:
        totals = rows.model.design.cluster_totals
        self.events, expected = totals(counts[None, :, 0]), totals(counts[:, 1] * np.exp(rows.eta))
        # Heights are taken from where a cluster expects about its own events. From zero, large terms would cancel.
        self.anchor = np.log((self.events + 1) / expected)
        self.at_anchor = rows.height(self.anchor)

    def height(self, intercepts: Array) -> Array:
        shift = intercepts - self.anchor
        return np.asarray(self.at_anchor + self.events * shift - (self.events + 1) * np.expm1(shift))

    def slope(self, intercepts: Array, points: Index) -> Array:
        return np.asarray(self.events - (self.events + 1) * np.exp(intercepts - self.anchor[points]))


def _quadrature(model: "Regression", theta: Array) -> tuple[Array, Array]:
    """The random intercepts in units of their SD, and the log of each one's term, both nodes by points by clusters.

    The nodes are centered and scaled at each cluster's conditional mode (Liu and Pierce, 1994).
    """
    rows, sd = _ByRow(model, *model.predictor_and_extras(theta)), theta[:, -1:]
    given = rows if model.poisson_counts is None else _ByCluster(rows, model.poisson_counts)
    mode, precision = np.zeros((2, len(theta), model.clusters))
    step, active = 1e-4 * model.scale, np.arange(len(theta))
    for iteration in range(40):
        own = sd[active]
        here, next_to = (given.slope(own * mode[active] + shift, active) for shift in (0, step))
        precision[active] = curvature = 1 + own**2 * np.maximum(here - next_to, 0) / step
        move = (own * here - mode[active]) / curvature
        reach = 1.5 * model.scale / own * 0.9 ** max(0, iteration - 5)  # it shrinks, so that the steps cannot oscillate
        mode[active] += np.clip(move, -reach, reach)
        if not (active := active[(move**2 * curvature > 0.001).any(axis=1)]).size:  # near enough for the quadrature
            break
    nodes, weights = GAUSS_HERMITE
    z = mode + nodes[:, None, None] / np.sqrt(precision)
    likelihood = np.stack([given.height(sd * each) for each in z])
    return z, likelihood - z**2 / 2 + (np.log(weights) + nodes**2 / 2)[:, None, None] - np.log(precision) / 2


def log_likelihood(model: "Regression", theta: Array) -> Array:
    """The marginal log likelihood at each point: the sum over clusters of log ∫ p(y | eta + SD z) φ(z) dz."""
    terms = _quadrature(model, theta)[1]
    highest = terms.max(axis=0)
    return np.asarray((highest + np.log(np.exp(terms - highest).sum(axis=0))).sum(axis=1))


def draw(model: "Regression", theta: Array, rng: np.random.Generator) -> Array:
    """A draw of each random intercept given one point and the data, in units of their SD. It is one of the nodes."""
    nodes, terms = (each[:, 0] for each in _quadrature(model, theta))
    return np.asarray(np.take_along_axis(nodes, (terms + rng.gumbel(size=terms.shape)).argmax(axis=0)[None], 0)[0])


def posterior_means(model: "Regression", theta: Array) -> Array:
    """The mean of each row's random intercept given the data, points by rows."""
    nodes, terms = _quadrature(model, theta)
    return np.asarray(theta[:, -1:] * (nodes * special.softmax(terms, axis=0)).sum(axis=0)[:, model.design.cluster])


def gradient(model: "Regression", theta: Array) -> Array:
    """The gradient of `log_likelihood`: the score, averaged over each intercept's posterior (Fisher's identity)."""
    (eta, extras), design, total = model.predictor_and_extras(theta), model.design, np.zeros_like(theta)
    nodes, terms = _quadrature(model, theta)
    for z, chance in zip(nodes[:, :, design.cluster], special.softmax(terms, axis=0), strict=True):
        weights = chance[:, design.cluster] * design.weights
        by_eta, by_extras = model.scores(eta + theta[:, -1:] * z, extras, weights)
        by_eta = by_eta * weights
        total += np.column_stack([by_eta @ design.matrix, by_extras, (by_eta * z).sum(axis=1)])
    return total
