import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from analyses.classical.maximum_likelihood import maximum_likelihood
from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal
from analyses.models.logistic import Logistic
from tests.analyses.support import table


def test_a_two_by_two_table_has_woolfs_interval():
    found = maximum_likelihood(table((20, 100), (10, 100)), 0.9)[1]
    estimate, se = np.log(10 * 80 / (90 * 20)), np.sqrt(1 / 10 + 1 / 90 + 1 / 20 + 1 / 80)
    assert found.interval == pytest.approx(stats.norm(estimate, se).interval(0.9), rel=1e-3)


def test_a_penalty_makes_an_infinite_estimate_finite():
    model = table((8, 20), (0, 20))

    def deviance(x):
        return 20 * np.logaddexp(0, [x[0], x.sum()]).sum() - 8 * x[0] + x[1] ** 2 / 2

    assert maximum_likelihood(model, 0.95)[1] is None
    found = maximum_likelihood(model, 0.95, {1: Normal(0, 1)})
    assert [each.estimate for each in found] == pytest.approx(optimize.minimize(deviance, np.zeros(2)).x, abs=1e-4)


def test_separation_in_a_covariate_leaves_the_effect_estimable():
    arm, site = np.arange(60) % 2, np.arange(60) < 10
    y = (np.arange(60) % 5 < 2) * ~site * 1.0
    intercept, effect, coefficient = Logistic(Design.of(arm, 2, site[:, None] * 1.0), y).classical(0.95)
    rest = sm.Logit(y[~site], sm.add_constant(arm[~site])).fit(disp=0)
    assert coefficient is None
    assert (intercept.estimate, effect.se) == pytest.approx((rest.params[0], rest.bse[1]), rel=1e-3)
