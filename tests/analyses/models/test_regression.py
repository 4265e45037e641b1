import numpy as np
import pytest
import statsmodels.api as sm

from analyses.core.design_matrix import Design
from analyses.models.counts import Poisson
from analyses.models.linear import Linear
from analyses.models.logistic import Logistic
from tests.support import assert_gradient_is_slope

RNG = np.random.default_rng(5)
ARM, X = np.arange(90) % 3, RNG.normal([2010, 0], [3, 1e-3], (90, 2))
DESIGN = Design.of(ARM, 3, X)
MATRIX = np.column_stack([np.ones(90), ARM == 1, ARM == 2, X])
MODELS = [Linear(DESIGN, RNG.normal(5, 2, 90)), Logistic(DESIGN, (RNG.random(90) < 0.4) * 1.0)]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_the_gradient_is_the_slope_of_the_density(model):
    assert_gradient_is_slope(model, "written", 1e-5)


@pytest.mark.parametrize(("model", "theirs"), [(MODELS[0], sm.OLS), (MODELS[1], sm.Logit)])
def test_classical_estimates_are_those_of_statsmodels(model, theirs):
    fitted, ours = theirs(model.y, MATRIX).fit(disp=0), model.classical(0.9)
    assert [each.estimate for each in ours] == pytest.approx(fitted.params, rel=1e-5)
    assert np.array([each.interval for each in ours]) == pytest.approx(fitted.conf_int(0.1), rel=1e-3)


def test_sufficient_statistics_give_the_sum_over_rows():
    model, theta = MODELS[0], np.array([[5, 1, -1, 0.1, 30, 2.2]])
    assert model.log_likelihood(theta) == pytest.approx(
        model.row_log_likelihood(*model.predictor_and_extras(theta)).sum()
    )


def test_risks_are_standardized_over_everyones_covariates():
    model = Logistic(Design.of(np.array([0, 0, 1]), 2, np.array([[0.0], [1], [2]])), np.array([0.0, 1, 1]))
    theta = np.array([[0.2, -1.0, 0.5]])
    intercept = (theta @ model.as_written.T)[0, 0]
    risks = [np.mean(1 / (1 + np.exp(-(intercept + effect + 0.5 * np.arange(3))))) for effect in (0, -1)]
    assert model.standardized_means(theta)[0] == pytest.approx(risks)


def test_a_rate_is_standardized_over_the_random_intercepts():
    model = Poisson(Design.of(np.arange(4) % 2, 2, cluster=np.arange(4) // 2), np.ones((4, 2)))
    assert model.standardized_means(np.array([[0, 1, 0.6]]))[0] == pytest.approx(
        np.exp([-0.5 + 0.18, 0.5 + 0.18]), rel=1e-4
    )
