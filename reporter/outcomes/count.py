"""Events counted over an exposure, analysed by negative binomial or Poisson regression."""

from typing import Any, Literal

import numpy as np

from analyses.core.arrays import Array, Index
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.counts import NegativeBinomial, Poisson
from reporter.base.errors import Problems
from reporter.outcomes.base import Outcome
from reporter.outcomes.simulator import OfRates, Simulator
from reporter.tables.table import Table


class Counted(Outcome):
    has_events = True
    intercept_link = "log"

    exposure: str | None = None
    distribution: Literal["negative_binomial", "poisson"] = "negative_binomial"

    @property
    def measure(self) -> str:
        return "log_rate_ratio"

    @property
    def derived(self) -> tuple[str, ...]:
        return ("rate_difference",)

    @property
    def columns(self) -> list[str]:
        return [*super().columns, *filter(None, [self.exposure])]

    @property
    def details(self) -> dict[str, Any]:
        return {"distribution": self.distribution, "exposure": self.exposure and self.exposure.replace("_", " ")}

    @property
    def simulator(self) -> Simulator | None:
        return OfRates()

    def read(self, table: Table, key: str) -> Array:
        y, problems = np.ones((len(table.rows), 2)), Problems()
        with problems:
            column = table.column(str(self.column), f"{key}.column")
            y[:, 0] = column.numbers()
            column.refuse((y[:, 0] < 0) | (y[:, 0] % 1 > 0), "is not a count. It must be a whole number, 0 or more.")
        with problems:
            if self.exposure:
                column = table.column(self.exposure, f"{key}.exposure")
                y[:, 1] = column.numbers()
                column.refuse(
                    y[:, 1] <= 0,
                    "is not a possible exposure. Give the time at risk: a day at least for anyone who was seen.",
                )
        problems.stop_if_any()
        return y

    def imputable(self, y: Array) -> Index:
        return ~np.isnan(y[:, 1])

    def features(self, y: Array) -> Array:
        return np.log((y[:, :1] + 0.5) / y[:, 1:])

    def placeholder(self, size: int) -> Array:
        return np.tile([self.expected.mean if self.expected and self.expected.mean > 0 else 1.0, 1.0], (size, 1))

    def model(self, design: Design, y: Array) -> Model:
        return Poisson(design, y) if self.distribution == "poisson" else NegativeBinomial(design, y)

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        events, exposure = map(float, weights @ y)
        return {"events": round(events), "exposure": exposure, "rate": events / exposure}

    def is_uninformative(self, y: Array) -> bool:
        return not y[:, 0].any()
