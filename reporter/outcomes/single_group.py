"""A proportion or a mean in one group, from summaries or from rows."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from analyses.core.arrays import Array
from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal
from analyses.engine.model import Model
from analyses.models.rows import NUISANCE_SD
from analyses.models.single import Binomial, Location
from reporter.outcomes import binary, continuous
from reporter.outcomes.base import ROW_KEYS, Outcome, Summary
from reporter.outcomes.simulator import OfOneMean, OfProportion, Simulator
from reporter.plan.beliefs import Link
from reporter.plan.section import Count, Fault, Number, Positive, Probability


class SingleGroup(Outcome):
    compares = False
    options = ROW_KEYS
    roles = ("effect",)

    better: Literal["lower", "higher"] | None = None
    benchmark: Number | None = None

    @property
    def null(self) -> float | None:
        return self.benchmark

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.benchmark is not None and self.better is None:
            yield "better", 'is missing. Say which side of the benchmark is better: "lower" or "higher".'
        if self.success and self.benchmark is None:
            yield "benchmark", "is missing. `success` needs the value to be beaten."
        if self.success and self.success.margin:
            yield "success.margin", "does not apply to a single group. Move the benchmark instead."

    def _incomplete(self, *keys: str) -> Iterator[Fault]:
        if 0 < len(self.model_fields_set & set(keys)) < len(keys):
            yield "", f"takes all of {', '.join(keys)}; or else a `column`."


class Proportion(SingleGroup, binary.Events):
    benchmark: Probability | None = None
    events: Count | None = None
    total: Annotated[Count, Field(ge=1)] | None = None

    @property
    def measure(self) -> str:
        return "proportion"

    @property
    def simulator(self) -> Simulator | None:
        return OfProportion()

    def link(self, role: str) -> Link:
        return "proportion"

    @property
    def _tally(self) -> binary.Tally | None:
        stated = self.events is not None and self.total is not None
        return binary.Tally.model_construct(events=self.events or 0, total=self.total or 0) if stated else None

    @property
    def summary(self) -> Summary | None:
        return binary.rows_with({"": self._tally}) if self._tally else None

    def model(self, design: Design, y: Array) -> Model:
        return Binomial(round(float(y @ design.weights)), round(design.size))

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        yield from self._tally.faults() if self._tally else self._incomplete("events", "total")


class Mean(SingleGroup, continuous.Measurement):
    for_events = 'Set type = "proportion", and name its `event`.'

    mean: Number | None = None
    sd: Positive | None = None
    n: Annotated[Count, Field(ge=2)] | None = None
    known_sd: bool = False

    @property
    def measure(self) -> str:
        return "mean"

    @property
    def summary(self) -> Summary | None:
        if self.mean is None or self.sd is None or self.n is None:
            return None
        return continuous.rows_with({"": continuous.Moments(mean=self.mean, sd=self.sd, n=self.n)})

    @property
    def details(self) -> dict[str, Any]:
        return {"known_sd": self.known_sd}

    @property
    def simulator(self) -> Simulator | None:
        return OfOneMean()

    def model(self, design: Design, y: Array) -> Model:
        seen, n = self.describe(y, design.weights), design.size
        default = Normal(seen["mean"], NUISANCE_SD * seen["sd"])
        return Location(
            seen["mean"], float(seen["sd"] / np.sqrt(n)), default, seen["sd"], None if self.known_sd else n - 1
        )

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        yield from self._incomplete("mean", "sd", "n")
