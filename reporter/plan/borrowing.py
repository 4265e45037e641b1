"""Historical control arms, as a plan lists them."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from analyses.methods.borrowing import HistoricalArm
from reporter.base import limits
from reporter.plan.section import Count, Fault, Number, Positive, Section


class HistoricalStudy(Section):
    """One historical control arm: `events` and `total`, or `mean`, `sd` and `n`."""

    events: Count | None = None
    total: Annotated[Count, Field(ge=1)] | None = None
    mean: Number | None = None
    sd: Positive | None = None
    n: Annotated[Count, Field(ge=2)] | None = None

    @property
    def control_arm(self) -> HistoricalArm:
        if self.total:
            return HistoricalArm.binomial(self.events or 0, self.total)
        return HistoricalArm.normal(self.mean or 0, self.sd or 1, self.n or 1)

    def faults(self) -> Iterator[Fault]:
        if self.model_fields_set not in ({"events", "total"}, {"mean", "sd", "n"}):
            yield "", "takes `events` and `total`; or `mean`, `sd` and `n`."
        elif (self.events or 0) > (self.total or 0):
            yield "events", f"is {self.events}, above the total of {self.total}. Correct one of them."


Studies = Annotated[list[HistoricalStudy], Field(min_length=1, max_length=limits.LEVELS)]


class Borrow(Section):
    """A prior's `borrow` table: the historical control arms, and the method that makes a prior of them."""

    method: Literal["power", "meta_analytic"] = Field(description='Choose method = "power" or "meta_analytic".')
    studies: Studies = Field(description="List the historical control arms.")
    weight: Annotated[float, Field(ge=0, le=1)] | None = None
    robust: Annotated[float, Field(ge=0, le=1)] = 0.2
    tau_scale: Positive | None = None

    def faults(self) -> Iterator[Fault]:
        if self.method == "power" and self.weight is None:
            yield "weight", "is missing. Give the share that each historical participant counts for, from 0 to 1."
        for key in sorted(self.model_fields_set & ({"robust", "tau_scale"} if self.method == "power" else {"weight"})):
            yield key, f'does not apply to method = "{self.method}". Remove it.'
