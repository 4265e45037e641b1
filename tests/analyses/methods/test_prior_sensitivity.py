from functools import partial

import numpy as np
import pytest
from scipy import optimize, special, stats

from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal
from analyses.core.likelihood_curve import LikelihoodCurve
from analyses.engine.fit import fit
from analyses.engine.integration import integrate
from analyses.engine.joint import JointPosterior
from analyses.engine.mcmc import Settings
from analyses.engine.model import DerivedMeasure
from analyses.methods.prior_sensitivity import STEPS, DerivedGivenEffect, sweep_prior
from analyses.models.counts import NegativeBinomial
from analyses.models.logistic import Logistic
from analyses.models.survival.cox import Cox
from tests.analyses.support import table

ESTIMATE, SE = 0.3, 0.2


def normal_curve(unit=1):
    return LikelihoodCurve.of(stats.norm(ESTIMATE * unit, SE * unit).logpdf, np.linspace(-9, 9, 200) * unit)


def conjugate(mean, sd):
    variance = 1 / (SE**-2 + sd**-2)
    return stats.norm(variance * (ESTIMATE / SE**2 + mean / sd**2), variance**0.5)


def equivalence_limits(margin):
    """The means of a prior with SD 0.2 at which the effect lies within the margin with a probability of 95%."""

    def excess(mean):
        return np.diff(conjugate(mean, 0.2).cdf([-margin, margin]))[0] - 0.95

    return [optimize.brentq(excess, -ESTIMATE, end) for end in (-3, 3)]


def test_a_sweep_of_the_sd_follows_the_conjugate_formula():
    sweep = sweep_prior(
        normal_curve(),
        lambda log_sd: Normal(0, np.exp(log_sd)),
        (-3, 0.5),
        lambda each: each.between(0, np.inf),
        0.9,
        0.8,
    )
    sds = np.exp(np.linspace(-3, 0.5, STEPS))
    assert sweep.quantiles == pytest.approx(conjugate(0, sds[:, None]).ppf([0.1, 0.5, 0.9]), abs=1e-4)
    assert sweep.probabilities == pytest.approx(conjugate(0, sds).sf(0), abs=1e-4)
    factors = stats.norm.logpdf(ESTIMATE, 0, np.hypot(sds, SE)) - stats.norm.logpdf(ESTIMATE, 0, SE)
    assert sweep.log_bayes_factors == pytest.approx(factors, abs=1e-4)
    tipping_sd = SE / np.sqrt((ESTIMATE / SE / special.ndtri(0.9)) ** 2 - 1)
    assert sweep.tipping_points == pytest.approx([np.log(tipping_sd)], abs=1e-3)
    assert not sweep.holds_at_start


def test_a_claim_of_harm_holds_at_the_lowest_mean_and_tips_once():
    sweep = sweep_prior(normal_curve(), partial(Normal, sd=0.2), (-2, 2), lambda each: each.below(0), 0.95, 0.95)
    assert sweep.holds_at_start
    assert sweep.tipping_points == pytest.approx([-ESTIMATE - special.ndtri(0.95) * 0.2 * 2**0.5], abs=1e-3)


def test_equivalence_has_two_tipping_points():
    sweep = sweep_prior(
        normal_curve(), partial(Normal, sd=0.2), (-2, 2), lambda each: each.between(-0.5, 0.5), 0.95, 0.95
    )
    assert sweep.tipping_points == pytest.approx(equivalence_limits(0.5), abs=1e-3)
    assert not sweep.holds_at_start


@pytest.mark.parametrize("unit", [1, 1e-6])
@pytest.mark.parametrize("ends", [(-3, 3.1), (-0.4, 5), (-5, -0.2)], ids=["inside", "first step", "last step"])
@pytest.mark.parametrize("holds", [True, False])
def test_a_window_narrower_than_the_step_is_found(holds, ends, unit):
    """The claim `holds` only in the window, or else everywhere but there."""

    def probability(posterior):
        within = posterior.between(-0.2786 * unit, 0.2786 * unit)
        return within if holds else 1 - within

    prior, threshold = partial(Normal, sd=0.2 * unit), 0.95 if holds else 0.05
    sweep = sweep_prior(normal_curve(unit), prior, np.multiply(ends, unit), probability, threshold, 0.95)
    assert ((sweep.probabilities >= threshold) != holds).all()
    assert np.divide(sweep.tipping_points, unit) == pytest.approx(equivalence_limits(0.2786), abs=1e-3)


def test_a_claim_that_never_holds_has_no_tipping_point():
    sweep = sweep_prior(
        normal_curve(), partial(Normal, sd=0.2), (-2, 2), lambda each: each.between(-0.2, 0.2), 0.95, 0.95
    )
    assert sweep.tipping_points == []


@pytest.mark.parametrize(("ends", "kept"), [((0, 40), [0, 2, 4, 6, 8]), ((20, 40), [])])
def test_priors_beyond_the_curve_are_left_out(ends, kept):
    sweep = sweep_prior(normal_curve(), partial(Normal, sd=0.1), ends, lambda each: each.below(0), 0.95, 0.95)
    assert sweep.values.tolist() == kept


PRIORS = [Normal(0, 5), Normal(0, 0.355), Normal(-1, 0.2), Normal(-0.7, 0.05), Normal(-1.1, 0.01), Normal(-2, 0.5)]


@pytest.fixture(scope="module")
def noninferiority():
    """The likelihood curve and the risk difference, for 45 of 49 treated against 43 of 50 controls."""
    joint = JointPosterior.with_defaults(table((43, 50), (45, 49)))
    curve = integrate(joint, 1, PRIORS).curve
    return curve, DerivedGivenEffect.of(
        joint, 1, DerivedMeasure("risk_difference", 1), curve.posterior(PRIORS[0])[0], 6, 0
    )


def on_grid(effects):
    """The likelihood times the centered intercept's prior, and the risk difference: intercepts by effects."""
    intercept = np.linspace(-1, 6, 1401)[:, None]
    control, treated = intercept - effects * 49 / 99, intercept + effects * 50 / 99
    heights = 43 * control - 50 * np.logaddexp(0, control) + 45 * treated - 49 * np.logaddexp(0, treated)
    return heights + stats.norm(0, 2.5).logpdf(intercept), special.expit(treated) - special.expit(control)


@pytest.mark.parametrize("prior", PRIORS, ids=str)
def test_the_probability_of_a_risk_difference_agrees_with_quadrature(noninferiority, prior):
    curve, given = noninferiority
    effects = np.linspace(max(prior.mean - 6 * prior.sd, -4), min(prior.mean + 6 * prior.sd, 5), 300)
    heights, differences = on_grid(effects)
    inside = np.clip(0.5 + (differences + 0.1) / (np.abs(np.gradient(differences, axis=0)) + 1e-12), 0, 1)
    exact = (special.softmax(heights + prior.logpdf(effects)) * inside).sum()
    assert given.probability_of((-0.1, np.inf))(curve.posterior(prior)[0]) == pytest.approx(exact, abs=0.0005)


@pytest.mark.parametrize("difference", [-0.1, 0.05])
def test_the_effect_at_a_margin_has_that_margin_as_its_median(noninferiority, difference):
    def excess(effect):
        heights, differences = (each[:, 0] for each in on_grid(np.array([effect])))
        mass = special.softmax(heights)
        return np.interp(0.5, np.cumsum(mass) - mass / 2, differences) - difference

    assert noninferiority[1].effect_at(difference) == pytest.approx(optimize.brentq(excess, -3, 3), abs=0.002)


def test_no_effect_gives_an_impossible_risk_difference(noninferiority):
    assert noninferiority[1].effect_at(1.5) is None


RNG = np.random.default_rng(0)
ARM, X, SITE = np.arange(80) % 2, RNG.normal(size=(80, 1)), np.arange(80) // 10
EVENTS = (RNG.logistic(X[:, 0] - ARM + RNG.normal(size=8)[SITE]) > 0) * 1.0
COUNTS = np.column_stack([RNG.poisson(RNG.gamma(2, 2 - 0.5 * ARM)), np.ones(80)])
MODELS = {
    "Cox": (Cox(Design.of(ARM, 2), np.column_stack([RNG.exponential(1 + ARM), np.ones(80)]), 1), "survival_difference"),
    "negative binomial": (NegativeBinomial(Design.of(ARM, 2), COUNTS), "rate_difference"),
    "adjusted": (Logistic(Design.of(ARM, 2, X), EVENTS), "risk_difference"),
    "clustered": (Logistic(Design.of(ARM, 2, cluster=SITE), EVENTS), "risk_difference"),
}


@pytest.mark.parametrize("name", MODELS)
def test_other_models_agree_with_their_chains(name):
    model, measure = MODELS[name]
    joint, index, derived = JointPosterior.with_defaults(model.compact), model.effects[0], DerivedMeasure(measure, 1)
    ((_, result),) = fit({"": joint}, Settings(), 4000, {"": np.random.default_rng(0)})
    posterior, region = result.effects[index].posterior, np.quantile(result.chains.derived[derived], [0.2, 0.9])
    given = DerivedGivenEffect.of(joint, index, derived, posterior, 4, 0)
    assert given.probability_of(region)(posterior) == pytest.approx(0.7, abs=0.025)
