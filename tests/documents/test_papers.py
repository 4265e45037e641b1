"""The methods of the other four papers, with the right values where a paper prints wrong ones."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reporter
from tests.summaries import COUNTS, ESTIMATE, HEAD, NORMAL, PROPORTION
from tests.support import (
    assert_agrees,
    assert_sound,
    binary,
    continuous,
    measurements,
    read_page,
    shared,
    text_of,
)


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
def test_published_answers(word, estimate, prior, text):
    assert text in word(f'{ESTIMATE}measure = "odds_ratio"\n{estimate}\npriors.p.effect = {{ {prior} }}').text


@pytest.mark.parametrize(("prior", "upper"), [("alpha = 1, beta = 1", 0.01479), ("alpha = 0.5, beta = 0.5", 0.009546)])
def test_no_events_in_a_single_group(run, prior, upper):
    report = run(PROPORTION + f"events = 0\ntotal = 200\npriors.p.effect = {{ {prior} }}", formats="html")
    assert report.estimate().hpd == pytest.approx((0, upper), abs=1e-5)
    ticks = re.findall(r">(−?[\d.]+%)</text>", (report.folder / "manuscript.html").read_text(encoding="utf-8"))
    assert ticks and not any(tick.startswith("−") for tick in ticks)


POSTERIOR = stats.norm(6 * 64 / 73, 24 / 73**0.5)


@pytest.mark.parametrize(
    ("aim", "expected", "words"),
    [
        ("superiority", POSTERIOR.cdf(-9), "a reduction of at least 9"),
        ("non_inferiority", POSTERIOR.cdf(9), "a mean difference below 9"),
        ("equivalence", POSTERIOR.cdf(9) - POSTERIOR.cdf(-9), "a mean difference between −9 and 9"),
    ],
)
def test_margins(word, aim, expected, words):
    report = word(NORMAL + f'success = {{ aim = "{aim}", margin = 9, probability = 0.9 }}')
    conclusion = report.results.conclusions[0]
    assert (conclusion.p_success.p, conclusion.success) == (pytest.approx(expected, abs=1e-5), expected > 0.9)
    assert f"probability of {words} was" in report.abstract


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


def test_summaries_beside_rows(word):
    extra = '[outcomes.z]\ntype = "binary"\nbetter = "lower"\n'
    extra += "counts = { drug = { events = 3, total = 30 }, placebo = { events = 9, total = 30 } }"
    report = word(continuous(extra), pd.DataFrame(measurements()))
    assert "10.0% (3 of 30 participants) with drug" in report.text


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (COUNTS.replace("events = 10", "events = 0") + 'measure = "risk_ratio"', "risk ratio"),
        (COUNTS.replace("events = 10", "events = 100") + 'measure = "risk_ratio"', "risk ratio"),
        (
            ESTIMATE + 'measure = "risk_difference"\nestimate = -0.05\nci = [-0.09, -0.01]\n'
            'priors.p.effect = { dist = "cauchy", location = 0, scale = 0.02 }',
            "Cauchy",
        ),
        (
            NORMAL + "one_sided = true\nprior_odds = 2\n"
            "hypotheses = { a = { below = 0 }, b = { equal = 0 }, c = { above = 0, below = 10 }, d = { above = 10 } }",
            "hypotheses",
        ),
    ],
    ids=["no events", "nothing but events", "Cauchy prior", "four hypotheses"],
)
def test_summaries_give_a_sound_manuscript(write, plan, words):
    """Their numbers are tested in `tests/known_answers`."""
    assert words in write(plan).text


@pytest.mark.parametrize("keys", ['type = "mean"\ncolumn = "y"', 'type = "proportion"\ncolumn = "sex"\nevent = "F"'])
def test_a_single_group_with_rows_has_a_baseline_table(write, keys):
    plan = HEAD + f'[data]\nfile = "data.csv"\nbaseline = ["age"]\n[outcomes.y]\n{keys}'
    assert write(plan, measurements()).table("baseline")[1][0].startswith("Age")
