"""What a plan asks of an effect beyond its estimate: an estimand, a criterion, hypotheses and comparisons."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from reporter.plan.section import Fault, Number, Positive, Probability, Section, Text

OWN_UNIT = ""  # the key of a threshold that the plan gives as a bare number
EffectSize = Annotated[dict[str, Positive], BeforeValidator(lambda v: v if isinstance(v, dict) else {OWN_UNIT: v})]
Aim = Literal["superiority", "non_inferiority", "equivalence"]
Strategy = Literal["treatment_policy", "hypothetical", "composite", "while_on_treatment", "principal_stratum"]


class Success(Section):
    """The criterion of success: the posterior probability that the `aim` must exceed, and under which prior."""

    prior: str | None = None
    probability: Probability = Field(description="Give the probability to be exceeded, as in probability = 0.975.")
    aim: Aim = "superiority"
    margin: EffectSize | None = None

    def faults(self) -> Iterator[Fault]:
        if self.aim != "superiority" and self.margin is None:
            aim = self.aim.replace("_", "-").capitalize()
            yield "margin", f"is missing. {aim} needs the largest acceptable difference."
        if self.margin is not None and "aim" not in self.model_fields_set:
            yield "aim", 'is missing. Say what the margin is for: "superiority", "non_inferiority" or "equivalence".'


class IntercurrentEvent(Section):
    event: Text = Field(description='Name it, as in event = "rescue medication".')
    strategy: Strategy = Field(description='Name its strategy, as in strategy = "treatment_policy".')
    note: Text | None = None


class Estimand(Section):
    """The estimand, as in ICH E9(R1). It describes the analysis, and changes nothing in it."""

    population: Text | None = None
    treatments: Text | None = None
    variable: Text | None = None
    intercurrent_events: list[IntercurrentEvent] | None = None


class ExternalDraws(Section):
    """Another tool's posterior draws of the effect, on the model's scale."""

    tool: Text = Field(description='Name the tool, as in tool = "JAGS".')
    file: str = Field(description="Name the file that holds the draws.")
    column: str = "delta1"
    model: Literal["unadjusted", "adjusted"] | None = None
    prior: str | None = None
    arm: Text | None = None


class Hypothesis(Section):
    label: Text | None = None
    above: Number | None = None
    below: Number | None = None
    equal: Number | None = None
    probability: Probability | None = None

    @property
    def range(self) -> tuple[float, float]:
        if self.equal is not None:
            return self.equal, self.equal
        return -math.inf if self.above is None else self.above, math.inf if self.below is None else self.below

    def faults(self) -> Iterator[Fault]:
        if (self.equal is None) == (self.above is None and self.below is None):
            yield "", "takes either `equal`, or one or both of `above` and `below`."
        elif self.equal is None and self.range[0] >= self.range[1]:
            yield "", "its range is reversed or empty: `above` must be less than `below`."


def hypothesis_faults(hypotheses: Mapping[str, Hypothesis]) -> Iterator[Fault]:
    """What is wrong with a set of hypotheses: too few, overlapping, or with probabilities that do not add up to 1.

    A single value may lie within another hypothesis's range, which gives it no probability.
    """
    if len(hypotheses) == 1:
        yield "hypotheses", "needs at least two to compare."
    for (first, a), (second, b) in combinations(hypotheses.items(), 2):
        if a.range == b.range or max(a.range[0], b.range[0]) < min(a.range[1], b.range[1]):
            yield f"hypotheses.{second}", f"overlaps `{first}`. Hypotheses must exclude one another."
    stated = [each.probability for each in hypotheses.values() if each.probability is not None]
    if stated and (len(stated) < len(hypotheses) or abs(sum(stated) - 1) > 0.011):
        yield "hypotheses", "give every hypothesis a `probability`, so that they add up to 1; or give none."
