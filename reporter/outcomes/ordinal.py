"""Ordered categories, analysed by proportional odds."""

from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from analyses.core.arrays import Array
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models import ordinal
from reporter.base import limits
from reporter.outcomes.base import Outcome
from reporter.outcomes.simulator import OfLevels, Simulator
from reporter.plan.section import Text
from reporter.tables.table import Table

Levels = Annotated[
    dict[str, Text], BeforeValidator(lambda v: {str(each): str(each) for each in v} if isinstance(v, list) else v)
]


class Ordinal(Outcome):
    roles = ("effect", "covariates", "cluster_sd")

    levels: Levels = Field(
        min_length=3,
        max_length=limits.ORDINAL_LEVELS,
        description='List the levels, lowest first, as in ["mild", "moderate", "severe"].',
    )

    @property
    def measure(self) -> str:
        return "log_odds_ratio"

    @property
    def details(self) -> dict[str, Any]:
        return {"levels": list(self.levels.values())}

    @property
    def simulator(self) -> Simulator | None:
        return OfLevels(len(self.levels))

    def read(self, table: Table, key: str) -> Array:
        column = table.column(str(self.column), f"{key}.column")
        codes = column.arranged(column.factor(list(self.levels)), self.levels, f"{key}.levels").codes
        return np.where(codes < 0, np.nan, codes)

    def model(self, design: Design, y: Array) -> Model:
        return ordinal.ProportionalOdds(design, y, len(self.levels))

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        counts = np.bincount(y.astype(int), minlength=len(self.levels))
        middle = np.quantile(y, [0.5], method="lower"), np.quantile(y, [0.5], method="higher")
        median = [list(self.levels.values())[int(each[0])] for each in middle]
        return {"counts": counts.tolist(), "shares": (counts / len(y)).tolist(), "median": list(dict.fromkeys(median))}

    def _word(self, column: int, value: float) -> str:
        return list(self.levels.values())[int(value)]

    def is_uninformative(self, y: Array) -> bool:
        return bool(np.ptp(y) == 0)
