"""The rules behind each qualitative word in the documents."""

import math
from collections.abc import Sequence

from analyses import influence, mcmc, predictive
from analyses.models.regression import NUISANCE_SD
from reporter import measures
from reporter.outcomes.base import Outcome
from reporter.results import Conclusion, Estimate, Finding, Grade, Prior, Verdict

HIGH = 0.95  # a "high" probability; its complement is "unlikely"
ROBUST_RANGE = 0.20  # the most that the probability of benefit may vary over priors
LITTLE_CHANGE = 0.5  # in posterior SDs
CONFLICT = 0.05
DIFFUSE_DIFFERENCE = 2.0  # a prior SD, in outcome SDs
DIFFUSE_LOG_RATIO = 2.5
TAIL_DOMINATES = 1.5  # a mean ratio over its median
GRADES: dict[Grade, float] = {"anecdotal": 3, "moderate": 10, "strong": 30, "very_strong": 100, "extreme": math.inf}

RULES = {
    "high_probability": HIGH,
    "low_probability": round(1 - HIGH, 9),
    "robust_range": ROBUST_RANGE,
    "little_change": LITTLE_CHANGE,
    "conflict": CONFLICT,
    "diffuse_difference": DIFFUSE_DIFFERENCE,
    "diffuse_log_ratio": DIFFUSE_LOG_RATIO,
    "prior_pull": influence.PULL_LIMIT,
    "prior_share": influence.SHARE_LIMIT,
    "poor_fit": predictive.POOR_FIT,
    "default_nuisance_sd": NUISANCE_SD,
    "rhat": mcmc.RHAT_LIMIT,
    "agreement": mcmc.AGREEMENT_LIMIT,
    **{f"grade_{grade}": bound for grade, bound in GRADES.items() if bound < math.inf},
}


def is_diffuse(spread: float, scale: float, measure: str) -> bool:
    return spread > (DIFFUSE_LOG_RATIO if measures.is_log(measure) else DIFFUSE_DIFFERENCE * scale) * (1 + 1e-9)


def grade(log10_bayes_factor: float) -> Grade:
    """The strength of the evidence, for whichever hypothesis it favours."""
    return next(name for name, bound in GRADES.items() if abs(log10_bayes_factor) < math.log10(bound))


def verdict(estimate: Estimate) -> Verdict:
    return "benefit" if estimate.p_benefit >= HIGH else "harm" if estimate.p_harm >= HIGH else "uncertain"


def conclude(
    outcome: Outcome, priors: Sequence[Prior], estimates: Sequence[Estimate], findings: Sequence[Finding]
) -> Conclusion:
    """`estimates` are those of one arm, on the model's scale, under every model and prior."""
    by_prior = {each.prior: each for each in estimates if each.model == outcome.primary_model}
    lead = by_prior[priors[0].key]
    other = next((each for each in estimates if each.prior == lead.prior and each.model != lead.model), None)
    doubtful, *_, hopeful = sorted([*by_prior.values()] * 2, key=lambda each: each.p_benefit)
    evidence = _evidence_prior(priors, findings, lead.arm, measures.null(measures.shown(lead.measure)))
    weighed = by_prior[evidence or lead.prior]
    p_success = by_prior[outcome.success.prior or lead.prior].p_benefit if outcome.success else None
    return Conclusion(
        outcome=lead.outcome,
        arm=lead.arm,
        verdict=verdict(lead),
        important_benefit_unlikely=bool(lead.p_important and lead.p_important.benefit <= 1 - HIGH),
        equivalent=bool(lead.p_important and lead.p_important.neither >= HIGH),
        evidence_prior=evidence,
        evidence_lags=verdict(lead) != "uncertain" and weighed.log10_bf10 < math.log10(GRADES["anecdotal"]),
        adjustment=None if other is None else "little" if _changes_little(lead, other) else "changed",
        robust=verdict(doubtful) == verdict(hopeful) and hopeful.p_benefit - doubtful.p_benefit <= ROBUST_RANGE,
        doubtful_prior=doubtful.prior,
        hopeful_prior=hopeful.prior,
        p_success=p_success,
        success=p_success > outcome.success.probability if outcome.success and p_success is not None else None,
    )


def _changes_little(lead: Estimate, other: Estimate) -> bool:
    sd = lead.sd or (lead.eti[1] - lead.eti[0]) / 4
    return abs(other.median - lead.median) < LITTLE_CHANGE * sd


def _evidence_prior(priors: Sequence[Prior], findings: Sequence[Finding], arm: str | None, null: float) -> str | None:
    """The prior whose Bayes factor the prose quotes: the primary one, or else the soundest that is not diffuse."""
    if not priors[0].diffuse:
        return priors[0].key
    doubted = {finding.prior for finding in findings if finding.arm in (None, arm)}
    graded = [prior for prior in priors if not prior.diffuse]
    best = min(graded, key=lambda prior: (not math.isclose(prior.median, null), prior.key in doubted), default=None)
    return best.key if best else None
