"""The tables of a plan, other than an outcome's."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from reporter import limits
from reporter.outcomes import AnyOutcome
from reporter.plan.section import Fault, Section, Text, Value, Values
from reporter.plan.source import Source, Variable


class Study(Section):
    title: Text = Field(description='Add the study\'s title, as in title = "...".')
    protocol: Text | None = None
    authors: list[Text] = []
    design: Literal["randomized", "nonrandomized", "cohort", "survey"] = "randomized"
    participants: Text = "participants"
    simulated: bool = False
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1


class Report(Section):
    level: Annotated[float, Field(ge=0.5, le=0.999)] = 0.95
    interval: Literal["hpd", "eti"] = "hpd"
    ratios: Literal["log", "natural"] = "log"


class Mcmc(Section):
    chains: Annotated[int, Field(ge=1, le=limits.CHAINS)] = 4
    iterations: Annotated[int, Field(ge=100)] | None = None
    burn_in: Annotated[int, Field(ge=0, le=limits.DRAWS // limits.CHAINS)] | None = None

    def faults(self) -> Iterator[Fault]:
        if self.iterations and self.iterations < (self.burn_in or 0) + 50:
            yield "iterations", "counts the burn-in too, and must exceed it by at least 50."
        if self.chains * (self.iterations or 0) > limits.DRAWS:
            yield "iterations", f"times `chains` must not exceed {limits.DRAWS:,}. Ask for fewer."


class Data(Source):
    id: str | None = None
    population: Text | None = None
    baseline: list[str] | None = None


class Arms(Section):
    column: str | None = None
    control: Value = Field(description='Name the control arm as it stands in the data, as in control = "placebo".')
    treatment: Values = []
    labels: dict[str, Text] = {}


class Prose(Section):
    """What no data file can tell."""

    background: str | None = None
    eligibility: str | None = None
    ethics: str | None = None
    funding: str | None = None


class Plan(Section):
    study: Study = Field(description='Add [study] with title = "...".')
    report: Report = Report()
    mcmc: Mcmc = Mcmc()
    data: Data = Data()
    arms: Arms = Field(description="Add [arms] with the `column` that holds the arm, and its `control` value.")
    variables: dict[str, Variable] = {}
    text: Prose = Prose()
    outcomes: dict[str, AnyOutcome] = Field(
        min_length=1, max_length=limits.OUTCOMES, description="Add an outcome, as in [outcomes.pain]."
    )

    def faults(self) -> Iterator[Fault]:
        if self.arms.column is None:
            yield "arms.column", "is missing. Name the column that holds each participant's arm."
