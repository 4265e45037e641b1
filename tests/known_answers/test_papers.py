"""The papers' methods against quadrature and closed forms."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import integrate, special, stats

from tests.summaries import ARMS, COUNTS, ESTIMATE, HEAD, NORMAL, PROPORTION
from tests.support import (
    continuous,
    measurements,
)


def test_the_pseudo_data_shown_give_the_penalized_estimate(run):
    added = run(
        COUNTS + "data_augmentation = true\npriors.p.effect = { mean = 0.3, variance = 0.5 }"
    ).results.augmented[0]
    outcomes = [[20, 80], [10, 90], [added.events, added.trials - added.events]]
    fit = sm.GLM(
        outcomes, [[1, 0], [1, 1], [0, added.exposure]], sm.families.Binomial(), offset=[0, 0, added.offset]
    ).fit()
    assert (added.log_estimate, added.se) == pytest.approx((fit.params[1], fit.bse[1]), abs=1e-4)


def test_a_published_difference_under_a_cauchy_prior(run):
    prior = 'priors.p.effect = { dist = "cauchy", location = 0, scale = 0.02 }'
    found = run(f'{ESTIMATE}measure = "risk_difference"\nestimate = -0.05\nci = [-0.09, -0.01]\n{prior}').estimate()
    likelihood = stats.norm(-0.05, 0.04 / 1.959964).pdf
    below, above = (
        integrate.quad(lambda x: likelihood(x) * stats.cauchy(0, 0.02).pdf(x), *ends)[0] for ends in ((-1, 0), (0, 1))
    )
    assert (found.p_benefit, found.bf10) == pytest.approx(
        (below / (below + above), (below + above) / likelihood(0)), rel=1e-4
    )


def test_a_rate_above_a_benchmark(run):
    plan = (
        PROPORTION
        + 'events = 13\ntotal = 16\nbenchmark = 0.6\nbetter = "higher"\npriors.p.effect = { alpha = 2, beta = 2 }'
    )
    evidence = run(plan).results.evidence[0]
    assert (round(evidence.posterior_odds_of_benefit.value, 2), round(evidence.benefit_vs_harm.value, 2)) == (
        13.36,
        24.60,
    )


def test_summaries_give_what_their_rows_give(run):
    rows = measurements()
    moments = {arm: f"{{ mean = {y.mean()}, sd = {y.std()}, n = {len(y)} }}" for arm, y in rows.groupby("arm").y}
    means = run(ARMS + f'type = "continuous"\nmeans = {{ b = {moments["drug"]}, a = {moments["placebo"]} }}').estimate()
    expected = run(continuous(), rows).estimate()
    assert (*means.hpd, means.bf10) == pytest.approx((*expected.hpd, expected.bf10), rel=1e-6)

    single = HEAD + '[data]\nfile = "data.csv"\nbaseline = ["age"]\n[outcomes.y]\n'
    mean = run(single + 'type = "mean"\ncolumn = "y"\npriors.p.effect = { mean = 0, sd = 1e4 }', rows).estimate()
    assert mean.eti == pytest.approx(stats.t(59, rows.y.mean(), rows.y.sem()).interval(0.95), abs=1e-3)
    share = run(single + 'type = "proportion"\ncolumn = "sex"\nevent = "F"', rows).estimate()
    assert share.mean == pytest.approx(((rows.sex == "F").sum() + 1) / 62)


@pytest.mark.parametrize("treated", [10, 0, 100])
def test_a_prior_on_the_risk_ratio(run, treated):
    """By quadrature over the control risk, with the Jacobian to the average log odds."""
    plan = (
        COUNTS.replace("events = 10", f"events = {treated}")
        + 'measure = "risk_ratio"\npriors.p.effect = { mean = 0, sd = 1 }'
    )
    effect = np.linspace(-8, 4, 1201)[:, None]
    higher = special.expit(np.linspace(-7, 25, 3001))
    p0, p1 = higher * np.exp(-np.maximum(effect, 0)), higher * np.exp(np.minimum(effect, 0))
    prior = (
        stats.norm(0, 2.5).pdf((special.logit(p0) + special.logit(p1)) / 2)
        * (1 / (1 - p0) + 1 / (1 - p1))
        * (1 - higher)
    )
    likelihood = (stats.binom.pmf(20, 100, p0) * stats.binom.pmf(treated, 100, p1) * prior).sum(axis=1)
    posterior = likelihood * stats.norm.pdf(effect[:, 0])
    found = run(plan).estimate("log_risk_ratio")
    assert found.mean == pytest.approx(posterior @ effect[:, 0] / posterior.sum(), abs=0.005 * found.sd)
    assert found.bf10 == pytest.approx(posterior.sum() * 0.01 / likelihood[800], rel=0.01)


@pytest.mark.parametrize("better", ["lower", "higher"])
def test_a_prior_at_the_tipping_point_gives_the_threshold(run, better):
    plan = COUNTS.replace("lower", better)
    tipping = run(plan).results.tipping[0]
    priors = f"priors.a.effect = {{ mean = 0, sd = {tipping.sd.at} }}\n"
    priors += f"priors.b.effect = {{ mean = {math.log(tipping.mean.at)}, sd = {tipping.held_sd} }}"
    report = run(plan + priors)
    assert [getattr(report.estimate(prior=key), f"p_{tipping.side}") for key in "ab"] == pytest.approx(
        [0.95, 0.95], abs=0.0005
    )
    assert (tipping.sd.holds_at_lowest, tipping.mean.holds_at_lowest) == (False, True)


POSTERIOR = stats.norm(6 * 64 / 73, 24 / 73**0.5)


def test_four_hypotheses_and_one_sided_factors(run):
    hypotheses = (
        "hypotheses = { a = { below = 0 }, b = { equal = 0 }, c = { above = 0, below = 10 }, d = { above = 10 } }"
    )
    evidence = run(NORMAL + f"one_sided = true\nprior_odds = 2\n{hypotheses}").results.evidence[0]
    edges, marginal, none = [-np.inf, 0, 10, np.inf], stats.norm(0, 73**0.5).pdf(6), stats.norm(0, 3).pdf(6)
    likelihoods = np.insert(marginal * np.diff(POSTERIOR.cdf(edges)) / np.diff(stats.norm(0, 8).cdf(edges)), 1, none)
    assert [each.posterior for each in evidence.hypotheses] == pytest.approx(likelihoods / likelihoods.sum())
    assert evidence.benefit_vs_none.value == pytest.approx(likelihoods[0] / none)
    assert evidence.posterior_odds_of_effect.value == pytest.approx(2 * marginal / none)


def test_one_sided_factors_far_in_the_tail(run):
    report = run(
        COUNTS.replace("events = 20", "events = 60") + "one_sided = true\npriors.p.effect = { mean = 0, sd = 2.5 }"
    )
    evidence = report.results.evidence[0]
    assert evidence.benefit_vs_none.value == pytest.approx(2 * report.estimate().bf10, rel=1e-3)
    # Near zero the log likelihood falls at the rate of its score, (60 - 10) / 2, so the wrong side holds about 1/25.
    assert evidence.harm_vs_none.value == pytest.approx(2 * stats.norm(0, 2.5).pdf(0) / 25, rel=0.03)


def test_model_selection_against_closed_forms(run):
    """With the residual SD all but fixed, the marginal likelihood and each leave-one-out density are normal."""
    rows = measurements(40)
    priors = "".join(f"priors.p.{role} = {{ mean = 0, sd = 40 }}\n" for role in ("effect", "intercept"))
    priors += "priors.p.covariates = { mean = 0, sd = 1 }\n"
    priors += 'priors.p.residual_sd = { dist = "uniform", lower = 7.999, upper = 8.001 }'
    report = run(continuous(f'adjust = ["age"]\ncandidates = "all"\n{priors}'), rows)
    selection, means = report.results.selections[0], []
    for candidate in selection.candidates:
        x = np.column_stack(
            [np.full(40, 40), 40 * (rows.arm == "drug"), *(rows[name] for name in candidate.covariates)]
        )
        precision = np.linalg.inv(x @ x.T + 64 * np.eye(40))
        left_out = stats.norm(0, np.diag(precision) ** -0.5).logpdf(precision @ rows.y / np.diag(precision)).sum()
        fitted, effective = x @ x.T @ precision @ rows.y, np.trace(x @ x.T @ precision)
        assert candidate.log_evidence == pytest.approx(
            stats.multivariate_normal(cov=np.linalg.inv(precision)).logpdf(rows.y), abs=0.01
        )
        assert candidate.elpd == pytest.approx(left_out, abs=0.15)
        assert candidate.dic == pytest.approx(-2 * stats.norm(fitted, 8).logpdf(rows.y).sum() + 2 * effective, abs=0.15)
        means.append(candidate.probability * 40 * x[:, 1] @ precision @ rows.y)
    assert report.estimate(model="averaged").mean == pytest.approx(sum(means), abs=0.01)
    assert selection.inclusion["age"][1] == next(each.probability for each in selection.candidates if each.covariates)
