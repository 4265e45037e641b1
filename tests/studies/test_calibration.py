"""A short run of the calibration study."""

import numpy as np
import pytest
from scipy import stats

from tests.studies.calibration import ALPHA, ESS, MODELS, WRONG, one

pytestmark = pytest.mark.slow

DATASETS, CLUSTERED_DATASETS = 32, 12


def uniformity(name):
    """The P value of uniform ranks, by the mean and the variance of their normal scores.

    A wrong model shows in a few extreme ranks, which these weigh heavily and the study's Kolmogorov test does not.
    """
    rows = [one(name, seed) for seed in range(CLUSTERED_DATASETS if "clustered" in name else DATASETS)]
    assert None not in rows
    scores = stats.norm.ppf(np.clip(np.array(rows)[:, 2:], 0.5 / ESS, 1 - 0.5 / ESS))
    below = np.r_[
        stats.norm.cdf(scores.sum(axis=0) / len(rows) ** 0.5), stats.chi2.cdf((scores**2).sum(axis=0), len(rows))
    ]
    return 2 * np.minimum(below, 1 - below).min() * len(below)


@pytest.mark.parametrize("name", MODELS)
def test_true_values_have_uniform_ranks(name):
    assert uniformity(name) > ALPHA


@pytest.mark.parametrize("name", WRONG)
def test_that_very_test_catches_a_wrong_likelihood(name):
    assert uniformity(name) < ALPHA


@pytest.mark.parametrize("seed", [20, 313, 362, 566])
def test_the_routes_agree_where_extrapolation_takes_a_dispersion_below_zero(seed):
    assert one("negative binomial", seed) is not None


@pytest.mark.parametrize("seed", [23, 38, 185, 367])
def test_repeated_measures_with_an_effect_some_twenty_sds_from_zero_are_fitted(seed):
    assert one("repeated", seed) is not None
