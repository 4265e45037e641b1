"""An estimate that someone has published, with its standard error or confidence interval."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from analyses.core.distributions import Normal
from reporter.base.measures import MEASURES, Measure
from reporter.plan.beliefs import on_model_scale
from reporter.plan.outcomes.base import COMPARISON_KEYS, Outcome
from reporter.plan.section import Fault, Number, Positive, Probability

MeasureName = Literal["odds_ratio", "risk_ratio", "hazard_ratio", "rate_ratio", "mean_difference", "risk_difference"]
LOPSIDED = 0.25  # how far the estimate may lie from the interval's middle, in half-widths


class PublishedEstimate(Outcome):
    options = COMPARISON_KEYS
    roles = ("effect",)
    is_summarized: ClassVar[bool] = True

    published: MeasureName = Field(alias="measure", description='Name the measure, as in measure = "odds_ratio".')
    estimate: Number | None = None
    log_estimate: Annotated[float, Field(gt=-100, lt=100)] | None = None
    se: Positive | None = None
    ci: Annotated[list[Number], Field(min_length=2, max_length=2)] | None = None
    ci_level: Probability = 0.95

    @property
    def measure(self) -> Measure:
        return MEASURES[self.published]

    def estimate_and_se(self) -> tuple[float, float]:
        """The estimate and its standard error, on the model's scale."""
        keys = self.model_fields_set & {"estimate", "log_estimate", "se", "ci"}
        with_se = "log_estimate" if self.measure.is_ratio else "estimate"
        if keys not in ({"estimate", "ci"}, {with_se, "se"}):
            raise ValueError(f"takes `estimate` with `ci`, or `{with_se}` with `se`")
        if self.log_estimate is not None and self.se:
            return self.log_estimate, self.se
        estimate, *ends = (on_model_scale(each, self.link("effect")) for each in [self.estimate or 0, *(self.ci or [])])
        if self.measure.is_percentage and max(map(abs, [estimate, *ends, self.se or 0])) > 1:
            raise ValueError("a risk difference is a proportion. Write 0.05 for 5 percentage points")
        if self.se:
            return estimate, self.se
        if not ends[0] < estimate < ends[1]:
            raise ValueError("`ci` must give the lower limit first, and hold the estimate")
        half = (ends[1] - ends[0]) / 2
        if abs(ends[0] + half - estimate) > LOPSIDED * half:
            mend = "Check the numbers and `measure`, or give `se`"
            raise ValueError(f"the estimate is far from the middle of `ci`. {mend}")
        return estimate, half / Normal(0, 1).central(self.ci_level)[1]

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        try:
            self.estimate_and_se()
        except ValueError as error:
            yield "", f"{error}."
