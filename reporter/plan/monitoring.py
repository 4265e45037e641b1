"""How a trial is monitored."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Annotated, Literal, TypeVar

import numpy as np
from pydantic import BeforeValidator, Field

from analyses.core.arrays import Array, Index
from reporter.base import limits
from reporter.base.errors import InputError, suggest
from reporter.plan.outcomes.base import Outcome
from reporter.plan.section import Fault, Positive, Probability, Section, Values, either

P = TypeVar("P", float, Array)


class Target(Section):
    """The planned enrollment: how many, by when, and in what allocation ratio."""

    participants: Annotated[int, Field(ge=8, le=limits.ROWS)]
    by: date | None = None
    ratio: list[Positive] = []

    def require_arms(self, arms: int) -> None:
        """Stop unless the allocation ratio has one number for each arm."""
        if self.ratio and len(self.ratio) != arms:
            raise InputError.at("monitoring.target.ratio", f"needs one number for each of {arms} arms, control first.")

    def shares(self, arms: int) -> tuple[float, ...]:
        """Each arm's share of the participants."""
        parts = np.resize(self.ratio or [1.0], arms)
        return tuple((parts / parts.sum()).tolist())


class Discontinued(Section):
    """The columns that say when and why a participant left, and the reasons that mean completion instead."""

    date: str
    reason: str | None = None
    completions: Values = Field(default=[], alias="except")


ByLook = Annotated[list[Probability], BeforeValidator(lambda v: v if isinstance(v, list) else [v]), Field(min_length=1)]


class Rule(Section):
    """A stopping rule: a threshold for a posterior or predictive probability, at each look."""

    outcome: str
    prior: str
    quantity: Literal["p_benefit", "p_harm", "predictive_success"]
    above: ByLook | None = None
    below: ByLook | None = None
    every_report: bool = False

    @property
    def thresholds(self) -> list[float]:
        return self.above or self.below or []

    def threshold(self, look: int) -> float:
        """The threshold at a look, counted from 0."""
        return self.thresholds[min(look, len(self.thresholds) - 1)]

    def value(self, p_benefit: P) -> P:
        """The rule's quantity, P(benefit) or P(harm), from the former. It is not for a predictive probability."""
        return p_benefit if self.quantity == "p_benefit" else 1 - p_benefit

    def is_reached(self, value: Array | float, look: int) -> Index:
        """Whether the value passes the threshold at this look. Reports and simulations both decide here."""
        return np.asarray(value > self.threshold(look) if self.above else value < self.threshold(look))

    @property
    def claims_success(self) -> bool:
        """Whether the rule stops for efficacy, and not for futility or harm."""
        return (self.quantity == "p_harm") == (self.above is None)

    def faults(self) -> Iterator[Fault]:
        if (self.above is None) == (self.below is None):
            yield "", "takes one of `above` and `below`."
        elif self.every_report and self.thresholds[1:]:
            yield "", "applies at every report, so it takes one threshold."

    def faults_for(self, outcome: Outcome) -> Iterator[Fault]:
        """What is wrong with the rule for the outcome that it names."""
        priors = outcome.stated_priors
        if self.prior not in priors:
            mend = suggest(self.prior, priors) if priors else f"State it under outcomes.{self.outcome}.priors."
            yield "prior", f"must be a prior that the plan states, since a default shifts with the data. {mend}"
        elif not (priors[self.prior].effect or next(iter(priors.values())).effect):
            yield "prior", "has a default for the effect. A rule needs an `effect` that the plan spells out."
        if outcome.null is None:
            yield "outcome", "has no `benchmark` to be judged against. Give it one."
        if self.quantity == "predictive_success" and outcome.success is None:
            yield "quantity", f"needs outcomes.{self.outcome}.success, the criterion to be predicted."


Look = Annotated[Annotated[int, Field(ge=1)] | date, either("a number from 1, or a date without quotation marks")]


class Monitoring(Section):
    enrolled: str | None = None
    site: str | None = None
    target: Target | None = None
    discontinued: Discontinued | None = None
    looks: list[Look] = Field(default=[], max_length=limits.LOOKS)
    looks_by: Literal["enrolled", "outcomes", "events"] = "enrolled"
    final: date | None = None
    rules: dict[str, Rule] = Field(default={}, max_length=limits.PRIORS)
    withhold_efficacy: bool = False
    coded: bool = False

    @property
    def columns(self) -> list[str | None]:
        leaving = [self.discontinued.date, self.discontinued.reason] if self.discontinued else []
        return [self.enrolled, self.site, *leaving]

    def faults(self) -> Iterator[Fault]:
        if len(set(map(type, self.looks))) > 1 or self.looks != sorted(set(self.looks)):
            yield "looks", "must be rising numbers, or rising dates."
        for name, rule in self.rules.items():
            if not rule.every_report and not self.looks:
                yield f"rules.{name}", "would never apply. List the `looks`, or set every_report = true."
            elif len(rule.thresholds) not in (1, len(self.looks)):
                yield f"rules.{name}", f"takes one threshold, or one for each of the {len(self.looks)} looks."
            if rule.quantity == "predictive_success" and self.target is None:
                yield "target", f"is missing. The rule `{name}` predicts success at that size."

    def faults_for(self, outcomes: Mapping[str, Outcome]) -> Iterator[Fault]:
        """What is wrong with the rules and looks, given the plan's outcomes."""
        for name, rule in self.rules.items():
            if rule.outcome in outcomes:
                yield from ((f"rules.{name}.{key}", text) for key, text in rule.faults_for(outcomes[rule.outcome]))
            else:
                yield f"rules.{name}.outcome", f"is not an outcome. {suggest(rule.outcome, outcomes)}"
        primary = next(iter(outcomes.values()), None)
        if self.looks_by == "events" and primary and not primary.has_events:
            yield "looks_by", 'counts events, but the first outcome has none. Use "outcomes".'
