"""A measurement at several visits."""

from pydantic import Field

from reporter.base.spelling import identity
from reporter.plan.outcomes.base import Outcome
from reporter.plan.outcomes.continuous import MeasuredOutcome
from reporter.plan.section import Value, Values


class RepeatedOutcome(MeasuredOutcome):
    """Once the data are read, `visits` lists every visit, and `primary_visit` is spelled as it is there."""

    options = Outcome.options - {"candidates", "cluster", "subgroups"}
    roles = ("effect", "intercept", "covariates", "residual_sd")
    has_visits = True

    visit: str = Field(description="Name the column that holds the visit.")
    primary_visit: Value = Field(description="Name the visit on which the conclusion rests.")
    visits: Values = []

    @property
    def columns(self) -> list[str]:
        return [*super().columns, self.visit]

    @property
    def visit_labels(self) -> list[str]:
        return self.visits or [self.primary_visit]

    @property
    def primary_visit_label(self) -> str | None:
        return next((label for label in self.visit_labels if identity(label) == identity(self.primary_visit)), None)
