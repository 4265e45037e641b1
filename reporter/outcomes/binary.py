"""An event that did or did not happen, analysed by logistic regression."""

import numpy as np
from pydantic import Field

from analyses.arrays import Array
from analyses.design import Design
from analyses.models.logistic import Logistic
from analyses.models.regression import Regression
from reporter.data.table import Table
from reporter.outcomes.base import Outcome
from reporter.plan.section import Value


class Binary(Outcome):
    measure = "log_odds_ratio"
    derived = ("risk_ratio", "risk_difference")

    event: Value = Field(description='Name the value that marks the event, as in event = 1 or event = "yes".')

    def read(self, table: Table, key: str) -> Array:
        return table.column(self.column, f"{key}.column").indicator(self.event, f"{key}.event")

    def model(self, design: Design, y: Array) -> Regression:
        return Logistic(design, y)

    def describe(self, y: Array, weights: Array) -> dict[str, float | None]:
        return {"events": round(float(y @ weights)), "proportion": float(np.average(y, weights=weights))}

    def is_uninformative(self, y: Array) -> bool:
        return bool(np.ptp(y) == 0)
