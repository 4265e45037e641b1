"""Multiple imputation, and shifts of the imputed outcomes."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reporter.commands.validate.reference_models import simulate
from tests.support import WEAK, binary, continuous, measurements, two_by_two

IMPUTE = 'missing = { method = "impute", imputations = 20 }'


@pytest.mark.usefixtures("no_shift")
def test_imputation_removes_the_bias_of_outcomes_missing_at_random(run):
    whole = measurements(400).assign(y=lambda d: d.y + 1.5 * d.age)
    lost = (whole.arm == "drug") & (whole.age > 60) & (whole.id % 3 > 0)
    data = whole.assign(y=whole.y.mask(lost), age=whole.age.mask(whole.id % 25 == 0))
    truth, complete_cases, imputed = (
        run(continuous(f'{WEAK}adjust = ["age"]\n{more}'), rows)
        for more, rows in (("", whole), ("", data), (IMPUTE, data))
    )
    assert complete_cases.estimate().mean < truth.estimate().mean - 3
    assert imputed.estimate().mean == pytest.approx(truth.estimate().mean, abs=1.5)
    assert imputed.estimate().n == 400


def test_a_shift_of_imputed_outcomes_moves_the_effect_by_their_share(run):
    data = measurements(200)
    report = run(continuous(WEAK + IMPUTE), data.assign(y=data.y.mask(data.id % 10 == 0)))
    first, *_, last = report.results.deltas[0].deltas
    assert last.estimate.point - first.estimate.point == pytest.approx(0.2 * last.shift, rel=0.05)
    assert (first.tipped, last.tipped) == (False, True)


@pytest.mark.usefixtures("no_shift")
def test_a_binary_outcome_is_imputed(run):
    data = simulate(200)[0].assign(y=lambda d: d.event.mask(d.id % 7 == 0))
    imputed, complete_cases = (run(binary(WEAK + more), data).estimate("log_odds_ratio") for more in (IMPUTE, ""))
    assert imputed.mean == pytest.approx(complete_cases.mean, abs=0.3 * complete_cases.sd)
    assert imputed.sd == pytest.approx(complete_cases.sd, rel=0.1)


@pytest.mark.usefixtures("no_shift")
def test_an_imputed_outcome_keeps_its_clusters_intercept(run):
    rng, site = np.random.default_rng(1), np.arange(300) // 30
    data = measurements(300).assign(site=site, y=rng.normal(0, 3, 10)[site] + rng.normal(size=300))
    data = data.assign(y=data.y.mask(rng.random(300) < 0.25))
    imputed, complete_cases = (
        run(continuous(f'{WEAK}cluster = "site"\n{more}'), data).estimate() for more in (IMPUTE, "")
    )
    assert imputed.mean == pytest.approx(complete_cases.mean, abs=0.4 * complete_cases.sd)
    assert imputed.sd == pytest.approx(complete_cases.sd, rel=0.1)


@pytest.mark.parametrize("aim", ["non_inferiority", "equivalence"])
@pytest.mark.usefixtures("largest_shift")
def test_imputed_outcomes_are_shifted_against_the_criterion(run, aim):
    data = measurements(400, effect=1)
    criterion = f'success = {{ probability = 0.975, aim = "{aim}", margin = 4 }}'
    report = run(continuous(f"{WEAK}{IMPUTE}\n{criterion}"), data.assign(y=data.y.mask(data.id % 10 == 0)))
    (analysis,) = report.results.deltas
    first, *_, last = analysis.deltas
    assert (analysis.worse, first.p > 0.975 > last.p, first.tipped, last.tipped) == (True, True, False, True)
    assert first.p == pytest.approx(report.results.conclusions[0].p_success.p)


@pytest.mark.usefixtures("no_shift")
def test_imputation_leaves_an_informative_prior_its_weight(run):
    data = measurements(200)
    data = data.assign(y=data.y.mask(data.id % 5 < 2))
    prior = "priors.p.effect = { mean = 0, sd = 1.5 }\n"
    imputed, complete_cases = (
        run(continuous(prior + more), data).estimate() for more in (IMPUTE.replace("20", "60"), "")
    )
    assert imputed.mean == pytest.approx(complete_cases.mean, abs=0.2 * complete_cases.sd)


@pytest.mark.usefixtures("no_shift")
def test_imputed_controls_do_not_dilute_the_historical_ones(run):
    data = two_by_two((30, 100), (20, 100))
    data = data.assign(y=data.y.mask(data.index % 2 == 0))
    keys = 'priors.p.borrow = { method = "power", weight = 0.5, studies = [{ events = 90, total = 200 }] }\n'
    imputed, complete_cases = (run(binary(keys + more), data) for more in (IMPUTE, ""))
    assert imputed.results.borrowed[0].weight == complete_cases.results.borrowed[0].weight
    ours, theirs = (each.estimate("log_odds_ratio") for each in (imputed, complete_cases))
    assert ours.mean == pytest.approx(theirs.mean, abs=0.35 * theirs.sd)


@pytest.mark.parametrize("measure", ["odds_ratio", "risk_ratio"])
@pytest.mark.usefixtures("largest_shift")
def test_a_shift_is_judged_on_the_margins_own_measure(run, measure):
    data = pd.concat([two_by_two((90, 300), (60, 300)), two_by_two((0, 100), (0, 100)).assign(y=np.nan)])
    criterion = 'success = { probability = 0.975, aim = "non_inferiority", margin = { risk_difference = 0.1 } }'
    (analysis,) = run(binary(f'{WEAK}measure = "{measure}"\n{IMPUTE}\n{criterion}'), data).results.deltas
    risk = 0.75 * 0.2 + 0.25 * 5 / 6  # at an odds ratio of 20
    assert (analysis.worse, analysis.deltas[-1].shift) == (True, pytest.approx(np.exp(3)))
    assert analysis.deltas[-1].p == pytest.approx(stats.norm.cdf((0.4 - risk) / 0.036), abs=0.05)


@pytest.mark.usefixtures("largest_shift")
def test_only_the_arm_in_question_is_shifted(run):
    data = measurements(300).assign(arm=["placebo", "low", "high"] * 100, y=lambda d: d.y - 6 * (d.index % 3 > 0))
    data = data.assign(y=data.y.mask((data.index == 1) | ((data.arm == "high") & (data.index < 150))))
    low = next(each for each in run(continuous(WEAK + IMPUTE), data).results.deltas if each.arm == "low")
    assert (low.missing, low.deltas[-1].tipped) == (1, False)
