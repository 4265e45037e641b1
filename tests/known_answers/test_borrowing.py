"""Historical controls and subgroups, against brute force and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special, stats

import reporter
from analyses.core.design_matrix import Design
from analyses.models.logistic import Logistic
from tests.support import assert_gradient_is_slope, binary, continuous, measurements, read_page, text_of, two_by_two

EFFECT = "[outcomes.y.priors.p]\neffect = { mean = 0, sd = 2 }\n"


def power(weight, study="events = 60, total = 200"):
    return f'{EFFECT}borrow = {{ method = "power", weight = {weight}, studies = [{{ {study} }}] }}\n'


@pytest.mark.parametrize("weight", [0.1, 0.5, 1])
def test_a_power_prior_counts_each_control_at_its_weight(run, weight):
    report = run(binary(power(weight)), two_by_two((14, 30), (6, 30)))
    control, effect = np.meshgrid(np.linspace(-4, 2, 601), np.linspace(-5, 4, 901), indexing="ij")
    heights = stats.norm.logpdf(control, 0, 2) + stats.norm.logpdf(effect, 0, 2)
    for log_odds, events, total in ((control, 14 + 60 * weight, 30 + 200 * weight), (control + effect, 6, 30)):
        heights += events * log_odds - total * np.logaddexp(0, log_odds)
    chances = special.softmax(heights)
    mean = (chances * effect).sum()
    ours = report.estimate("log_odds_ratio")
    assert (ours.mean, ours.sd) == pytest.approx((mean, np.sqrt((chances * (effect - mean) ** 2).sum())), abs=0.003)
    assert report.results.borrowed[0].weight == pytest.approx(200 * weight / (200 * weight + 30))


@pytest.mark.parametrize(
    "borrow",
    [power(0), power(1).replace('"power", weight = 1', '"meta_analytic", robust = 1')],
    ids=["power", "robust"],
)
def test_history_with_no_weight_changes_nothing(word, borrow):
    with_history, without = (word(binary(each), two_by_two((14, 30), (6, 30))) for each in (borrow, EFFECT))
    assert with_history.results.estimates == without.results.estimates
    assert "gave no weight to one historical control arm" in with_history.text


def test_history_informs_the_marginal_risk_of_an_adjusted_model(run):
    """With so much history the control arm's risk is known, but for the sampling error of the covariate."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    rows = pd.DataFrame({"arm": ["placebo", "drug"] * 200, "x": x, "y": (rng.logistic(2.5 * x - 2) > 0) * 1})
    text = binary('adjust = ["x"]\n' + power(1, "events = 30000, total = 100000"))
    fitted = next(each for each in run(text, rows).results.fits if each.model == "adjusted")
    intercept, _, slope = (each.point for each in fitted.parameters)
    assert special.expit(intercept) < 0.2
    assert special.expit(intercept + slope * x).mean() == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize(("covariates", "clustered"), [(1, False), (0, True), (2, True)])
def test_the_gradient_under_a_prior_on_the_marginal_risk(covariates, clustered):
    rng, site = np.random.default_rng(0), np.arange(120) // 10
    x = rng.normal(size=(120, covariates))
    y = rng.logistic(x.sum(axis=1) + rng.normal(size=12)[site] - 1) > 0
    design = Design.of(np.arange(120) % 3, 3, x, cluster=site if clustered else None)
    assert_gradient_is_slope(Logistic(design, y * 1.0), "control", 1e-3)


def test_history_of_a_mean_allows_for_the_sampling_error_of_the_covariates(run):
    """The population's mean is known, but these participants' ages are a sample."""
    rows = measurements(200, effect=0).assign(y=lambda d: d.y + 2 * d.age)
    text = continuous(
        'adjust = ["age"]\n' + power(1, "mean = 182, sd = 23, n = 1000000").replace("sd = 2 ", "sd = 99 ")
    )
    ours, ols = (
        run(text, rows).estimate(model="adjusted"),
        sm.OLS(rows.y, np.c_[np.ones(200), rows.arm == "drug", rows.age]).fit(),
    )
    of_arm, of_covariate = ols.scale / 100, (ols.params.iloc[2] * rows.age.std()) ** 2 / 200
    assert ours.sd == pytest.approx(np.sqrt(of_arm + 1 / (1 / of_arm + 1 / of_covariate)), rel=0.02)


def test_conflict_and_the_effective_size_are_of_what_is_borrowed(tmp_path):
    two_by_two((22, 40), (20, 40)).to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "plan.toml").write_text(binary(power(0.5, "events = 150, total = 500")))
    results = reporter.appendix(tmp_path / "plan.toml", out=tmp_path / "out", formats="html")
    predictive = stats.betabinom(40, 75.25, 175.25)
    assert results.borrowed[0].p_conflict == pytest.approx(2 * predictive.sf(22) + predictive.pmf(22), rel=0.15)
    (implied,) = results.implied
    assert implied.historical_size == 250
    assert implied.effective_size == pytest.approx(250 + 80 * (1 / 22 + 1 / 18 + 2 / 20) / 4, rel=1e-3)
    text = text_of(read_page(tmp_path / "out/appendix.html"))
    assert "The results with placebo were in conflict with the historical controls" in text
    assert "No prior was in conflict" not in text


def test_subgroups_use_the_primary_model(word):
    rows = measurements(300, effect=-3).assign(age=lambda d: d.age + 15 * (d.arm == "drug"), y=lambda d: d.y + d.age)
    report = word(continuous('adjust = ["age", "sex"]\nprimary_model = "adjusted"\nsubgroups = ["sex"]'), rows)
    for group in report.results.subgroups[0].groups:
        own = rows[rows.sex == group.level]
        ols = sm.OLS(own.y, np.c_[np.ones(len(own)), own.arm == "drug", own.age]).fit()
        assert [group.raw.point, *group.raw.interval] == pytest.approx([ols.params.iloc[1], *ols.conf_int().iloc[1]])
        shrunken, overall = report.estimate(subgroup=group.name), report.estimate(model="adjusted").mean
        assert shrunken.model == "adjusted"
        assert 0 < (shrunken.mean - overall) / (group.raw.point - overall) < 1
    assert "fitted the adjusted model within each subgroup" in report.text


def test_the_table_tells_two_histories_apart(word):
    second = power(0.1, "events = 150, total = 500").replace("priors.p", "priors.q")
    text = word(binary(power(0.5, "events = 150, total = 500") + "\n" + second), two_by_two((12, 40), (9, 40))).text
    assert "historical controls worth 250 participants" in text
    assert "historical controls worth 50.0 participants" in text


def test_clustered_controls_count_for_less_beside_history(run):
    """Twenty sites of ten, with an intraclass correlation of one half, have a design effect of 5.5."""
    rng, site = np.random.default_rng(0), np.arange(400) // 10
    between = stats.zscore(rng.normal(size=40))[site]
    rows = measurements(400).assign(
        site=site, arm=np.where(site % 2, "drug", "placebo"), y=between + rng.normal(size=400)
    )
    history = 'priors.p.borrow = { method = "power", weight = 1, studies = [{ mean = 0, sd = 1.4, n = 36 }] }'
    (borrowed,) = run(continuous(f'cluster = "site"\n{history}'), rows).results.borrowed
    assert borrowed.weight == pytest.approx(36 / (36 + 200 / 5.5), abs=0.04)
