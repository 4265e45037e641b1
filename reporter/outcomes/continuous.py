"""A measurement, analysed by linear regression."""

import numpy as np

from analyses.arrays import Array, weighted_sd
from analyses.design import Design
from analyses.models.linear import Linear
from analyses.models.regression import Regression
from reporter.data.table import Table
from reporter.outcomes.base import Outcome


class Continuous(Outcome):
    measure = "mean_difference"
    roles = (*Outcome.roles, "residual_sd")

    def read(self, table: Table, key: str) -> Array:
        return table.column(self.column, f"{key}.column").numbers()

    def model(self, design: Design, y: Array) -> Regression:
        return Linear(design, y)

    def describe(self, y: Array, weights: Array) -> dict[str, float | None]:
        sd = weighted_sd(y, weights) if weights.sum() > 1 else None
        return {"mean": float(np.average(y, weights=weights)), "sd": sd}

    def objection(self, model: Regression) -> str | None:
        if np.ptp(model.y) == 0:
            return "has the same value for everyone, so there is nothing to compare. Check the column"
        if model.design.size <= model.width or Linear(model.design, model.y).fits_exactly:
            return "is fitted exactly by arm and covariates, which leaves no spread to estimate. Use fewer covariates"
        return None
