"""An estimate that someone has published, with its standard error or confidence interval."""

import math
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from analyses.core.arrays import Array
from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal
from analyses.engine.model import Model
from analyses.models.rows import EFFECT_SD
from analyses.models.single import Location
from reporter.base import measures
from reporter.outcomes.base import COMPARISON_KEYS, Outcome, Summary
from reporter.plan.beliefs import on_model_scale
from reporter.plan.section import Fault, Number, Positive, Probability
from reporter.tables.table import Table

Measure = Literal["odds_ratio", "risk_ratio", "hazard_ratio", "rate_ratio", "mean_difference", "risk_difference"]
LOPSIDED = 0.25  # how far the estimate may lie from the interval's middle, in half-widths
UNKNOWN_SCALE = 10  # standard errors stand for the outcome's SD, as in a trial of 400


class Published(Outcome):
    options = COMPARISON_KEYS
    roles = ("effect",)

    published: Measure = Field(alias="measure", description='Name the measure, as in measure = "odds_ratio".')
    estimate: Number | None = None
    log_estimate: Annotated[float, Field(gt=-100, lt=100)] | None = None
    se: Positive | None = None
    ci: Annotated[list[Number], Field(min_length=2, max_length=2)] | None = None
    ci_level: Probability = 0.95

    @property
    def measure(self) -> str:
        return measures.modelled(self.published)

    @property
    def summary(self) -> Summary | None:
        return Summary([], np.empty(0, dtype=int), np.empty(0), np.empty(0))

    def _estimate_and_se(self) -> tuple[float, float]:
        """On the model's scale."""
        ratio, keys = (
            measures.is_ratio(self.published),
            self.model_fields_set & {"estimate", "log_estimate", "se", "ci"},
        )
        if keys not in ({"estimate", "ci"}, {"log_estimate" if ratio else "estimate", "se"}):
            raise ValueError(f"takes `estimate` with `ci`, or `{'log_estimate' if ratio else 'estimate'}` with `se`")
        if self.log_estimate is not None and self.se:
            return self.log_estimate, self.se
        estimate, *limits = (
            on_model_scale(value, self.link("effect")) for value in [self.estimate or 0, *(self.ci or [])]
        )
        if self.published == "risk_difference" and max(map(abs, [estimate, *limits, self.se or 0])) > 1:
            raise ValueError("a risk difference is a proportion. Write 0.05 for 5 percentage points")
        if self.se:
            return estimate, self.se
        if not limits[0] < estimate < limits[1]:
            raise ValueError("`ci` must give the lower limit first, and hold the estimate")
        half = (limits[1] - limits[0]) / 2
        if abs(limits[0] + half - estimate) > LOPSIDED * half:
            raise ValueError(
                "the estimate is far from the middle of `ci`. Check the numbers and `measure`, or give `se`"
            )
        return estimate, half / Normal(0, 1).central(self.ci_level)[1]

    @property
    def details(self) -> dict[str, Any]:
        stated = self.model_dump(include={"estimate", "log_estimate", "ci", "ci_level"})
        return stated | {"se": self._estimate_and_se()[1]}

    def model(self, design: Design, y: Array) -> Model:
        estimate, se = self._estimate_and_se()
        scale = 1.0 if measures.is_log(self.measure) else self.expected.sd if self.expected else UNKNOWN_SCALE * se
        return Location(estimate, se, Normal(0, EFFECT_SD * scale), scale, arm=1)

    def read(self, table: Table, key: str) -> Array:
        return np.full(len(table.rows), math.nan)

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        return {}

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        try:
            self._estimate_and_se()
        except ValueError as error:
            yield "", f"{error}."
