"""The tables of a plan, other than an outcome's."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from reporter.base import limits
from reporter.plan.data_source import AdverseEvents, Source, Variable
from reporter.plan.diagnostic_tests import DiagnosticTest
from reporter.plan.monitoring import Monitoring
from reporter.plan.outcomes import AnyOutcome
from reporter.plan.outcomes.base import Outcome
from reporter.plan.section import Fault, Section, Text, Value, Values
from reporter.plan.simulation import Simulation


class Study(Section):
    title: Text = Field(description='Add the study\'s title, as in title = "...".')
    protocol: Text | None = None
    plan_version: Text | None = None
    data_cutoff: date | None = None
    authors: list[Text] = []
    design: Literal["randomized", "nonrandomized", "cohort", "survey"] = "randomized"
    participants: Text = "participants"
    simulated: bool = False
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1


class Report(Section):
    level: Annotated[float, Field(ge=0.5, le=0.999)] = 0.95
    interval: Literal["hpd", "eti"] = "hpd"
    ratios: Literal["log", "natural"] = "log"
    style: Literal["default", "jama", "nejm"] = "default"
    paper: Literal["a4", "letter"] = "a4"
    layout: Literal["article", "submission"] = "article"
    raster: Literal["png", "tiff"] = "png"
    templates: str | None = None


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
    received: str | None = None
    untreated: Values | None = None
    labels: dict[str, Text] = {}

    def faults(self) -> Iterator[Fault]:
        if self.untreated is not None and self.received is None:
            yield "untreated", "needs `received`. Name the column of the treatment received."


class Prose(Section):
    """What no data file can tell: each is Markdown, or the name of a file of it that ends in `.md`."""

    background: str | None = None
    introduction: str | None = None
    eligibility: str | None = None
    conduct: str | None = None
    ethics: str | None = None
    discussion: str | None = None
    references: str | None = None
    funding: str | None = None


class Plan(Section):
    study: Study = Field(description='Add [study] with title = "...".')
    report: Report = Report()
    mcmc: Mcmc = Mcmc()
    data: Data = Data()
    arms: Arms | None = None
    variables: dict[str, Variable] = {}
    text: Prose = Prose()
    adverse_events: AdverseEvents | None = None
    monitoring: Monitoring = Monitoring()
    simulation: Simulation | None = None
    outcomes: dict[str, AnyOutcome] = Field(default={}, max_length=limits.OUTCOMES)
    diagnostic_tests: dict[str, DiagnosticTest] = Field(default={}, max_length=limits.OUTCOMES)

    @property
    def baseline(self) -> list[str]:
        """The columns of the table of baseline characteristics."""
        adjusted = [name for outcome in self.outcomes.values() for name in outcome.adjust]
        return list(dict.fromkeys(adjusted if self.data.baseline is None else self.data.baseline))

    @property
    def sources(self) -> list[Outcome | AdverseEvents]:
        """Every entry that may have a file of its own."""
        return [*self.outcomes.values(), *filter(None, [self.adverse_events])]

    @property
    def participant_columns(self) -> list[str]:
        """The columns that describe a participant, other than an outcome."""
        arms = [self.arms.column, self.arms.received] if self.arms else []
        of_outcomes = [name for outcome in self.outcomes.values() for name in outcome.participant_columns]
        names = [*arms, *self.monitoring.columns, *self.baseline, *of_outcomes]
        return [name for name in dict.fromkeys(names) if name is not None]

    def columns(self, file: str | None, sheet: str | None) -> set[str]:
        """The columns that are read from a file and sheet; with neither, from the participants' file."""
        sources = [each for each in self.sources if (each.file, each.sheet) == (file, sheet)]
        names = [self.data.id, *(name for each in sources for name in each.columns)]
        if file is None and sheet is None:
            names += [*self.participant_columns, *self.data.where]
            names += [name for variable in self.variables.values() for name in variable.where]
        return {name for name in names if name is not None}

    def faults(self) -> Iterator[Fault]:
        for key, outcome in self.outcomes.items():
            if outcome.has_visits and outcome.column and not outcome.is_separate:
                mend = "Name the file that has one row for each participant and visit."
                yield f"outcomes.{key}.file", f"is missing. {mend}"
            if outcome.is_separate and self.data.id is None:
                yield "data.id", f"is missing. Name the column on which the rows of outcomes.{key} are joined."
            if outcome.compares_arms and self.arms is None:
                yield "arms", "is missing. Add [arms] with the `column` that holds the arm, and its `control` value."
            if self.arms and not outcome.compares_arms:
                mend = "Remove [arms], or choose a type that compares arms."
                yield f"outcomes.{key}.type", f"describes a single group. {mend}"
        yield from ((f"monitoring.{key}", text) for key, text in self.monitoring.faults_for(self.outcomes))
        if self.adverse_events and not (self.adverse_events.is_separate and self.data.id):
            yield "adverse_events", "needs a `file` with one row for each event, and data.id to join it on."
        yield from self._variable_faults()
        if not self.outcomes and not self.diagnostic_tests:
            yield "outcomes", "is missing. Add an outcome, as in [outcomes.pain]."

    def _variable_faults(self) -> Iterator[Fault]:
        describing = {name.casefold() for name in self.participant_columns}
        own = {name.casefold() for each in self.outcomes.values() if not each.is_separate for name in each.columns}
        for name in (name for name, variable in self.variables.items() if variable.where):
            if not (self.data.id and self.data.where):
                yield f"variables.{name}.where", "needs data.id and data.where, to find each participant's other rows."
            elif name.casefold() not in describing - own:
                mend = "An outcome's rows are chosen with its own `file` and `where`."
                yield f"variables.{name}.where", f"is for a covariate, the arm or a column of [monitoring]. {mend}"
