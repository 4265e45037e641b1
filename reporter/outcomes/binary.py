"""An event that did or did not happen, analysed by logistic regression or as a risk ratio."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from analyses.core.arrays import Array
from analyses.core.design_matrix import Design
from analyses.engine.model import Model
from analyses.models.logistic import Logistic
from analyses.models.relative_risk import RelativeRisk
from reporter.outcomes.base import Outcome, Summary
from reporter.outcomes.simulator import OfRisks, Simulator
from reporter.plan.section import Count, Fault, Section, Value
from reporter.tables.table import Table

SOONER = 0.8  # events' median wait, as a share of the others', below which they are known first


class Tally(Section):
    events: Count
    total: Annotated[Count, Field(ge=1)]

    def faults(self) -> Iterator[Fault]:
        if self.events > self.total:
            yield "events", f"is {self.events}, above the total of {self.total}. Correct one of them."


def rows_with(groups: dict[str, Tally]) -> Summary:
    weights = np.array([count for g in groups.values() for count in (g.total - g.events, g.events)], dtype=float)
    cells = np.flatnonzero(weights)
    return Summary(list(groups), cells // 2, cells % 2 * 1.0, weights[cells])


class Events(Outcome):
    """What a comparison of risks and a single proportion share."""

    has_events = True

    event: Value | None = Field(default=None, validate_default=True)

    @field_validator("event")
    @classmethod
    def _needed_for_rows(cls, event: str | None, info: ValidationInfo) -> str | None:
        if event is None and info.data.get("column"):
            raise ValueError('is missing. Name the value that marks the event, as in event = 1 or event = "yes"')
        return event

    def read(self, table: Table, key: str) -> Array:
        return table.column(str(self.column), f"{key}.column").indicator(str(self.event), f"{key}.event")

    def least_wait(self, y: Array, waits: Array) -> float:
        """To count events that are known before their absence can be would inflate the risk."""
        waits = np.where(np.isnan(waits), np.inf, waits)
        early, late = (float(np.quantile([*waits[y == each]] or [np.inf], 0.5, method="lower")) for each in (1, 0))
        if early >= SOONER * late:
            return 0
        return self.due if self.due is not None else late if (y == 0).any() else 0

    def _word(self, column: int, value: float) -> str:
        return str(self.event) if value else f"not {self.event}"

    def describe(self, y: Array, weights: Array) -> dict[str, Any]:
        return {"events": round(float(y @ weights)), "proportion": float(np.average(y, weights=weights))}


class Binary(Events):
    intercept_link = "logit"

    counts: Annotated[dict[str, Tally], Field(min_length=2)] | None = None
    ratio: Literal["odds_ratio", "risk_ratio"] = Field(default="odds_ratio", alias="measure")
    data_augmentation: bool = False

    @property
    def measure(self) -> str:
        return f"log_{self.ratio}"

    @property
    def derived(self) -> tuple[str, ...]:
        return "risk_ratio" if self.ratio == "odds_ratio" else "odds_ratio", "risk_difference"

    @property
    def summary(self) -> Summary | None:
        return rows_with(self.counts) if self.counts else None

    @property
    def augmented(self) -> bool:
        return self.data_augmentation

    @property
    def borrows(self) -> str | None:
        return "events" if self.ratio == "odds_ratio" else None

    @property
    def simulator(self) -> Simulator | None:
        return OfRisks(odds=self.ratio == "odds_ratio")

    def model(self, design: Design, y: Array) -> Model:
        return Logistic(design, y) if self.ratio == "odds_ratio" else RelativeRisk(design, y)

    def objection(self, design: Design, y: Array) -> str | None:
        if self.ratio == "risk_ratio" and design.arms > 2:
            return (
                'has over two arms, and measure = "risk_ratio" takes two. The odds ratio model also reports risk ratios'
            )
        return None

    def is_uninformative(self, y: Array) -> bool:
        return bool(np.ptp(y) == 0) and not (self.ratio == "risk_ratio" and y[0])

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.ratio == "risk_ratio":
            if self.adjust or self.cluster or self.data_augmentation:
                yield (
                    "measure",
                    "goes with no `adjust`, `cluster` or `data_augmentation`. The default reports it too.",
                )
            for name, prior in self.priors.items():
                if prior.intercept and not prior.intercept.centered:
                    yield f"priors.{name}.intercept", "is here on the arms' average log odds. Add centered = true."
        for name, prior in self.priors.items():
            if self.data_augmentation and prior.effect and prior.effect.dist != "normal":
                yield f"priors.{name}.effect", "must be normal for `data_augmentation`."
