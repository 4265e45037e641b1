"""Bayes' rule for a diagnostic test."""

import numpy as np
from scipy.stats import qmc

from analyses.core.arrays import Array
from analyses.core.distributions import Beta


def bayes_rule(prevalence: Array, sensitivity: Array, specificity: Array) -> dict[str, Array]:
    """The probability of the condition `after_positive` and `after_negative` results, with the inputs, by name.

    The first is the positive predictive value, and the second is 1 less the negative predictive value.
    """
    found, missed = prevalence * sensitivity, prevalence * (1 - sensitivity)
    stated = {"prevalence": prevalence, "sensitivity": sensitivity, "specificity": specificity}
    false_alarms, cleared = (1 - prevalence) * (1 - specificity), (1 - prevalence) * specificity
    return stated | {"after_positive": found / (found + false_alarms), "after_negative": missed / (missed + cleared)}


def posterior_draws(
    found: int, missed: int, false_alarms: int, cleared: int, prevalence: float | None
) -> dict[str, Array]:
    """Posterior draws of the quantities of `bayes_rule`, under a uniform prior on the four cells' probabilities.

    The counts are the true positives, false negatives, false positives and true negatives. A `prevalence` replaces the
    sample's. The points are Sobol's, so no seed matters.
    """
    unit = qmc.Sobol(3, rng=0).random(1 << 15).T + 2**-31
    sampled = Beta(found + missed + 2, false_alarms + cleared + 2).quantile(unit[0])
    accuracy = Beta(found + 1, missed + 1).quantile(unit[1]), Beta(cleared + 1, false_alarms + 1).quantile(unit[2])
    return bayes_rule(sampled if prevalence is None else np.full_like(sampled, prevalence), *accuracy)
