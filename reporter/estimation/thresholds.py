"""The thresholds behind each qualitative word in the documents."""

import math

from analyses.checks import predictive_checks, prior_influence
from analyses.checks.predictive_checks import PRIOR_RANGE, WIDE_RANGE
from analyses.engine import mcmc
from analyses.methods.borrowing import COMPONENTS
from analyses.models.row_model import EFFECT_SD, NUISANCE_SD
from reporter.base.measures import Measure
from reporter.outcomes import MODEL_CONSTANTS
from reporter.plan.claims import HIGH
from reporter.results.estimates import Grade

ROBUST_RANGE = 0.20  # the most that the probability of benefit may vary over priors
LITTLE_CHANGE = 0.5  # in posterior SDs
OTHER_WIDTH = 1.25  # a ratio of posterior SDs that is worth a mention
TOO_CLOSE = 3  # Monte Carlo standard errors from a criterion
CONFLICT = 0.05
DIFFUSE_DIFFERENCE = 2.0  # a prior SD, in outcome SDs
DIFFUSE_LOG_RATIO = 2.5
TAIL_DOMINATES = 1.5  # a mean ratio over its median
WIDE_RANGE_SDS = 1.96  # how far the `WIDE_RANGE` reaches in a normal distribution
INTERACTION_PRIOR = 0.5  # the prior probability that subgroups differ
GRADES: dict[Grade, float] = {"anecdotal": 3, "moderate": 10, "strong": 30, "very_strong": 100, "extreme": math.inf}

RULES = {
    "high_probability": HIGH,
    "low_probability": round(1 - HIGH, 9),
    "robust_range": ROBUST_RANGE,
    "little_change": LITTLE_CHANGE,
    "other_width": OTHER_WIDTH,
    "conflict": CONFLICT,
    "diffuse_difference": DIFFUSE_DIFFERENCE,
    "diffuse_log_ratio": DIFFUSE_LOG_RATIO,
    "prior_pull": prior_influence.PULL_LIMIT,
    "prior_share": prior_influence.SHARE_LIMIT,
    "poor_fit": predictive_checks.POOR_FIT,
    "default_nuisance_sd": NUISANCE_SD,
    **MODEL_CONSTANTS,
    "default_effect_sd": EFFECT_SD,
    "rhat": mcmc.RHAT_LIMIT,
    "agreement": mcmc.AGREEMENT_LIMIT,
    **{f"grade_{grade}": bound for grade, bound in GRADES.items() if bound < math.inf},
    "prior_range": PRIOR_RANGE,
    "wide_range": WIDE_RANGE,
    "interaction_prior": INTERACTION_PRIOR,
    "mixture_components": COMPONENTS,
    **{f"checked_percentile_{at}": round(100 * each, 9) for at, each in enumerate(mcmc.CHECKED_QUANTILES, 1)},
}


def is_diffuse(spread: float, scale: float, measure: Measure) -> bool:
    """Whether a prior is so wide that a Bayes factor under it favors the null by construction."""
    return spread > (DIFFUSE_LOG_RATIO if measure.is_ratio else DIFFUSE_DIFFERENCE * scale) * (1 + 1e-9)


def grade(log10_bayes_factor: float) -> Grade:
    """The strength of the evidence, for whichever hypothesis it favours."""
    return next(name for name, bound in GRADES.items() if abs(log10_bayes_factor) < math.log10(bound))
