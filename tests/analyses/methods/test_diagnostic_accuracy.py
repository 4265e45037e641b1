import numpy as np
import pytest
from scipy import stats

from analyses.methods.diagnostic_accuracy import bayes_rule, posterior_draws


def test_a_rare_condition_stays_unlikely_after_a_positive_test():
    found = bayes_rule(np.array(0.01), np.array(0.9), np.array(0.95))
    assert (found["after_positive"], found["after_negative"]) == pytest.approx((9 / 58.5, 1 / 941.5))


def test_a_uniform_prior_on_the_cells_gives_a_beta_predictive_value():
    draws = posterior_draws(18, 2, 7, 73, None)
    assert np.quantile(draws["after_positive"], [0.05, 0.95]) == pytest.approx(
        stats.beta(19, 8).interval(0.9), abs=1e-3
    )
    assert draws["sensitivity"].mean() == pytest.approx(19 / 22, abs=1e-4)
