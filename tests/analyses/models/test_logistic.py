import numpy as np
import pytest
from scipy import special, stats

from analyses.engine.model import DerivedMeasure
from tests.analyses.support import table

MODEL = table((20, 100), (10, 50))
THETA = MODEL.from_written(np.array([[special.logit(0.2), special.logit(0.5) - special.logit(0.2)]]))


def test_the_likelihood_is_bernoullis():
    assert MODEL.log_likelihood(THETA) == pytest.approx(20 * np.log(0.2) + 80 * np.log(0.8) + 50 * np.log(0.5))


def test_the_derived_measures_compare_the_two_risks():
    found = MODEL.derived(THETA, np.random.default_rng(0))
    assert found[DerivedMeasure("risk_difference", 1)] == pytest.approx(0.3)
    assert found[DerivedMeasure("log_risk_ratio", 1)] == pytest.approx(np.log(2.5))


def test_the_control_arms_counts_are_recovered_from_its_estimate():
    x, log_likelihood = np.array([-3, 0, 1.0]), MODEL.control_log_likelihood(np.log(20 / 80), (1 / 20 + 1 / 80) ** 0.5)
    assert np.diff(log_likelihood(x)) == pytest.approx(np.diff(stats.binom.logpmf(20, 100, special.expit(x))))
