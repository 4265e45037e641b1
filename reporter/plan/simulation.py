"""The truths under which a design is simulated."""

from typing import Annotated

from pydantic import Field

from reporter import limits
from reporter.plan.section import Number, Positive, Section


class Scenario(Section):
    control: Number
    treatment: Number
    sd: Positive | None = None


class Simulation(Section):
    outcome: str = Field(description="Name the outcome on which the design rests.")
    replicates: Annotated[int, Field(ge=100, le=limits.REPLICATES)] = 10_000
    scenarios: dict[str, Scenario] = Field(
        min_length=1,
        max_length=limits.SCENARIOS,
        description="List them, as in no_effect = { control = 0.3, treatment = 0.3 }.",
    )
