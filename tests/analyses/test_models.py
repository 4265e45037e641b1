import numpy as np
import pytest
import statsmodels.api as sm

from analyses.core.arrays import chebyshev_quadrature, logistic
from analyses.core.design_matrix import Design
from analyses.models.counts import Poisson
from analyses.models.linear import Linear
from analyses.models.logistic import Logistic
from analyses.models.ordinal import ProportionalOdds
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
    assert model.log_likelihood(theta) == pytest.approx(model.pointwise(*model.predictor_and_extras(theta)).sum())


def test_separation_in_a_covariate_leaves_the_effect_estimable():
    arm, site = np.arange(60) % 2, np.arange(60) < 10
    y = (np.arange(60) % 5 < 2) * ~site * 1.0
    intercept, effect, coefficient = Logistic(Design.of(arm, 2, site[:, None] * 1.0), y).classical(0.95)
    rest = sm.Logit(y[~site], sm.add_constant(arm[~site])).fit(disp=0)
    assert coefficient is None
    assert (intercept.estimate, effect.se) == pytest.approx((rest.params[0], rest.bse[1]), rel=1e-3)


def test_risks_are_standardized_over_everyones_covariates():
    model = Logistic(Design.of(np.array([0, 0, 1]), 2, np.array([[0.0], [1], [2]])), np.array([0.0, 1, 1]))
    theta = np.array([[0.2, -1.0, 0.5]])
    intercept = (theta @ model.as_written.T)[0, 0]
    risks = [np.mean(1 / (1 + np.exp(-(intercept + effect + 0.5 * np.arange(3))))) for effect in (0, -1)]
    assert model.standardized_means(theta)[0] == pytest.approx(risks)


@pytest.mark.parametrize("spread", [0.01, 0.5, 2, 4])
def test_condensed_rows_give_the_same_mean(spread):
    x, shares = np.random.default_rng(0).normal(0, spread, (5, 900)), np.full(900, 1 / 900)
    at, weights = chebyshev_quadrature(x, shares)
    assert at.shape[1] < 100
    for smooth in (logistic, lambda eta: -np.expm1(-np.exp(eta)) / np.exp(eta)):
        assert np.vecdot(smooth(at), weights) == pytest.approx(smooth(x) @ shares, abs=2e-5)


def test_random_intercepts_by_cluster_totals_agree_with_brute_force():
    rng, site = np.random.default_rng(0), np.arange(60) // 12
    y = np.column_stack([rng.poisson(1.5, 60), rng.uniform(0.2, 2, 60)])
    model = Poisson(Design.of(np.arange(60) % 2, 2, cluster=site), y)
    theta, z = np.r_[rng.normal(0, 0.5, len(model.parameters) - 1), 0.7][None], np.linspace(-8, 8, 1601)
    eta, extras = model.predictor_and_extras(theta)
    by_site = model.pointwise(eta + 0.7 * z[:, None], extras).reshape(-1, 5, 12).sum(axis=2)
    expected = np.log(0.01 * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) @ np.exp(by_site)).sum()
    assert model.log_likelihood(theta)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("treated", [[0, 0, 0, 4, 6], [0, 0, 2, 4, 4]])
def test_ordinal_arms_that_do_not_overlap_have_no_classical_estimate(treated):
    y = np.repeat(np.tile(np.arange(5.0), 2), [1, 4, 5, 0, 0, *treated])
    assert ProportionalOdds(Design.of(np.arange(20) // 10, 2), y, 5).classical(0.95)[1] is None
