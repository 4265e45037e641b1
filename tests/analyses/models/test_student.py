import numpy as np
import pytest
from scipy import stats

from analyses.core.design_matrix import Design
from analyses.models.student import StudentRegression

ARM, Y = np.arange(30) % 2, np.random.default_rng(0).exponential(size=30)
MODEL, THETA = StudentRegression(Design.of(ARM, 2), Y), np.array([[0.7, 0.4, 0.8, 3.5]])
ERRORS = stats.t(3.5, 0.5 + 0.4 * ARM, 0.8)


def test_the_likelihood_is_scipys():
    assert MODEL.log_likelihood(THETA) == pytest.approx(ERRORS.logpdf(Y).sum())


def test_simulated_outcomes_follow_that_t():
    y = MODEL.simulate(np.repeat(THETA, 300, axis=0), np.random.default_rng(0))
    assert stats.kstest(ERRORS.cdf(y).ravel(), "uniform").pvalue > 0.01


def test_under_skew_the_mean_lies_off_the_location():
    assert MODEL.control_mean_bias(THETA)[0] == pytest.approx(Y.mean() - 0.7)
