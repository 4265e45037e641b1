"""The methods of the other four papers, with the right values where a paper prints wrong ones."""

import math
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import integrate, special, stats

import reporter
from tests.support import assert_agrees, assert_sound, binary, continuous, measurements, read_page, shared, text_of

HEAD = '[study]\ntitle = "A test"\n'
ARMS = HEAD + '[arms]\ncontrol = "a"\ntreatment = "b"\n[outcomes.y]\nbetter = "lower"\n'
ESTIMATE = ARMS + 'type = "estimate"\n'
PROPORTION = HEAD + '[outcomes.y]\ntype = "proportion"\n'
COUNTS = ARMS + 'type = "binary"\ncounts = { a = { events = 20, total = 100 }, b = { events = 10, total = 100 } }\n'


@pytest.mark.parametrize(
    ("name", "absent"),
    [
        ("vitamin-d", "randomized|Baseline char|reduc"),
        ("reanalysis", "randomized|Baseline char|MCMC|Markov|R-hat"),
        ("diabetes", r"randomized|Baseline char|MCMC|Markov|R-hat|\barms?\b|benefit"),
        ("tutoring", "participants|Baseline char"),
    ],
)
def test_the_reference_plans(shared_report, name, absent):
    report = shared_report(name)
    assert_agrees(report.results, name)
    assert not re.findall(absent, report.text)


def test_the_vitamin_d_table(shared_report):
    report = shared_report("vitamin-d")
    classical = next(each for each in report.results.classical if each.parameter.role == "effect")
    assert (1 / classical.point, 1 / classical.interval[1], 1 / classical.interval[0], classical.se) == pytest.approx(
        (121.7, 15.9, 931, 1.04), rel=0.002
    )
    assert "extreme evidence for a difference" in report.text
    penalized = [(round(-each.log_estimate, 3), round(each.se, 3)) for each in report.results.augmented]
    assert penalized[1:] == [(3.619, 0.602), (3.362, 0.547), (3.118, 0.503), (2.531, 0.422)]
    assert penalized[0] == (pytest.approx(4.40, abs=0.005), 0.848)


def test_the_pseudo_data_shown_give_the_penalized_estimate(run):
    added = run(
        COUNTS + "data_augmentation = true\npriors.p.effect = { mean = 0.3, variance = 0.5 }"
    ).results.augmented[0]
    outcomes = [[20, 80], [10, 90], [added.events, added.trials - added.events]]
    fit = sm.GLM(
        outcomes, [[1, 0], [1, 1], [0, added.exposure]], sm.families.Binomial(), offset=[0, 0, added.offset]
    ).fit()
    assert (added.log_estimate, added.se) == pytest.approx((fit.params[1], fit.bse[1]), abs=1e-4)


def test_the_prevalence_example(shared_report):
    report = shared_report("diabetes")
    assert np.round(report.estimate(prior="uniform").eti, 3).tolist() == [0.059, 0.107]
    assert "95% CI: 5.8%, 10.7%" in report.text


@pytest.mark.parametrize(
    ("estimate", "prior", "text"),
    [
        ("log_estimate = 2\nse = 1", "mean = 0, variance = 0.5", "1.95 (95% HPD CrI: 0.63, 6.04)"),
        # GREAT. Its book prints 0.58, but these inputs give exp(-0.31437 - 1.96 * 0.12235) = 0.5745.
        ("log_estimate = -0.736\nse = 0.362", "mean = -0.26, sd = 0.13", "0.73 (95% HPD CrI: 0.57, 0.93)"),
    ],
)
def test_published_answers(write, estimate, prior, text):
    assert text in write(f'{ESTIMATE}measure = "odds_ratio"\n{estimate}\npriors.p.effect = {{ {prior} }}').text


def test_a_published_difference_under_a_cauchy_prior(write):
    prior = 'priors.p.effect = { dist = "cauchy", location = 0, scale = 0.02 }'
    found = write(f'{ESTIMATE}measure = "risk_difference"\nestimate = -0.05\nci = [-0.09, -0.01]\n{prior}').estimate()
    likelihood = stats.norm(-0.05, 0.04 / 1.959964).pdf
    below, above = (
        integrate.quad(lambda x: likelihood(x) * stats.cauchy(0, 0.02).pdf(x), *ends)[0] for ends in ((-1, 0), (0, 1))
    )
    assert (found.p_benefit, found.bf10) == pytest.approx(
        (below / (below + above), (below + above) / likelihood(0)), rel=1e-4
    )


@pytest.mark.parametrize(("prior", "upper"), [("alpha = 1, beta = 1", 0.01479), ("alpha = 0.5, beta = 0.5", 0.009546)])
def test_no_events_in_a_single_group(run, prior, upper):
    report = run(PROPORTION + f"events = 0\ntotal = 200\npriors.p.effect = {{ {prior} }}", formats="html")
    assert report.estimate().hpd == pytest.approx((0, upper), abs=1e-5)
    ticks = re.findall(r">(−?[\d.]+%)</text>", (report.folder / "manuscript.html").read_text(encoding="utf-8"))
    assert ticks and not any(tick.startswith("−") for tick in ticks)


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


def test_summaries_give_what_their_rows_give(run, write):
    rows = measurements()
    moments = {arm: f"{{ mean = {y.mean()}, sd = {y.std()}, n = {len(y)} }}" for arm, y in rows.groupby("arm").y}
    means = run(ARMS + f'type = "continuous"\nmeans = {{ b = {moments["drug"]}, a = {moments["placebo"]} }}').estimate()
    expected = run(continuous(), rows).estimate()
    assert (*means.hpd, means.bf10) == pytest.approx((*expected.hpd, expected.bf10), rel=1e-6)

    single = HEAD + '[data]\nfile = "data.csv"\nbaseline = ["age"]\n[outcomes.y]\n'
    mean = write(single + 'type = "mean"\ncolumn = "y"\npriors.p.effect = { mean = 0, sd = 1e4 }', rows).estimate()
    assert mean.eti == pytest.approx(stats.t(59, rows.y.mean(), rows.y.sem()).interval(0.95), abs=1e-3)
    share = write(single + 'type = "proportion"\ncolumn = "sex"\nevent = "F"', rows).estimate()
    assert share.mean == pytest.approx(((rows.sex == "F").sum() + 1) / 62)


@pytest.mark.parametrize("treated", [10, 0, 100])
def test_a_prior_on_the_risk_ratio(write, treated):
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
    found = write(plan).estimate("log_risk_ratio")
    assert found.mean == pytest.approx(posterior @ effect[:, 0] / posterior.sum(), abs=0.005 * found.sd)
    assert found.bf10 == pytest.approx(posterior.sum() * 0.01 / likelihood[800], rel=0.01)


def effect_prior(report, place=0):
    return next(
        term.values for term in report.results.outcomes[0].priors[place].terms if term.parameter.role == "effect"
    )


@pytest.mark.parametrize(
    ("belief", "holds"),
    [
        ("below = 0.5, probability = 0.8125, sample_size = 6", lambda a, b: (a, b) == pytest.approx((2, 4))),
        ("above = 0.5, probability = 0.1875, mode = 0.25", lambda a, b: (a, b) == pytest.approx((2, 4))),
        (
            "between = [0.02, 0.3], probability = 0.9",
            lambda a, b: stats.beta(a, b).interval(0.9) == pytest.approx((0.02, 0.3)),
        ),
        (
            'quantiles = { "50%" = 0.1, "97.5%" = 0.2 }',
            lambda a, b: stats.beta(a, b).ppf([0.5, 0.975]) == pytest.approx([0.1, 0.2]),
        ),
    ],
)
def test_a_belief_about_a_proportion(write, belief, holds):
    assert holds(
        *effect_prior(write(PROPORTION + f"events = 4\ntotal = 50\npriors.p.effect = {{ {belief} }}")).values()
    )


def test_a_belief_names_its_measure(write):
    belief = "priors.p.effect = { between = [0.85, 1.0], probability = 0.9545 }"
    for measure in ("odds_ratio", "risk_ratio"):
        report = write(COUNTS + f'measure = "{measure}"\n{belief}')
        assert f"belief that the {measure.replace('_', ' ')} lies between 0.85 and 1 with" in report.text
        assert effect_prior(report) == pytest.approx({"mean": math.log(0.85) / 2, "sd": -math.log(0.85) / 4}, rel=1e-4)


def test_autoscaling_to_the_defaults(run):
    roles = "".join(
        f"priors.p.{role} = {{ mean = 0, sd = 2.5, autoscale = true }}\n" for role in ("effect", "covariates")
    )
    roles += 'priors.p.residual_sd = { dist = "exponential", rate = 1, autoscale = true }'
    scaled, default = (
        run(continuous(f'adjust = ["age"]\n{more}'), measurements()).estimate(model="adjusted") for more in (roles, "")
    )
    assert (*scaled.hpd, scaled.bf10) == pytest.approx((*default.hpd, default.bf10))


def test_the_standard_family(run):
    report = run(COUNTS + "family = { powered_for = 0.66 }")
    priors = report.results.outcomes[0].priors
    assert [prior.p_benefit for prior in priors] == pytest.approx([0.5] * 3 + [0.7, 0.85, 0.95, 0.3, 0.15, 0.05])
    assert [prior.median for prior in priors] == pytest.approx([1] * 3 + [0.66] * 3 + [1 / 0.66] * 3)
    assert [effect_prior(report, place)["sd"] for place in range(3)] == [5, 0.355, 0.205]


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


NORMAL = ESTIMATE + 'measure = "mean_difference"\nestimate = 6\nse = 3\npriors.p.effect = { mean = 0, sd = 8 }\n'
POSTERIOR = stats.norm(6 * 64 / 73, 24 / 73**0.5)


def test_four_hypotheses_and_one_sided_factors(write):
    hypotheses = (
        "hypotheses = { a = { below = 0 }, b = { equal = 0 }, c = { above = 0, below = 10 }, d = { above = 10 } }"
    )
    evidence = write(NORMAL + f"one_sided = true\nprior_odds = 2\n{hypotheses}").results.evidence[0]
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


@pytest.mark.parametrize(
    ("aim", "expected", "words"),
    [
        ("superiority", POSTERIOR.cdf(-9), "a reduction of at least 9"),
        ("non_inferiority", POSTERIOR.cdf(9), "a mean difference below 9"),
        ("equivalence", POSTERIOR.cdf(9) - POSTERIOR.cdf(-9), "a mean difference between −9 and 9"),
    ],
)
def test_margins(write, aim, expected, words):
    report = write(NORMAL + f'success = {{ aim = "{aim}", margin = 9, probability = 0.9 }}')
    conclusion = report.results.conclusions[0]
    assert (conclusion.p_success.p, conclusion.success) == (pytest.approx(expected, abs=1e-5), expected > 0.9)
    assert f"probability of {words} was" in report.abstract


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


def test_a_diagnostic_test_from_counts(write):
    counts = "counts = { true_positive = 40, false_negative = 10, false_positive = 30, true_negative = 420 }"
    test = write(
        HEAD + f'[report]\ninterval = "eti"\n[diagnostic_tests.t]\nlabel = "a scan"\ncondition = "cancer"\n{counts}'
    )
    found = test.results.diagnostic_tests[0]
    assert found.intervals["after_positive"] == pytest.approx(stats.beta(41, 31).interval(0.95), abs=5e-4)
    assert "Of 500 participants, 70 tested positive: 40 with cancer and 30 without it" in test.text


def test_prior_predictive_checks_need_no_data(tmp_path):
    priors = "priors.p = { effect = { mean = 0, sd = 0.01 }, intercept = { between = [0.4, 0.6], probability = 0.8 } }"
    (tmp_path / "plan.toml").write_text(
        binary(f'adjust = ["age"]\n{priors}\n[monitoring]\ntarget = {{ participants = 100000 }}')
    )
    results = reporter.priors(tmp_path / "plan.toml", out=tmp_path, formats="html")
    assert results.prior_checks[0].central_80 == pytest.approx((0.4, 0.6), abs=0.005)
    assert not results.estimates and not results.outcomes[0].sets[0].observed
    page = read_page(tmp_path / "priors.html")
    assert_sound(page)
    assert "We will analyze relapse" in text_of(page)
    (tmp_path / "plan.toml").write_text(continuous())
    with pytest.raises(reporter.InputError, match=r"outcomes\.y\.expected: is missing"):
        reporter.priors(tmp_path / "plan.toml", out=tmp_path)


def test_the_guides_plan_before_its_data(tmp_path):
    reporter.priors(shared("plans/sufentanil.toml"), out=tmp_path, formats="html")
    assert_sound(read_page(tmp_path / "priors.html"))


ONE = PROPORTION + "events = 4\ntotal = 50\n"


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (COUNTS.replace("events = 20", "events = 120"), "counts.a.events: is 120, above the total of 100"),
        (ONE.replace("= 4", "= 51"), "above the total of 50"),
        (COUNTS.replace('control = "a"', 'control = "c"'), '"c" has no summaries'),
        (COUNTS + 'adjust = ["age"]', "needs rows of data"),
        (COUNTS + "priors.p.effect = { between = [1.0, 0.85], probability = 0.9 }", "the range is reversed"),
        (COUNTS + "priors.p.effect = { between = [-0.5, 0.5], probability = 0.9 }", "on the scale that readers see"),
        (COUNTS + "priors.p.intercept = { between = [40, 60], probability = 0.9 }", "Write 0.4 for 40%"),
        (
            COUNTS + "priors.p.effect = { below = 1, probability = 0.8, mode = 1.5 }",
            "no distribution meets this belief",
        ),
        (ONE + "priors.p.effect = { below = 0.5, probability = 0.8, mode = 0.7 }", "no distribution meets this belief"),
        (ONE + 'priors.p.effect = { quantiles = { "10%" = 0.6, "90%" = 0.2 } }', "no distribution meets this belief"),
        (ONE + "priors.p.effect = { mean = 0.1, sd = 0.1 }", "alpha, beta"),
        (ONE + "important = 0.1", 'does not apply to type = "proportion"'),
        (COUNTS + "family = { powered_for = 1.5 }", "must be a benefit: lower than 1"),
        (NORMAL + "hypotheses = { a = { below = 5 }, b = { above = 0 } }", "hypotheses.b: overlaps `a`"),
        (
            NORMAL + "hypotheses = { a = { below = 0, probability = 0.5 }, b = { above = 0, probability = 0.7 } }",
            "add up to 1",
        ),
        (NORMAL + 'success = { aim = "equivalence", probability = 0.9 }', "success.margin: is missing"),
        (ESTIMATE + 'measure = "odds_ratio"\nestimate = 2\nse = 1', "`log_estimate` with `se`"),
        (ESTIMATE + 'measure = "odds_ratio"\nestimate = 2\nci = [3, 1]', "lower limit first"),
    ],
)
def test_impossible_input(refusal, plan, words):
    assert words in refusal(plan)


def test_summaries_beside_rows(write):
    extra = '[outcomes.z]\ntype = "binary"\nbetter = "lower"\n'
    extra += "counts = { drug = { events = 3, total = 30 }, placebo = { events = 9, total = 30 } }"
    report = write(continuous(extra), pd.DataFrame(measurements()))
    assert "10.0% (3 of 30 participants) with drug" in report.text
