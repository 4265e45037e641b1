"""Posterior predictive checks: do data simulated from the fitted model look like the data?"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from analyses.arrays import CACHE_CELLS, Array
from analyses.models.regression import Regression

POOR_FIT = 0.01


@dataclass(frozen=True, eq=False)
class Check:
    replicates: int
    p_values: dict[str, float]  # the share of replicates at least as extreme as the data, for each feature
    bins: Array
    observed: Array  # arms by bins
    predicted: Array  # the 2.5th, 50th and 97.5th percentiles, by arms by bins

    @property
    def misfits(self) -> list[str]:
        return [feature for feature, p in self.p_values.items() if p < POOR_FIT]


TWO_SIDED = {"skewness"}  # of the other features, only an excess is a fault


def check(model: Regression, draws: Array, rng: np.random.Generator) -> Check:
    replicates = int(np.clip(2e7 // len(model.y) // 100 * 100, 400, 2000))
    theta = draws[np.linspace(0, len(draws) - 1, replicates).astype(int)]
    exceeded, counts = defaultdict(list), []
    for block in np.array_split(theta, min(replicates, 1 + replicates * len(model.y) // CACHE_CELLS)):
        simulated = model.simulate(block, rng)
        observed = model.discrepancies(model.y[None], block)
        for feature, values in model.discrepancies(simulated, block).items():
            exceeded[feature].append(values >= observed[feature])
        counts.append(_histograms(model, simulated))
    shares = {feature: float(np.concatenate(parts).mean()) for feature, parts in exceeded.items()}
    return Check(
        replicates,
        {feature: 2 * min(p, 1 - p) if feature in TWO_SIDED else p for feature, p in shares.items()},
        model.bins,
        _histograms(model, model.y[None])[0],
        np.quantile(np.concatenate(counts), [0.025, 0.5, 0.975], axis=0),
    )


def _histograms(model: Regression, y: Array) -> Array:
    """Replicates by arms by bins. Outcomes beyond the bins are not counted."""
    bins, arms = model.bins, model.design.arms
    slots = len(bins) + 1
    cell = (np.arange(len(y))[:, None] * arms + model.design.arm) * slots + np.searchsorted(bins, y)
    return np.bincount(cell.ravel(), minlength=len(y) * arms * slots).reshape(len(y), arms, slots)[:, :, 1:-1] * 1.0
