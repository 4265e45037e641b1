"""Baseline characteristics by arm."""

import numpy as np

from analyses.core.arrays import Array, Index
from reporter.base import precision
from reporter.results.study import Category, Characteristic, Spread
from reporter.trial.covariates import Covariate


def observed_decimals(sd: float) -> int:
    """The decimals of observed values: two significant digits of the SD, and at least one while it is under 100."""
    return max(precision.for_spread(sd), int(sd < 100))


def characteristic(covariate: Covariate, arm: Index, arms: int) -> Characteristic:
    """One baseline variable summarized by arm. `arm` is each participant's, and `arms` their number."""
    known = ~np.isnan(covariate.values)
    groups = [covariate.values[known & (arm == each)] for each in range(arms)]
    categories = []
    for code, label in enumerate(covariate.levels or []):
        counts = [int((group == code).sum()) for group in groups]
        shares = [count / group.size if group.size else None for count, group in zip(counts, groups, strict=True)]
        categories.append(Category(label=label, counts=counts, shares=shares))
    return Characteristic(
        label=covariate.label,
        unit=covariate.unit,
        missing=np.bincount(arm[~known], minlength=arms).tolist(),
        decimals=observed_decimals(float(covariate.values[known].std())) if known.any() else 1,
        spreads=[_spread(group) for group in groups] if covariate.levels is None else [],
        categories=categories,
    )


def _spread(values: Array) -> Spread:
    if not values.size:
        return Spread(mean=None, sd=None, median=None, quartiles=None)
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75], method="averaged_inverted_cdf")  # as in SAS
    sd = float(values.std(ddof=1)) if values.size > 1 else None
    return Spread(mean=float(values.mean()), sd=sd, median=median, quartiles=(lower, upper))
