"""How a trial is monitored, and where its adverse events are."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from reporter import limits
from reporter.plan.section import Probability, Section, Values
from reporter.plan.source import Flag, Source


class Severity(Section):
    column: str
    levels: Values


class AdverseEvents(Source):
    term: str
    system: str | None = None
    onset: str | None = None
    severity: Severity | None = None
    serious: Flag | None = None
    fatal: Flag | None = None
    hospitalized: Flag | None = None


class Target(Section):
    participants: Annotated[int, Field(ge=8, le=limits.ROWS)]
    by: date | None = None


class Discontinued(Section):
    date: str
    reason: str | None = None
    completions: Values = Field(default=[], alias="except")


class Rule(Section):
    outcome: str
    prior: str
    quantity: Literal["p_benefit", "p_harm", "predictive_success"]
    above: Probability | None = None
    below: Probability | None = None
    every_report: bool = False


class Monitoring(Section):
    enrolled: str | None = None
    site: str | None = None
    target: Target | None = None
    discontinued: Discontinued | None = None
    looks: list[Annotated[int, Field(ge=1)]] = []
    final: date | None = None
    rules: dict[str, Rule] = {}
