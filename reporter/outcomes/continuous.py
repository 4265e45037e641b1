"""A measurement, analysed by linear regression."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from analyses.core.arrays import Array, weighted_sd
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.linear import Linear, LogLinear
from analyses.models.student import StudentRegression
from reporter.base.errors import InputError
from reporter.outcomes.base import Outcome, Summary
from reporter.outcomes.simulator import OfMeans, Simulator
from reporter.plan.beliefs import Link
from reporter.plan.section import Count, Fault, Number, Positive, Section
from reporter.tables.table import Table

TWO_VALUES = 30  # rows, from which a measurement would have shown a third value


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
    for_events: ClassVar[str] = 'Set type = "binary", and name its `event`.'

    def read(self, table: Table, key: str) -> Array:
        column = table.column(str(self.column), f"{key}.column")
        y = column.numbers()
        seen = y[~np.isnan(y)]
        values = np.unique(seen).tolist()
        if len(values) == 2 and (len(seen) >= TWO_VALUES or (values == [0, 1] and not column.interim)):
            fault = f"column {column.name} holds only {values[0]:g} and {values[1]:g}, so it is no measurement."
            raise InputError.at(f"{key}.type", f"{fault} {self.for_events}")
        return y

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
        if design.clustered and Linear(design, y).fits_exactly_within_clusters:
            return (
                "has no spread within clusters beyond what arm and covariates explain. Remove `cluster`, or a covariate"
            )
        return None


class Continuous(Measurement):
    roles = (*Outcome.roles, "residual_sd")

    distribution: Literal["normal", "lognormal", "student_t"] = "normal"
    means: Annotated[dict[str, Moments], Field(min_length=2)] | None = None

    @property
    def measure(self) -> str:
        return "log_geometric_mean_ratio" if self.distribution == "lognormal" else "mean_difference"

    @property
    def summary(self) -> Summary | None:
        return rows_with(self.means) if self.means else None

    @property
    def details(self) -> dict[str, Any]:
        return {"distribution": self.distribution}

    @property
    def borrows(self) -> str | None:
        return None if self.distribution == "lognormal" else "mean"

    @property
    def simulator(self) -> Simulator | None:
        return None if self.distribution == "student_t" else OfMeans(logarithms=self.distribution == "lognormal")

    def link(self, role: str) -> Link:
        return "log" if role == "intercept" and self.distribution == "lognormal" else super().link(role)

    def read(self, table: Table, key: str) -> Array:
        y = super().read(table, key)
        if self.distribution != "lognormal":
            return y
        table.column(str(self.column), key).refuse(
            y <= 0, "has no logarithm. Correct it, or choose another `distribution`."
        )
        return np.log(y)

    def placeholder(self, size: int) -> Array:
        y = super().placeholder(size)
        if self.distribution != "lognormal" or self.expected is None:
            return y
        return np.asarray(np.log(self.expected.mean) + (y - self.expected.mean) / self.expected.mean)

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        if self.distribution != "lognormal":
            return super().describe(y, weights)
        return super().describe(np.exp(y), weights) | {"geometric_mean": float(np.exp(y.mean()))}

    def _word(self, column: int, value: float) -> str:
        return super()._word(column, np.exp(value) if self.distribution == "lognormal" else value)

    def model(self, design: Design, y: Array) -> Model:
        return {"normal": Linear, "lognormal": LogLinear, "student_t": StudentRegression}[self.distribution](design, y)

    def objection(self, design: Design, y: Array) -> str | None:
        if self.distribution == "student_t" and np.unique(y, return_counts=True)[1].max() > 0.3 * len(y) > 3:
            return "has one value too often for a t likelihood, which would collapse onto it. Choose another model"
        return super().objection(design, y)

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.distribution == "lognormal" and self.expected and self.expected.mean <= 0:
            yield (
                "expected.mean",
                "must be above 0 for a log-normal outcome. Give its typical value, not the logarithm.",
            )
        if self.means and self.distribution != "normal":
            yield "distribution", "needs rows of data. Remove it, or `means`."
