import numpy as np
import pytest
from scipy import special, stats

from analyses.core.density import Density
from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal, StudentT
from analyses.engine import joint
from analyses.engine.newton import maximize
from analyses.methods import borrowing
from analyses.methods.borrowing import HistoricalArm
from analyses.models.linear import Linear
from tests.analyses.support import table

ARM = np.arange(400) % 2
STUDIES = [HistoricalArm.normal(1, 2, 100), HistoricalArm.normal(1.6, 3, 100)]


def test_a_power_prior_is_conjugate_for_normal_studies():
    found = borrowing.power_prior(STUDIES, 0.5, Normal(0, 2))
    precision = 1 / 4 + 0.5 * (1 / 0.04 + 1 / 0.09)
    assert (found.mean, found.sd) == pytest.approx(
        (0.5 * (1 / 0.04 + 1.6 / 0.09) / precision, precision**-0.5), abs=1e-4
    )


def test_a_power_prior_on_a_risk_is_a_beta_of_discounted_counts():
    found = borrowing.power_prior([HistoricalArm.binomial(30, 100)], 0.4, Normal(0, 100))
    assert special.expit(found.eti(0.9)) == pytest.approx(stats.beta(12, 28).interval(0.9), abs=1e-4)


def test_the_predictive_prior_agrees_with_quadrature_over_the_sd_between_studies():
    tau = (np.arange(600)[:, None] + 0.5) / 200
    estimates, variances = np.array([1, 1.6, 0]), tau**2 * [1, 1, 0] + [0.04, 0.09, 4]  # the last is the prior
    precision = (1 / variances).sum(axis=1, keepdims=True)
    mean = (estimates / variances).sum(axis=1, keepdims=True) / precision
    misfit = (np.log(variances) + (estimates - mean) ** 2 / variances).sum(axis=1, keepdims=True) + np.log(precision)
    weights = special.softmax(stats.norm(0, 0.5).logpdf(tau) - misfit / 2)
    exact = (weights * stats.norm(mean, np.sqrt(1 / precision + tau**2)).cdf([0, 1, 2])).sum(axis=0)
    found = borrowing.meta_analytic_prior(STUDIES, Normal(0, 2), 0.5)
    assert [found.below(each) for each in (0, 1, 2)] == pytest.approx(exact, abs=0.001)


def test_three_normals_follow_a_t_and_a_vague_fourth_makes_them_robust():
    mixture, x = borrowing.as_mixture(Density.of(StudentT(5, 1, 2))), np.array([-5, 0, 2, 9])
    assert mixture.cdf(x) == pytest.approx(stats.t(5, 1, 2).cdf(x), abs=0.002)
    robust = borrowing.robust(mixture, Normal(0, 10), 0.2)
    assert robust.cdf(x) == pytest.approx(0.8 * mixture.cdf(x) + 0.2 * stats.norm(0, 10).cdf(x))


def test_a_prior_is_widened_by_the_sampling_error_of_the_covariates():
    x, noise = np.random.default_rng(0).normal(size=(2, 400))
    model = Linear(Design.of(ARM, 2, x[:, None]), 3 * x + noise / 100)
    (part,) = borrowing.prior_for_sample(Normal(1, 0.1).as_normal_mixture(), model).parts
    assert (part.mean, part.sd) == pytest.approx((1, np.sqrt(0.01 + 9 * x.var() / 400)), rel=1e-3)


def test_conflict_is_boxs_probability_for_a_mean():
    y = np.random.default_rng(0).normal(size=400)
    z = (y[::2].mean() - 0.2) / np.sqrt(0.1**2 + y.var() / 200)
    found = borrowing.conflict(Normal(0.2, 0.1).as_normal_mixture(), Linear(Design.of(ARM, 2), y))
    assert found == pytest.approx(2 * stats.norm.sf(abs(z)), rel=0.02)


def test_conflict_is_the_mid_p_value_for_a_known_risk():
    found = borrowing.conflict(Normal(special.logit(0.2), 1e-3).as_normal_mixture(), table((54, 200), (50, 200)))
    assert found == pytest.approx(2 * stats.binom.sf(54, 200, 0.2) + stats.binom.pmf(54, 200, 0.2), rel=0.1)


def test_the_design_effect_is_the_ratio_of_mean_squares():
    rng, site = np.random.default_rng(0), np.arange(1000) // 10
    y, arm = rng.normal(size=100)[site] + rng.normal(size=1000), site % 2
    residuals = y - (np.bincount(arm, y) / 500)[arm]
    exact = 10 * residuals.reshape(100, 10).mean(axis=1).var() / residuals.var()
    assert borrowing.design_effect(Linear(Design.of(arm, 2, cluster=site), y)) == pytest.approx(exact, rel=0.03)


def test_the_mode_is_sought_once_for_each_model(monkeypatch):
    searches = []
    monkeypatch.setattr(joint, "maximize", lambda *given: searches.append(given) or maximize(*given))
    model, prior = table((9, 30), (4, 30)), Normal(-1, 0.3).as_normal_mixture()
    borrowing.prior_for_sample(prior, model)
    borrowing.conflict(prior, model)
    assert len(searches) == 1
