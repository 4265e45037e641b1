"""Odds, Bayes factors, competing hypotheses and models, and diagnostic tests."""

from typing import Literal

from reporter.results.estimates import Grade
from reporter.results.outcomes import HypothesisRange
from reporter.results.record import IfAny, Pair, Printed, Record, decided


class Odds(Record):
    """Odds or a Bayes factor."""

    value: float | None
    log10: float
    grade: Grade | None


class HypothesisRecord(HypothesisRange):
    key: str
    prior: float
    posterior: float
    vs_rest: Odds


def _favored_side(benefit_vs_harm: Odds | None) -> Literal["benefit", "harm"] | None:
    return None if benefit_vs_harm is None else "benefit" if benefit_vs_harm.log10 > 0 else "harm"


def _most_probable(hypotheses: list[HypothesisRecord]) -> str | None:
    return max(hypotheses, key=lambda each: each.posterior).key if hypotheses else None


class Evidence(Record):
    """One contrast's one-sided Bayes factors, odds and competing hypotheses, under one prior."""

    outcome: str
    arm: IfAny = None
    prior: str
    benefit_vs_none: Odds | None = None
    harm_vs_none: Odds | None = None
    benefit_vs_harm: Odds | None = None
    prior_odds_of_benefit: Odds | None = None
    posterior_odds_of_benefit: Odds | None = None
    posterior_odds_of_effect: Odds | None = None
    p_effect: float | None = None
    hypotheses: list[HypothesisRecord]
    favors: Literal["benefit", "harm"] | None = decided(_favored_side)
    most_probable: str | None = decided(_most_probable)  # a hypothesis's key


class CandidateModel(Record):
    covariates: list[str]
    log_evidence: float
    probability: float
    dic: float
    effective_parameters: float
    elpd: float
    unreliable: int
    effects: list[Printed]  # by treatment arm


class ModelSelection(Record):
    outcome: str
    n: int
    candidates: list[CandidateModel]  # the most probable first
    inclusion: dict[str, Pair]  # each covariate's prior and posterior probability


def _positive_is_mostly(values: dict[str, float]) -> Literal["right", "wrong"] | None:
    return None if values["after_positive"] == 0.5 else "right" if values["after_positive"] > 0.5 else "wrong"


class DiagnosticTestRecord(Record):
    key: str
    label: str
    condition: str
    counted: int | None
    values: dict[str, float]
    intervals: dict[str, Pair]  # for those that were estimated from counts
    prior_odds: float
    positive_ratio: float | None
    negative_ratio: float
    frequencies: dict[str, int]
    positive_is_mostly: Literal["right", "wrong"] | None = decided(_positive_is_mostly)  # null if as often each
