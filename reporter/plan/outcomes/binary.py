"""An event that did or did not happen."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from reporter.base.measures import MEASURES, Measure
from reporter.plan.outcomes.base import Outcome
from reporter.plan.section import Count, Fault, Section, Value


class Tally(Section):
    """One group's number of events, out of its `total` participants."""

    events: Count
    total: Annotated[Count, Field(ge=1)]

    def faults(self) -> Iterator[Fault]:
        if self.events > self.total:
            yield "events", f"is {self.events}, above the total of {self.total}. Correct one of them."


class EventOutcome(Outcome):
    """What a comparison of risks and a single proportion share."""

    has_events = True

    event: Value | None = Field(default=None, validate_default=True)

    @field_validator("event")
    @classmethod
    def _needed_for_rows(cls, event: str | None, info: ValidationInfo) -> str | None:
        if event is None and info.data.get("column"):
            raise ValueError('is missing. Name the value that marks the event, as in event = 1 or event = "yes"')
        return event

    @property
    @abstractmethod
    def summaries(self) -> dict[str, Tally]:
        """Each group's counts, if the plan holds them."""


class BinaryOutcome(EventOutcome):
    intercept_link = "logit"

    counts: Annotated[dict[str, Tally], Field(min_length=2)] | None = None
    ratio: Literal["odds_ratio", "risk_ratio"] = Field(default="odds_ratio", alias="measure")
    data_augmentation: bool = False

    @property
    def summaries(self) -> dict[str, Tally]:
        return self.counts or {}

    @property
    def measure(self) -> Measure:
        return MEASURES[self.ratio]

    @property
    def derived_measures(self) -> tuple[Measure, ...]:
        return MEASURES["risk_ratio" if self.ratio == "odds_ratio" else "odds_ratio"], MEASURES["risk_difference"]

    @property
    def historical_statistic(self) -> str | None:
        return "events" if self.ratio == "odds_ratio" else None

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.ratio == "risk_ratio":
            if self.adjust or self.cluster or self.data_augmentation:
                yield "measure", "goes with no `adjust`, `cluster` or `data_augmentation`. The default reports it too."
            for name, prior in self.priors.items():
                if prior.intercept and not prior.intercept.centered:
                    yield f"priors.{name}.intercept", "is here on the arms' average log odds. Add centered = true."
        for name, prior in self.priors.items():
            if self.data_augmentation and prior.effect and prior.effect.dist != "normal":
                yield f"priors.{name}.effect", "must be normal for `data_augmentation`."
