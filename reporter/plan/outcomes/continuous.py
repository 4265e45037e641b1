"""A measurement."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from reporter.base.measures import MEASURES, Measure
from reporter.plan.beliefs import Link
from reporter.plan.outcomes.base import Outcome
from reporter.plan.section import Count, Fault, Number, Positive, Section


class Moments(Section):
    mean: Number
    sd: Positive
    n: Annotated[Count, Field(ge=2)]


class MeasuredOutcome(Outcome):
    """What a comparison of means, repeated measures and a single mean share."""

    needs_scale = True

    @property
    def summaries(self) -> dict[str, Moments]:
        """Each group's mean, SD and size, if the plan holds them."""
        return {}

    @property
    def measure(self) -> Measure:
        return MEASURES["mean_difference"]


class ContinuousOutcome(MeasuredOutcome):
    roles = (*Outcome.roles, "residual_sd")

    distribution: Literal["normal", "lognormal", "student_t"] = "normal"
    means: Annotated[dict[str, Moments], Field(min_length=2)] | None = None

    @property
    def is_lognormal(self) -> bool:
        return self.distribution == "lognormal"

    @property
    def summaries(self) -> dict[str, Moments]:
        return self.means or {}

    @property
    def measure(self) -> Measure:
        return MEASURES["geometric_mean_ratio"] if self.is_lognormal else super().measure

    @property
    def historical_statistic(self) -> str | None:
        return None if self.is_lognormal else "mean"

    def link(self, role: str) -> Link:
        return "log" if role == "intercept" and self.is_lognormal else super().link(role)

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.is_lognormal and self.expected and self.expected.mean <= 0:
            mend = "Give its typical value, not the logarithm."
            yield "expected.mean", f"must be above 0 for a log-normal outcome. {mend}"
        if self.means and self.distribution != "normal":
            yield "distribution", "needs rows of data. Remove it, or `means`."
