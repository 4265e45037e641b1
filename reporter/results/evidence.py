"""Odds, Bayes factors, competing hypotheses and models, and diagnostic tests."""

from reporter.results.estimates import Grade
from reporter.results.outcomes import HypothesisRange
from reporter.results.record import IfAny, Pair, Printed, Record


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


class Evidence(Record):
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
