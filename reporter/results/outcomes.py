"""An outcome apart from its results: what was planned, and what was observed."""

from typing import Any, Literal, Self

from reporter.plan.claims import Margin
from reporter.plan.estimand_and_criteria import Hypothesis
from reporter.plan.outcomes.base import Outcome
from reporter.results.priors import PriorRecord
from reporter.results.record import IfAny, Record, decided


class Observed(Record):
    """The descriptive statistics of one arm's outcomes."""

    arm: IfAny = None
    n: int
    values: dict[str, Any]


class AnalysisSetRecord(Record):
    model: str
    n: int | None
    observed: list[Observed]
    no_outcome: list[int]  # by arm
    no_covariate: list[int]
    without_outcome: int  # in all arms
    without_covariate: int
    left_out: int


class Threshold(Record):
    """A margin in both directions: the smallest benefit and the smallest harm that count."""

    measure: str
    benefit: float  # the smallest important effect in each direction, as readers see it
    harm: float
    better: Literal["lower", "higher"] = decided(lambda benefit, harm: "lower" if benefit < harm else "higher")

    @classmethod
    def of(cls, outcome: Outcome, margin: Margin) -> Self:
        measure, size = margin.measure, outcome.benefit_sign * margin.measure.orientation * margin.size
        return cls(measure=measure.name, benefit=measure.to_reader_scale(size), harm=measure.to_reader_scale(-size))


class Criterion(Record):
    prior: str
    probability: float
    aim: str
    margin: Threshold | None


class HypothesisRange(Record):
    """A hypothesis as a range or a single value of the effect, as readers see it."""

    label: str
    above: float | None
    below: float | None
    equal: float | None

    @staticmethod
    def of(key: str, stated: Hypothesis) -> "HypothesisRange":
        return HypothesisRange.copying(stated, label=stated.label or key.replace("_", " "))


class OutcomeRecord(Record):
    key: str
    type: str
    label: str
    unit: str | None
    better: Literal["lower", "higher"] | None
    measure: str  # as readers see it
    derived: list[str]
    summary: Literal["mean", "median"]  # which is printed as the estimate
    decimals: int  # of observed means and SDs
    from_rows: bool
    details: dict[str, Any]  # particular to its type
    benchmark: float | None
    one_sided: bool
    hypotheses: list[HypothesisRange]
    prior_odds: float | None
    powered_for: float | None
    important: Threshold | None
    success: Criterion | None
    covariates: list[str]
    covariate_sd: float = 2.5  # by default, for each SD of a covariate and in the model's scale; 2.5 in format 1
    cluster: str | None
    clusters: int | None
    subgroup_variables: list[str]
    visits: list[str]
    primary_visit: str | None
    imputations: int
    n_imputed: int | None  # how many are analyzed under imputation; `sets` describe the complete cases
    primary_model: str
    sets: list[AnalysisSetRecord]
    priors: list[PriorRecord]  # the primary one first
    adjustment_leaves_out: bool = decided(lambda sets: (sets[-1].n or 0) < (sets[0].n or 0))  # anyone with the outcome
