"""A measurement, analysed by linear regression."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from analyses.arrays import Array, weighted_sd
from analyses.design import Design
from analyses.models.base import Model
from analyses.models.linear import Linear
from reporter.data.table import Table
from reporter.outcomes.base import Outcome, Summary
from reporter.plan.section import Count, Number, Positive, Section


class Moments(Section):
    mean: Number
    sd: Positive
    n: Annotated[Count, Field(ge=2)]


def rows_with(groups: dict[str, Moments]) -> Summary:
    """Two rows for each group, placed so that they have its mean and SD."""
    y = [g.mean + side * g.sd * (1 - 1 / g.n) ** 0.5 for g in groups.values() for side in (-1, 1)]
    weights = np.repeat([group.n / 2 for group in groups.values()], 2)
    return Summary(list(groups), np.arange(len(y)) // 2, np.array(y), weights)


class Measurement(Outcome):
    """What a comparison of means and a single mean share."""

    needs_scale = True

    def read(self, table: Table, key: str) -> Array:
        return table.column(str(self.column), f"{key}.column").numbers()

    def placeholder(self, size: int) -> Array:
        z = super().placeholder(size)
        z = (z - z.mean()) / z.std(ddof=1)
        return np.asarray(self.expected.mean + self.expected.sd * z if self.expected else z)

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        sd = weighted_sd(y, weights) if weights.sum() > 1 else None
        return {"mean": float(np.average(y, weights=weights)), "sd": sd}

    def objection(self, design: Design, y: Array) -> str | None:
        if np.ptp(y) == 0:
            return "has the same value for everyone, so there is no spread to estimate. Check the column"
        if design.size <= design.matrix.shape[1] or Linear(design, y).fits_exactly:
            return "is fitted exactly by arm and covariates, which leaves no spread to estimate. Use fewer covariates"
        return None


class Continuous(Measurement):
    roles = (*Outcome.roles, "residual_sd")

    means: Annotated[dict[str, Moments], Field(min_length=2)] | None = None

    @property
    def measure(self) -> str:
        return "mean_difference"

    @property
    def summary(self) -> Summary | None:
        return rows_with(self.means) if self.means else None

    def model(self, design: Design, y: Array) -> Model:
        return Linear(design, y)
