"""Criteria by which candidate models are compared, and the average over them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from arviz_stats.base import array_stats
from scipy import special

from analyses.arrays import Array
from analyses.curve import Curve
from analyses.models.regression import Regression

DRAWS = 4000
PARETO_LIMIT = 0.7


@dataclass(frozen=True, eq=False)
class Criteria:
    dic: float
    effective_parameters: float
    elpd: float  # by Pareto-smoothed importance-sampling leave-one-out cross-validation
    unreliable: int  # participants whose Pareto k is too high for that


def criteria(model: Regression, draws: Array) -> Criteria:
    deviance = -2 * float(model.log_likelihood(draws).mean())
    effective = deviance + 2 * float(model.log_likelihood(draws.mean(axis=0, keepdims=True))[0])
    thinned = draws[np.linspace(0, len(draws) - 1, min(DRAWS, len(draws))).astype(int)]
    elpd = unreliable = 0.0
    for rows in np.array_split(np.arange(len(model.y)), 1 + len(model.y) // 500):
        pointwise = model.by_row(thinned, rows).T
        each, pareto_k, _ = array_stats.loo(pointwise[:, None])
        elpd += each @ model.design.weights[rows]
        unreliable += (pareto_k > PARETO_LIMIT) @ model.design.weights[rows]
    return Criteria(deviance + effective, effective, float(elpd), round(unreliable))


def average(curves: Sequence[Curve]) -> Curve:
    """The likelihood of an effect when each model is equally probable beforehand."""

    def mixed(x: Array) -> Array:
        return np.asarray(special.logsumexp([curve(x) for curve in curves], axis=0) - np.log(len(curves)))

    knots = np.unique(np.concatenate([curve.knots for curve in curves]))
    return Curve.of(mixed, knots[np.unique(np.linspace(0, len(knots) - 1, 80).astype(int))])
