"""Prior tipping points under a margin, against the conjugate normal posterior of a published estimate."""

import re

import numpy as np
import pytest
from scipy import optimize, stats

from tests.summaries import COUNTS, ESTIMATE

HELD = 2  # the SD of the plan's own prior


def published(estimate, aim, margin, better="lower"):
    """A mean difference with a standard error of 1."""
    return f"""{ESTIMATE.replace("lower", better)}measure = "mean_difference"\nestimate = {estimate}\nse = 1
priors.p.effect = {{ mean = 0, sd = {HELD} }}\nsuccess = {{ aim = "{aim}", margin = {margin}, probability = 0.95 }}"""


def crossing(estimate, region, prior, ends, se=1):
    """The value between `ends` at which the `prior`, a mean and an SD, leaves the region 95% of the posterior."""

    def excess(value):
        mean, sd = prior(value)
        precision = sd**-2 + se**-2
        posterior = stats.norm((mean / sd**2 + estimate / se**2) / precision, precision**-0.5)
        return posterior.cdf(region[1]) - posterior.cdf(region[0]) - 0.95

    return optimize.brentq(excess, *ends)


@pytest.mark.parametrize("better", ["lower", "higher"])
@pytest.mark.parametrize(("aim", "estimate", "edge"), [("non_inferiority", 0.5, 3), ("superiority", -5.5, -3)])
def test_one_margin(run, aim, estimate, edge, better):
    """The estimate lies z = 2.5 errors inside the edge. A prior centered there gives Φ(z s / √(1 + s²)) at an SD s."""
    sign, z = 1 if better == "lower" else -1, stats.norm.ppf(0.95)
    (tipping,) = run(published(sign * estimate, aim, 3, better)).results.tipping
    sd, mean = z / np.sqrt(2.5**2 - z**2), edge + HELD**2 * (2.5 - z * np.sqrt(1 + HELD**-2))
    assert (tipping.side, tipping.threshold, tipping.center, tipping.held_sd) == ("margin", 0.95, sign * edge, HELD)
    assert [tipping.sd.at, *tipping.central_95, tipping.mean.at] == pytest.approx(
        [sd, sign * edge - 1.96 * sd, sign * edge + 1.96 * sd, sign * mean], abs=0.002
    )
    assert (tipping.sd.holds_at_lowest, tipping.mean.holds_at_lowest) == (False, better == "lower")
    assert (tipping.sd.until, tipping.mean.until) == (None, None)


def test_equivalence_holds_between_two_prior_means(run):
    (tipping,) = run(published(0.3, "equivalence", 2.5)).results.tipping
    sd = crossing(0.3, (-2.5, 2.5), lambda sd: (2.5, sd), (0.1, 3))
    means = [crossing(0.3, (-2.5, 2.5), lambda mean: (mean, HELD), ends) for ends in ((-20, 0), (0, 20))]
    assert (tipping.side, tipping.center, tipping.mean.holds_at_lowest) == ("margin", 2.5, False)  # the nearer margin
    assert [tipping.sd.at, tipping.mean.at, tipping.mean.until] == pytest.approx([sd, *means], abs=0.002)


def test_the_margin_of_a_ratio_is_given_as_readers_see_it(run):
    keys = """measure = "hazard_ratio"\nlog_estimate = 0\nse = 0.1\npriors.p.effect = { mean = 0, sd = 0.2 }
success = { aim = "non_inferiority", margin = { hazard_ratio = 1.3 }, probability = 0.95 }"""
    (tipping,), region = run(ESTIMATE + keys).results.tipping, (-np.inf, np.log(1.3))
    sd = crossing(0, region, lambda sd: (region[1], sd), (0.01, 1), se=0.1)
    mean = crossing(0, region, lambda mean: (mean, 0.2), (0, 2), se=0.1)
    assert [tipping.center, tipping.sd.at, *tipping.central_95, tipping.mean.at] == pytest.approx(
        [1.3, sd, *(1.3 * np.exp([-1.96 * sd, 1.96 * sd])), np.exp(mean)], rel=1e-3
    )


def test_without_a_margin_the_prior_is_centered_on_no_effect(run):
    (tipping,) = run(published(-2.5, "superiority", 3).replace("margin = 3, ", "")).results.tipping
    assert (tipping.side, tipping.center) == ("benefit", None)
    assert tipping.sd.at == pytest.approx(crossing(-2.5, (-np.inf, 0), lambda sd: (0, sd), (0.1, 3)), abs=0.002)


@pytest.mark.parametrize(
    ("plan", "sentences"),
    [
        (
            published(0.5, "non_inferiority", 3),
            "With a normal prior centered on the margin (a mean difference of 3.00), the probability of a mean "
            "difference below 3 reached 95% if the prior’s SD was above 0.87; at that tipping point the prior gives "
            "95% to a mean difference between 1.29 and 4.71. With the SD held at 2.00, the probability reached 95% "
            "if the prior was centered on a mean difference below 5.6.",
        ),
        (
            published(-5.5, "superiority", 3),
            "With a normal prior centered on the margin (a mean difference of −3.00), the probability of a reduction "
            "of at least 3 reached 95% if the prior’s SD was above 0.87; at that tipping point the prior gives 95% to "
            "a mean difference between −4.71 and −1.29. With the SD held at 2.00, the probability reached 95% if the "
            "prior was centered on a mean difference below −0.36.",
        ),
        (
            published(0.3, "equivalence", 2.5),
            "the probability reached 95% if the prior was centered on a mean difference between −6.3 and 3.9.",
        ),
    ],
    ids=["non-inferiority", "superiority", "equivalence"],
)
def test_the_sentences_give_those_values(write, plan, sentences):
    assert sentences in write(plan).text


def test_the_other_parameters_have_the_criterions_prior(write):
    """Its prior on the intercept is far from the data, and so moves the effect."""
    plan = f"""{COUNTS}priors.first.effect = {{ mean = 0, sd = 1 }}
success = {{ aim = "non_inferiority", margin = {{ odds_ratio = 1.1 }}, probability = 0.9, prior = "judged" }}
priors.judged.intercept = {{ mean = -2, sd = 0.1 }}\n"""
    (tipping,) = (report := write(plan)).results.tipping
    at_tipping = f"priors.judged.effect = {{ mean = {np.log(tipping.mean.at)}, sd = {tipping.held_sd} }}"
    assert write(plan + at_tipping).results.conclusions[0].p_success.p == pytest.approx(0.9, abs=0.001)
    assert "(an odds ratio of 1.10), and the judged prior for all other parameters, the probability" in report.text


def test_priors_that_could_not_be_examined_are_named(write):
    counts = COUNTS.replace("events = 20, total = 100", "events = 200, total = 1000").replace("= 100 ", "= 50 ")
    report = write(counts + 'success = { aim = "non_inferiority", margin = { odds_ratio = 500 }, probability = 0.95 }')
    assert report.results.tipping[0].omits_narrow
    assert "lie too far from the data to be examined, and a narrow enough one would decide" in report.text


def test_a_margin_that_no_effect_reaches_still_gets_its_paragraph(write):
    """The control risk is 20%, which no treatment can lower by 60 points."""
    report = write(COUNTS + 'success = { aim = "superiority", margin = { risk_difference = 0.6 }, probability = 0.9 }')
    assert (
        "centered on no difference, the probability of a reduction of at least 60 percentage points stayed"
        in report.text
    )


def test_equivalence_is_not_said_to_hold_without_end(write):
    report = write(published(6, "equivalence", 9.5))
    (tipping,) = report.results.tipping
    assert tipping.mean.until is None and "where the search ended" in report.text
    assert tipping.mean.at == pytest.approx(crossing(6, (-9.5, 9.5), lambda mean: (mean, HELD), (0, 30)), abs=0.005)


def test_a_published_risk_difference_is_checked_in_percentage_points(write):
    """Estimates are N(0, 0.04² + 0.03²) under the prior, so 80% lie within 6.4 points. They come from 1,000 draws."""
    keys = 'measure = "risk_difference"\nestimate = -0.03\nse = 0.03\npriors.p.effect = { mean = 0, sd = 0.04 }'
    ends = re.search(r"lay between −([\d.]+) and ([\d.]+) percentage points", write(ESTIMATE + keys).text).groups()
    assert [float(end) for end in ends] == pytest.approx([6.4, 6.4], abs=0.8)
