"""Criteria by which candidate models are compared."""

from dataclasses import dataclass

import numpy as np
from arviz_stats.base import array_stats

from analyses.core.arrays import Array
from analyses.models.row_model import RowModel

DRAWS = 4000
PARETO_LIMIT = 0.7


@dataclass(frozen=True, eq=False)
class Criteria:
    """A model's deviance information criterion and its expected log predictive density."""

    dic: float
    effective_parameters: float
    elpd: float  # by Pareto-smoothed importance-sampling leave-one-out cross-validation
    unreliable: int  # participants whose Pareto k is too high for that


def criteria(model: RowModel, draws: Array) -> Criteria:
    """DIC (Spiegelhalter and others, 2002) and leave-one-out elpd (Vehtari, Gelman and Gabry, 2017).

    `draws` are of `theta`. DIC is the mean deviance plus the effective number of parameters, which is the mean deviance
    less the deviance at the posterior mean.
    """
    deviance = -2 * float(model.log_likelihood(draws).mean())
    effective = deviance + 2 * float(model.log_likelihood(draws.mean(axis=0, keepdims=True))[0])
    thinned = draws[np.linspace(0, len(draws) - 1, min(DRAWS, len(draws))).astype(int)]
    elpd = unreliable = 0.0
    for rows in np.array_split(np.arange(len(model.y)), 1 + len(model.y) // 500):
        pointwise = model.pointwise_log_likelihood(thinned, rows).T
        each, pareto_k, _ = array_stats.loo(pointwise[:, None])
        elpd += each @ model.design.weights[rows]
        unreliable += (pareto_k > PARETO_LIMIT) @ model.design.weights[rows]
    return Criteria(deviance + effective, effective, float(elpd), round(unreliable))
