"""The rules behind each qualitative word in the documents."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from analyses import influence, mcmc, predictive
from analyses.models.rows import NUISANCE_SD
from reporter import measures
from reporter.results import Conclusion, Finding, Grade, Verdict

if TYPE_CHECKING:
    from reporter.analysis.estimates import Contrast

HIGH = 0.95  # a "high" probability; its complement is "unlikely"
ROBUST_RANGE = 0.20  # the most that the probability of benefit may vary over priors
LITTLE_CHANGE = 0.5  # in posterior SDs
TOO_CLOSE = 3  # Monte Carlo standard errors from a criterion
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


def verdict(contrast: "Contrast") -> Verdict:
    return "benefit" if contrast.p_benefit >= HIGH else "harm" if 1 - contrast.p_benefit >= HIGH else "uncertain"


def conclude(key: str, lead: "Contrast", contrasts: Sequence["Contrast"], findings: Sequence[Finding]) -> Conclusion:
    """`contrasts` are those of one arm under every model and prior, and `lead` is the primary one."""
    outcome, null, important = lead.outcome, lead.outcome.null or 0, lead.importance()
    by_prior = {each.prior.key: each for each in contrasts if each.model == lead.model}
    other = next((each for each in contrasts if each.prior is lead.prior and each is not lead), None)
    doubtful, *_, hopeful = sorted([*by_prior.values()] * 2, key=lambda each: each.success().p)
    least, most = doubtful.success(), hopeful.success()
    if outcome.success and outcome.success.margin:
        agree = (least.p > outcome.success.probability) == (most.p > outcome.success.probability)
    else:
        agree = verdict(doubtful) == verdict(hopeful)
    weighed = _weighed(list(by_prior.values()), findings)
    chance = by_prior[outcome.success.prior or lead.prior.key].success() if outcome.success else None
    gap = chance.p - outcome.success.probability if chance and outcome.success else 0
    main = lead.effect.posterior
    moved = abs(other.effect.posterior.median - main.median) / main.spread if other else None
    return Conclusion(
        outcome=key,
        arm=lead.arm,
        verdict=verdict(lead),
        important_benefit_unlikely=bool(important and important.benefit <= 1 - HIGH),
        equivalent=bool(important and important.neither >= HIGH),
        evidence_prior=weighed.prior.key if weighed else None,
        evidence_lags=verdict(lead) != "uncertain"
        and weighed is not None
        and weighed.effect.log_evidence - weighed.effect.curve.at(null) < math.log(GRADES["anecdotal"]),
        adjustment=None if moved is None else "little" if moved < LITTLE_CHANGE else "changed",
        robust=agree and most.p - least.p <= ROBUST_RANGE,
        p_doubtful=least,
        p_hopeful=most,
        doubtful_prior=doubtful.prior.key,
        hopeful_prior=hopeful.prior.key,
        p_success=chance,
        success=gap > 0 if chance and abs(gap) >= TOO_CLOSE * chance.mcse else None,
    )


def _weighed(contrasts: Sequence["Contrast"], findings: Sequence[Finding]) -> "Contrast | None":
    """Whose Bayes factor the prose quotes: the primary prior's, or else that of the soundest which is not diffuse."""
    if not contrasts[0].prior.diffuse:
        return contrasts[0]
    doubted = {finding.prior for finding in findings if finding.arm in (None, contrasts[0].arm)}
    graded = [each for each in contrasts if not each.prior.diffuse]
    return min(
        graded, key=lambda each: (abs(each.effect.prior.median) > 1e-12, each.prior.key in doubted), default=None
    )
