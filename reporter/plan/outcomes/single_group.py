"""A proportion or a mean in one group, from summaries or from rows."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from reporter.base.measures import MEASURES, Measure
from reporter.plan.beliefs import Link
from reporter.plan.outcomes.base import ROW_KEYS, Outcome
from reporter.plan.outcomes.binary import EventOutcome, Tally
from reporter.plan.outcomes.continuous import MeasuredOutcome, Moments
from reporter.plan.section import Count, Fault, Number, Positive, Probability


class SingleGroup(Outcome):
    options = ROW_KEYS
    roles = ("effect",)
    compares_arms = False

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


class SingleProportion(SingleGroup, EventOutcome):
    measure: ClassVar[Measure] = MEASURES["proportion"]
    benchmark: Probability | None = None
    events: Count | None = None
    total: Annotated[Count, Field(ge=1)] | None = None

    @property
    def summaries(self) -> dict[str, Tally]:
        if self.events is None or self.total is None:
            return {}
        return {"": Tally.model_construct(events=self.events, total=self.total)}

    def link(self, role: str) -> Link:
        return "proportion"

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        yield from self.summaries[""].faults() if self.summaries else self._incomplete("events", "total")


class SingleMean(SingleGroup, MeasuredOutcome):
    measure: ClassVar[Measure] = MEASURES["mean"]
    mean: Number | None = None
    sd: Positive | None = None
    n: Annotated[Count, Field(ge=2)] | None = None
    known_sd: bool = False

    @property
    def summaries(self) -> dict[str, Moments]:
        if self.mean is None or self.sd is None or self.n is None:
            return {}
        return {"": Moments(mean=self.mean, sd=self.sd, n=self.n)}

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        yield from self._incomplete("mean", "sd", "n")
