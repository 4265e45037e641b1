"""Ordered categories."""

from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field

from reporter.base import limits
from reporter.base.measures import MEASURES, Measure
from reporter.plan.outcomes.base import Outcome
from reporter.plan.section import Text


def _as_table(levels: object) -> object:
    """A list of levels as a table in which each is its own label."""
    return {str(each): str(each) for each in levels} if isinstance(levels, list) else levels


Levels = Annotated[dict[str, Text], Field(min_length=3, max_length=limits.ORDINAL_LEVELS), BeforeValidator(_as_table)]


class OrdinalOutcome(Outcome):
    roles = ("effect", "covariates", "cluster_sd")
    measure: ClassVar[Measure] = MEASURES["odds_ratio"]

    levels: Levels = Field(description='List the levels, lowest first, as in ["mild", "moderate", "severe"].')
