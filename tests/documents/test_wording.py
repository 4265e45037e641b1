"""Each sentence is true in every branch."""

import re

import numpy as np
import pytest

from tests.support import STATED, WEAK, binary, continuous, measurements, plan, two_by_two

MODERATE = two_by_two((20, 100), (10, 100))


@pytest.mark.parametrize("better", ["lower", "higher"])
@pytest.mark.parametrize("effect", [-12, 0, 12])
def test_a_continuous_outcome_in_each_direction(word, effect, better):
    rows = measurements(effect=0)
    rows["y"] += (rows.arm == "drug") * (effect + 1) - rows.groupby("arm").y.transform("mean") + 50
    report = word(continuous("important = 5", better=better), rows)
    assert f"on average {abs(effect + 1)}.0 points {'lower' if effect < 0 else 'higher'} with drug" in report.abstract
    change = "reduction" if better == "lower" else "increase"
    probability = re.search(f"probability of any {change} was (\\S+),", report.abstract)[1]
    if effect == 0:
        assert (
            f"remained uncertain whether drug {'reduces' if better == 'lower' else 'increases'} mean pain score"
            in report.abstract
        )
        assert (float(probability[:-1]) > 50) == (better == "higher")
        return
    helped = (effect < 0) == (better == "lower")
    assert probability == (">99.9%" if helped else "<0.1%")
    assert (
        f"high probability (>99.9%) that drug {'reduced' if effect < 0 else 'increased'} mean pain score"
        in report.abstract
    )
    harm = f"The probability of any {'increase' if better == 'lower' else 'reduction'} was >99.9%"
    assert (harm in report.text) != helped


@pytest.mark.parametrize(
    ("better", "sentence"), [("lower", "any reduction was 97.9%"), ("higher", "any increase was 2.1%")]
)
def test_a_probable_direction_with_a_weak_bayes_factor(word, better, sentence):
    report = word(binary(better=better), MODERATE)
    assert "odds were lower with drug than with placebo (odds ratio, 0.44; 95% HPD CrI: 0.19, 0.98)" in report.text
    assert sentence in report.text
    assert (
        "was 1.27: anecdotal evidence for a difference. This does not contradict the high probability of a reduction"
        in report.text
    )
    assert "high probability (97.9%) that drug reduced the risk of relapse" in report.abstract


@pytest.mark.parametrize("better", ["lower", "higher"])
def test_binary_harm_and_an_inconclusive_result(word, better):
    assert (
        "that drug increased the risk of relapse"
        in word(binary(better=better), two_by_two((10, 100), (30, 100))).abstract
    )
    assert "remained uncertain" in word(binary(better=better), two_by_two((20, 100), (22, 100))).abstract


def test_overwhelming_evidence(write):
    report = write(binary(), two_by_two((60, 100), (10, 100)))
    assert report.estimate().bf10 == pytest.approx(8.35e11, rel=0.002)
    assert "8.35 × 1011: extreme evidence for a difference" in report.text
    assert "any reduction was >99.9%" in report.text
    assert "does not contradict" not in report.text


def test_separation(write):
    report = write(binary(), two_by_two((8, 20), (0, 20)))
    assert "odds ratio, 0.030; 95% HPD CrI: 0.002, 0.333" in report.text
    assert "was 126: extreme evidence" in report.text
    assert "not estimable, because of separation" in report.text
    assert report.table("sensitivity-1")[-1][:2] == ["None (classical)", "Not estimable"]
    assert report.findings("separation")


@pytest.mark.parametrize("events", [0, 20])
def test_the_same_outcome_for_everyone(write, events):
    report = write(binary(""), two_by_two((events, 20), (events, 20)))
    assert report.estimate().p_benefit == pytest.approx(0.5, abs=0.0005)
    assert "the data hold little information on the odds ratio" in report.text
    assert "odds ratio for drug against placebo was 1.00 " in report.text


def test_a_mean_ratio_that_the_tail_dominates_is_not_the_estimate(write):
    report = write(binary(STATED + '[report]\nratios = "natural"'), two_by_two((0, 20), (8, 20)))
    estimate = report.estimate()
    assert estimate.point == estimate.median < estimate.mean / 1.5
    assert "a long tail dominated the posterior mean" in report.text
    assert "We report the posterior median" in report.text


@pytest.mark.parametrize(
    ("settings", "name", "limits"),
    [("level = 0.9", "90% HPD CrI", "hpd"), ('level = 0.975\ninterval = "eti"', "97.5% equal-tailed CrI", "eti")],
)
def test_the_interval_changes_everywhere_at_once(write, settings, name, limits):
    report = write(binary(f"{STATED}[report]\n{settings}"), MODERATE)
    lower, upper = getattr(report.estimate(), limits)
    assert 0.2 < lower < upper < 0.97 if limits == "hpd" else lower < 0.18 < 0.99 < upper  # at 95%: 0.19 to 0.98
    assert f"{name}: {lower:.2f}, {upper:.2f}" in report.abstract
    assert f"Estimate ({name})" in report.table("main")[0]
    assert not re.search("95% (HPD|equal|CI|confidence|interval|highest)", report.text)
    assert ("HPD" in report.text) == (limits == "hpd")


def test_a_probability_just_short_of_the_rule(word):
    rows = two_by_two((20, 100), (10, 100))
    priors = "success = { probability = 0.975 }\n" + STATED.replace(
        "effect = { mean = 0, sd = 2.5", "effect = { mean = 0, sd = 1.222"
    )
    report = word(binary(priors), rows)
    assert 0.97485 < report.estimate().p_benefit < 0.97495
    assert "any reduction was 97.49%. The criterion for success, a probability above 97.5%, was not met." in report.text


def test_every_row_is_accounted_for(word):
    rows = measurements(44).assign(consent=["no"] * 4 + ["yes"] * 40)
    rows.loc[[4, 5, 6], "y"] = np.nan
    rows.loc[[6, 7, 8], "age"] = np.nan
    rows.loc[9, "arm"] = " "
    report = word(continuous('adjust = ["age"]', data='where = { consent = "yes" }'), rows)
    for sentence in (
        "44 records, of which 4 did not meet the plan’s conditions for selecting records and 1 had no recorded arm",
        "comprised 39 participants: 19 with drug and 20 with placebo",
        "missing for 3 (1 with drug and 2 with placebo), which left 36",
        "left out 2 who lacked a covariate (1 with drug and 1 with placebo), and so included 34",
    ):
        assert sentence in report.text
    assert (report.estimate(model="unadjusted").n, report.estimate(model="adjusted").n) == (36, 34)


def test_an_arm_of_one(write):
    rows = measurements().query("arm == 'placebo' or id == 2")
    assert "(a single observation) with drug" in write(continuous(), rows).text


def test_a_diffuse_priors_bayes_factor_is_not_graded(write):
    report = write(continuous("priors.flat.effect = { mean = 0, sd = 1000 }"), measurements())
    assert report.estimate().bf_grade is None
    assert "we draw no conclusion from the Bayes factor" in report.text
    assert "Bayes factor" not in report.abstract


def test_poor_fit_is_named_only_where_it_is_poor(word):
    rows = measurements(200, seed=1)
    assert "showed no poor fit for pain score" in word(continuous(WEAK), rows).text
    assert "did not reproduce the skewness" in word(continuous(WEAK), rows.assign(y=np.exp(rows.y / 10))).text
    bent = rows.assign(y=(abs(rows.age - 60) > 8).astype(int))
    assert "did not reproduce how the outcome varied with the covariates" in word(binary('adjust = ["age"]'), bent).text


def test_the_methods_say_what_was_run(word):
    report = word(
        continuous("[mcmc]\nchains = 2\niterations = 12000\nburn_in = 1000", study="seed = 77"), measurements()
    )
    assert (
        "two chains of 12,000 iterations and discarded the first 1,000 of each as burn-in. The random seed was 77."
        in report.text
    )
    short = word(continuous("[mcmc]\niterations = 400"), measurements())
    assert "The plan asked for 400 iterations, and we ran more" in short.text
    assert min(fit.least_ess for fit in short.results.fits) >= 10_000


def test_no_causal_word_without_randomization(word):
    report = word(binary("important = { odds_ratio = 0.8 }\n" + STATED, study='design = "cohort"'), MODERATE)
    assert not re.findall(r"\brandomized|reduc\w+|increase\w*|treatment effect|benefit|\bharm|\barms?\b", report.text)
    assert "the risk of relapse was lower with drug than with placebo" in report.abstract


def test_a_result_is_not_robust_if_a_prior_misses_the_criterion(word):
    keys = """type = "estimate"\nmeasure = "mean_difference"\nestimate = -2.1\nse = 1\nsuccess = { probability = 0.975 }
priors.wide.effect = { mean = 0, sd = 10 }\npriors.narrow.effect = { mean = 0, sd = 2 }"""
    report = word(f'[study]\ntitle = "A trial"\n[arms]\ncontrol = "placebo"\n[outcomes.y]\nbetter = "lower"\n{keys}')
    assert 0.95 < min(each.p_benefit for each in report.results.estimates) < 0.975
    assert "The result depended on the choice of prior" in report.text


def test_an_adjustment_that_narrows_the_interval_is_said_to(word):
    data = measurements(400).assign(age=lambda d: np.repeat(d.age[::2].to_numpy(), 2), y=lambda d: d.y + 3 * d.age)
    assert (
        "changed the estimate little but made its interval narrower" in word(continuous('adjust = ["age"]'), data).text
    )


@pytest.mark.parametrize(("heading", "kept"), [("4. Discussion", False), ("Discussion of limitations", True)])
def test_only_the_sections_own_heading_is_dropped(word, heading, kept):
    report = word(continuous(f'{WEAK}[text]\ndiscussion = "## {heading}\\n\\nSome words."'), measurements())
    assert (heading in report.text) == kept


def test_what_differs_between_two_models_is_told_of_each(word):
    rng = np.random.default_rng(0)
    age = rng.exponential(10, 300)
    rows = measurements(300).assign(age=np.where(np.arange(300) < 5, np.nan, age), y=age + rng.uniform(-1, 1, 300))
    rows.loc[[10, 11, 12, 13], "y"] += [6, 6, -6, -6]
    text = word(continuous('adjust = ["age"]'), rows).text
    assert "Adjustment for age, which also left out those who lacked a covariate, changed" in text
    assert "and those from the adjusted model did not reproduce the heavy tails of the residuals, so" in text


def test_a_bayes_factor_of_one_has_no_side(write):
    """With one event and equal arms, every symmetric prior predicts it as well as no effect does."""
    rows = two_by_two((1, 10), (0, 10)).assign(status=lambda d: d.y, y=lambda d: 9 - 4 * d.y)
    text = write(plan('type = "time_to_event"\nstatus = { column = "status", event = 1 }'), rows).text
    assert "was 1.00: no evidence for or against a difference" in text
