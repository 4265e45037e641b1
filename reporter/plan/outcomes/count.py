"""Events counted over an exposure."""

from typing import ClassVar, Literal

from reporter.base.measures import MEASURES, Measure
from reporter.plan.outcomes.base import Outcome


class CountOutcome(Outcome):
    has_events = True
    intercept_link = "log"
    derived_measures: ClassVar[tuple[Measure, ...]] = (MEASURES["rate_difference"],)
    measure: ClassVar[Measure] = MEASURES["rate_ratio"]

    exposure: str | None = None
    distribution: Literal["negative_binomial", "poisson"] = "negative_binomial"

    @property
    def columns(self) -> list[str]:
        return [*super().columns, *filter(None, [self.exposure])]
