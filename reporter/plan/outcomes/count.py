"""Events counted over an exposure."""

from typing import Literal

from reporter.base.measures import MEASURES, Measure
from reporter.plan.outcomes.base import Outcome


class CountOutcome(Outcome):
    has_events = True
    intercept_link = "log"

    exposure: str | None = None
    distribution: Literal["negative_binomial", "poisson"] = "negative_binomial"

    @property
    def measure(self) -> Measure:
        return MEASURES["rate_ratio"]

    @property
    def derived_measures(self) -> tuple[Measure, ...]:
        return (MEASURES["rate_difference"],)

    @property
    def columns(self) -> list[str]:
        return [*super().columns, *filter(None, [self.exposure])]
