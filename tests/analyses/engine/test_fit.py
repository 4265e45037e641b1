"""The engine against brute-force quadrature and closed forms, to the accuracy that the docs promise."""

import numpy as np
import pytest
from scipy import special, stats

from analyses.core.design_matrix import Design
from analyses.core.distributions import Beta, Gamma, Half, InverseGammaVariance, Normal, StudentT
from analyses.methods import borrowing
from analyses.models.linear import Linear
from analyses.models.one_parameter import Binomial, Location
from tests.analyses.support import fitted, table


def assert_matches(effect, grid, log_likelihood):
    """`grid` is fine and has 0 among its points."""
    log_posterior = log_likelihood + effect.prior.logpdf(grid)
    pdf = np.exp(log_posterior - log_posterior.max())
    cdf = np.r_[0, np.cumsum(np.diff(grid) * (pdf[1:] + pdf[:-1]) / 2)]
    quantiles = np.interp([0.025, 0.5, 0.975], cdf / cdf[-1], grid)
    sd = (quantiles[2] - quantiles[0]) / 3.92
    assert effect.posterior.quantile(np.array([0.025, 0.5, 0.975])) == pytest.approx(quantiles, abs=0.005 * sd)
    assert effect.posterior.below(0) == pytest.approx(np.interp(0, grid, cdf / cdf[-1]), abs=0.0005)
    log_bayes_factor = np.log(cdf[-1]) + log_posterior.max() - np.interp(0, grid, log_likelihood)
    assert effect.log_evidence - effect.curve.at(0) == pytest.approx(log_bayes_factor, abs=0.01)


@pytest.mark.parametrize(
    "prior", [Normal(0, 2.5), Normal(-1, 0.2), StudentT(3, 0, 1), StudentT(1, 0, 0.1), Normal(0, 100)]
)
@pytest.mark.parametrize(
    "counts", [((20, 100), (10, 100)), ((8, 20), (0, 20)), ((0, 20), (0, 20)), ((15, 112), (1, 788))]
)
def test_a_two_by_two_table(counts, prior):
    (a, n), (b, m) = counts
    grid, intercept = np.sinh(np.linspace(-13, 7, 4001))[:, None] / 2, np.linspace(-16, 16, 801)
    terms = (
        a * intercept - n * np.logaddexp(0, intercept) + b * (intercept + grid) - m * np.logaddexp(0, intercept + grid)
    )
    log_likelihood = special.logsumexp(terms + stats.norm(0, 2.5).logpdf(intercept), axis=1)
    effect = fitted(table(*counts), effect=prior, intercept=Normal(0, 2.5)).effects[1]
    assert_matches(effect, grid[:, 0], log_likelihood)


SPREADS = [
    InverseGammaVariance(0.01, 0.01),
    Half(Normal(0, 3)),
    Half(StudentT(3, 0, 2)),
    Half(StudentT(1, 0, 5)),
    Beta(1, 1, 0, 2.5),
    Gamma(1, 2),
]


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("n", [8, 40])
def test_an_adjusted_linear_model(n, spread):
    """Given the residual SD the other coefficients integrate out exactly, which leaves one dimension for a grid."""
    rng = np.random.default_rng(n)
    arm, x = np.arange(n) % 2, rng.normal(3, 1, (n, 2))
    y = 4 + 1.5 * arm + x @ [1, -1] + rng.normal(0, 2, n)
    others = np.column_stack([np.ones(n), x])
    values, vectors = np.linalg.eigh(25 * others @ others.T)
    grid = np.linspace(-40, 40, 4001)
    log_sds = np.linspace(-3, np.log(min(spread.support[1], 200)), 1001)
    log_sds = (log_sds[1:] + log_sds[:-1]) / 2
    variances = values + np.exp(2 * log_sds)[:, None]
    terms = -0.5 * (((y - grid[:, None] * arm) @ vectors) ** 2 @ (1 / variances).T + np.log(variances).sum(axis=1))
    log_likelihood = special.logsumexp(terms + spread.logpdf(np.exp(log_sds)) + log_sds, axis=1)
    priors = dict.fromkeys(["effect", "intercept", "covariates"], Normal(0, 5))
    assert_matches(
        fitted(Linear(Design.of(arm, 2, x), y), residual_sd=spread, **priors).effects[1], grid, log_likelihood
    )


@pytest.mark.parametrize("n", [20, 100, 400])
def test_an_intercept_prior_far_from_the_data_does_not_hide_the_higher_peak(n):
    """Birth weights near 3,000 g under N(0, SD 100): in small trials a huge residual SD explains the distance best."""
    arm = np.arange(n) % 2
    y = 3000 + 100 * arm + np.random.default_rng(0).normal(0, 500, n)
    grid, sd = np.linspace(-700, 1200, 1901)[:, None], np.exp(np.linspace(5.5, 9, 2000))
    total, squares = y.sum() - grid * arm.sum(), ((y - grid * arm) ** 2).sum(axis=1, keepdims=True)
    terms = -(n - 1) * np.log(sd) - np.log(sd**2 + n * 1e4) / 2 - (squares - total**2 / (n + sd**2 / 1e4)) / (2 * sd**2)
    spread = InverseGammaVariance(0.01, 0.01)
    effect = fitted(
        Linear(Design.of(arm, 2), y), effect=Normal(0, 100), intercept=Normal(0, 100), residual_sd=spread
    ).effects[1]
    assert_matches(effect, grid[:, 0], special.logsumexp(terms + spread.logpdf(sd) + np.log(sd), axis=1))


def test_separation_in_both_arms_under_very_wide_priors():
    found = fitted(table((20, 20), (0, 20)), effect=Normal(0, 100), intercept=Normal(0, 100)).effects[1].posterior
    a, d = np.arange(-10, 450, 0.25)[:, None], np.arange(-600, 5, 0.25)
    mass = np.exp(-20 * (np.logaddexp(0, -a) + np.logaddexp(0, a + d)) - (a**2 + d**2) / 2e4).sum(axis=0)
    assert found.mean == pytest.approx(mass @ d / mass.sum(), abs=0.005 * found.sd)


@pytest.mark.parametrize("seed", range(4))
def test_a_control_arm_that_drifts_from_its_history(seed):
    """The intercept's posterior has a peak for the historical part and another for the vague one."""
    studies = [borrowing.HistoricalArm.normal(50, 8, 90), borrowing.HistoricalArm.normal(51, 8, 70)]
    vague = Normal(50.4, 8)
    history = borrowing.robust(borrowing.as_mixture(borrowing.meta_analytic_prior(studies, vague, 4)), vague, 0.2)
    model = Linear(Design.of(np.arange(40) % 2, 2), np.random.default_rng(seed).normal(46, 8, 40))
    chains = fitted(model, at="control", intercept=history).chains
    assert chains.disagreement < 4 < 10_000 < chains.least_ess


def test_one_parameter_has_its_conjugate_posterior_and_no_chains():
    result = fitted(Binomial(3, 20), effect=Beta(2, 5))
    assert result.chains is None
    assert result.effects[0].posterior.eti(0.9) == pytest.approx(stats.beta(5, 22).interval(0.9), abs=1e-5)


def test_the_mass_of_a_range_keeps_its_digits_far_in_the_tail():
    effect = fitted(Location(10, 0.5, Normal(0, 1), 1)).effects[0]
    exact = stats.norm(0, 1.25**0.5).logpdf(10) + stats.norm(8, 0.2**0.5).logcdf(0)
    assert effect.log_mass(-np.inf, 0) == pytest.approx(exact)
