"""The truths under which a design is simulated."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import BeforeValidator, Field, PlainValidator

from reporter.base import limits
from reporter.plan.priors import StatedPrior
from reporter.plan.section import Fault, Number, Positive, Probability, Section

Truth = Annotated[list[Number], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]  # of one arm
DesignPrior = Annotated[
    StatedPrior | str, PlainValidator(lambda v: v if isinstance(v, str) else StatedPrior.model_validate(v))
]


class Scenario(Section):
    """One truth to simulate: the control arm's value, and the treatment's as a value, an effect or a design prior."""

    control: Truth = []
    treatment: Truth = []
    effect: Number | None = None  # as readers see it
    design_prior: DesignPrior | None = None
    sd: Positive | None = None
    dispersion: Annotated[float, Field(ge=0, le=100)] | None = None
    exposure: Positive = 1

    def faults(self) -> Iterator[Fault]:
        if bool(self.treatment) + (self.effect is not None) + (self.design_prior is not None) != 1:
            yield "", "takes one of `treatment`, `effect` and `design_prior`."

    def faults_for(self, needed: set[str], lowest: float, highest: float, values: int = 1) -> Iterator[Fault]:
        """What is wrong with the scenario for one type of outcome.

        The type takes the `needed` keys, and for each arm this many `values`, between `lowest` and `highest`.
        """
        given = self.model_fields_set - {"treatment", "effect", "design_prior"}
        for key in sorted(needed - given - {"exposure"}):
            yield key, "is missing. Give its true value."
        for key in sorted(given - needed):
            yield key, "does not apply to this outcome. Remove it."
        for key in sorted(self.model_fields_set & {"control", "treatment"}):
            if len(getattr(self, key)) != values:
                yield key, f"takes {'one number' if values == 1 else f'{values} shares, one for each level'}."
            elif not all(lowest <= value <= highest for value in getattr(self, key)):
                yield key, f"must lie between {lowest:g} and {highest:g}."
            elif values > 1 and abs(sum(getattr(self, key)) - 1) > 0.021:
                yield key, "must add up to 1."


Scenarios = Annotated[dict[str, Scenario], Field(min_length=1, max_length=limits.SCENARIOS)]


class Find(Section):
    """The type I error and the power that a search for a design must meet."""

    type_i_error: Annotated[float, Field(ge=0.001, le=0.3)] | None = None
    power: Annotated[Probability, Field(ge=0.3, le=0.995)] | None = None
    scenario: str | None = None  # of the power


class Simulation(Section):
    outcome: str = Field(description="Name the outcome on which the design rests.")
    replicates: Annotated[int, Field(ge=100, le=limits.REPLICATES)] = 10_000
    enrolled_per_month: Positive | None = None
    follow_up: Annotated[float, Field(ge=0)] | None = None
    events: Annotated[int, Field(ge=5)] | None = None
    power_curves: bool = True
    find: Find = Find()
    scenarios: Scenarios = Field(description="List them, as in no_effect = { control = 0.3, treatment = 0.3 }.")
