"""The engine against brute-force quadrature and closed forms, to the accuracy that the docs promise."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import special, stats

from analyses.core.design_matrix import Design
from analyses.core.distributions import Beta, Gamma, Half, InverseGammaVariance, Normal, StudentT
from analyses.core.errors import EngineError
from analyses.engine import hamiltonian, mcmc, metropolis
from analyses.engine.fit import fit
from analyses.engine.integration import integrate
from analyses.engine.joint import Joint
from analyses.models.linear import Linear
from analyses.models.logistic import Logistic
from analyses.models.repeated.likelihood import RepeatedMeasures
from tests.support import binary, continuous, measurements, two_by_two


def fitted(model, at="written", **priors):
    joint = Joint(model.compact, tuple(priors.get(p.role, p.default) for p in model.parameters), at)
    return next(fit({"": joint}, mcmc.Settings(), 10_000, {"": np.random.default_rng(1)}))[1]


def table(control, treated):
    counts = np.array([control[0], control[1] - control[0], treated[0], treated[1] - treated[0]], dtype=float)
    kept = counts > 0
    return Logistic(Design.of(np.array([0, 0, 1, 1])[kept], 2, weights=counts[kept]), np.array([1.0, 0, 1, 0])[kept])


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


def test_conflict_is_boxs_probability_for_a_normal_likelihood():
    effect = fitted(table((3000, 10_000), (2900, 10_000)), effect=Normal(-0.3, 0.1)).effects[1]
    estimate, se = np.log(2900 / 7100 * 7000 / 3000), np.sqrt(1 / 3000 + 1 / 7000 + 1 / 2900 + 1 / 7100)
    assert effect.curve.conflict(effect.prior) == pytest.approx(
        2 * stats.norm.sf(abs(estimate + 0.3) / np.hypot(se, 0.1)), rel=0.02
    )


def test_the_samplers_agree_with_each_other_on_many_covariates():
    rng = np.random.default_rng(2)
    arm, x = np.arange(200) % 2, rng.normal(size=(200, 15))
    result = fitted(
        Logistic(Design.of(arm, 2, x), (rng.random(200) < special.expit(x[:, 0] - arm)) * 1.0), at="centered"
    )
    draws, acceptance = hamiltonian.sample(result.joint, result.joint.peaks, 4, 2000, 450, rng)
    theirs, ours = draws[:, 450:].reshape(-1, 17), result.chains.flat
    assert result.chains.sampler == "metropolis"
    assert acceptance > 0.7
    assert theirs.mean(axis=0) / ours.std(axis=0) == pytest.approx(ours.mean(axis=0) / ours.std(axis=0), abs=0.07)
    assert theirs.std(axis=0) == pytest.approx(ours.std(axis=0), rel=0.05)


def test_a_wrong_integral_is_caught_by_the_chains():
    result = fitted(table((20, 100), (10, 100)))
    right = result.effects[1].posterior
    wrong = replace(right, x=right.x + 0.3 * right.spread)
    with pytest.raises(EngineError, match="standard errors from the integrated posterior"):
        mcmc.sample(
            result.joint,
            partial(metropolis.along_ridge, integrate(result.joint, 1, [result.joint.priors[1]]), wrong),
            1,
            {1: wrong},
            mcmc.Settings(),
            2000,
            np.random.default_rng(0),
        )


def test_separation_in_both_arms_under_very_wide_priors(run):
    wide = "priors.p = { effect = { mean = 0, sd = 100 }, intercept = { mean = 0, sd = 100 } }"
    found = run(binary(wide), two_by_two((20, 20), (0, 20))).estimate("log_odds_ratio")
    a, d = np.arange(-10, 450, 0.25)[:, None], np.arange(-600, 5, 0.25)
    mass = np.exp(-20 * (np.logaddexp(0, -a) + np.logaddexp(0, a + d)) - (a**2 + d**2) / 2e4).sum(axis=0)
    assert found.mean == pytest.approx(mass @ d / mass.sum(), abs=0.005 * found.sd)


def test_a_control_arm_that_drifts_from_its_history(run):
    """The intercept's posterior has a peak for the historical part and another for the vague one."""
    studies = "[{ mean = 50, sd = 8, n = 90 }, { mean = 51, sd = 8, n = 70 }]"
    for seed in range(4):
        rows = measurements(40, effect=0, seed=seed).assign(y=lambda rows: rows.y - 16)
        (fit,) = run(
            continuous(f'priors.p.borrow = {{ method = "meta_analytic", studies = {studies} }}'), rows
        ).results.fits
        assert fit.disagreement < 4 < 10_000 < fit.least_ess


@pytest.mark.parametrize(
    ("effect", "others"), [(Normal(1, 0.3), Normal(0, 1)), (StudentT(1, 0, 0.3), StudentT(3, 1, 2))]
)
def test_repeated_measures_agree_with_the_route_that_samples_every_parameter(effect, others):
    """That route shares neither the coordinates, nor their Jacobian, nor the t priors' mixing precisions."""
    rng, arm = np.random.default_rng(3), np.arange(40) % 2
    y = 2 * arm[:, None] + rng.normal(size=(40, 1)) + rng.normal(size=(40, 2))
    y[::7, 1] = np.nan
    model = RepeatedMeasures(Design.of(arm, 2), y, 1)
    result = fitted(model, effect=effect, intercept=others)
    ours, curve = result.effects[3], integrate(result.joint, 3, [effect, Normal(0, 10)]).curve
    posterior, log_evidence = curve.posterior(effect)
    assert ours.posterior.hpd(0.95) == pytest.approx(posterior.hpd(0.95), abs=0.005 * posterior.spread)
    assert (ours.log_evidence, ours.curve.at(0)) == pytest.approx((log_evidence, curve.at(0)), abs=0.01)
    assert ours.curve(values := np.linspace(0, 3, 7)) == pytest.approx(curve(values), abs=0.02)
