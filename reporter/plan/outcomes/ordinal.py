"""Ordered categories."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from reporter.base import limits
from reporter.base.measures import MEASURES, Measure
from reporter.plan.outcomes.base import Outcome
from reporter.plan.section import Text

Levels = Annotated[
    dict[str, Text], BeforeValidator(lambda v: {str(each): str(each) for each in v} if isinstance(v, list) else v)
]


class OrdinalOutcome(Outcome):
    roles = ("effect", "covariates", "cluster_sd")

    levels: Levels = Field(
        min_length=3,
        max_length=limits.ORDINAL_LEVELS,
        description='List the levels, lowest first, as in ["mild", "moderate", "severe"].',
    )

    @property
    def measure(self) -> Measure:
        return MEASURES["odds_ratio"]
