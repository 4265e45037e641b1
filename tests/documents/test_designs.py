"""Several arms, clusters, subgroups, missing data and historical controls, from plan to manuscript."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reporter.commands.validate.reference_models import simulate
from tests.support import assert_inside_margins, binary, continuous, measurements, pdf_text, plan, two_by_two

HISTORY = [(23, 107), (12, 44), (19, 51), (9, 39), (39, 139), (6, 20), (9, 78), (10, 35)]
IMPUTE = 'missing = { method = "impute", imputations = 20 }'


def borrowing(*keys):
    studies = ", ".join(f"{{ events = {events}, total = {total} }}" for events, total in HISTORY)
    return binary("\n".join(["[outcomes.y.priors.historical.borrow]", f"studies = [{studies}]", *keys]))


def test_the_meta_analytic_prior_is_the_published_one(write):
    report = write(borrowing('method = "meta_analytic"'), two_by_two((8, 30), (4, 30)))
    prior = report.results.outcomes[0].priors[0].borrowing
    # From 400,000 draws of JAGS, with a Monte Carlo error of 0.0002. A short run of RBesT gave 0.255 and 0.086.
    assert (prior.mean, prior.sd) == pytest.approx((0.2579, 0.0872), abs=0.001)
    assert prior.central_95 == pytest.approx((0.11, 0.46), abs=0.012)


def test_a_robust_prior_yields_to_conflicting_controls(write):
    agreeing, conflicting = (
        write(borrowing('method = "meta_analytic"'), two_by_two((events, 60), (10, 60))).results.borrowed[0].weight
        for events in (15, 55)
    )
    assert agreeing > 0.9
    assert conflicting < 0.1


def test_six_arms_with_long_labels_stay_inside_the_margins(run):
    names = [f"arm {k} given as a slow intravenous infusion twice every week" + "ly" for k in range(6)]
    data = measurements(180).assign(arm=names * 30)
    report = run(continuous(arms=f'control = "{names[0]}"'), data, ("html", "pdf"))
    assert [c.arm for c in report.results.conclusions] == names[1:]
    assert_inside_margins(report.folder / "manuscript.pdf")
    text = pdf_text(report.folder / "manuscript.pdf").replace(" ", "")
    assert all(cell.replace(" ", "") in text for row in report.table("main")[1:] for cell in row[1:] if "(" in cell)


def test_clustering_widens_the_interval_of_a_cluster_randomized_trial(write):
    rng = np.random.default_rng(1)
    site = np.arange(240) % 12
    data = measurements(240).assign(site=site, y=lambda d: d.y + rng.normal(0, 8, 12)[site])
    plain, clustered = (write(continuous(more), data).estimate() for more in ("", 'cluster = "site"'))
    between = data.groupby(["arm", "site"]).y.mean().groupby("arm")
    assert clustered.sd > 2 * plain.sd
    assert clustered.sd == pytest.approx(np.sqrt((between.var() / 6).sum()), rel=0.15)


def test_a_subgroup_with_one_arm_rests_on_the_others(write):
    data = simulate(200)[0].assign(y=lambda d: d.event)
    data = data[(data.region != "A") | (data.t == 0)]
    report = write(binary('subgroups = ["region"]'), data)
    assert [g.comparable for g in report.results.subgroups[0].groups] == [False, True, True, True]
    assert "had too few data for a comparison of its own" in report.text


def test_imputation_removes_the_bias_of_outcomes_missing_at_random(write):
    whole = measurements(400).assign(y=lambda d: d.y + 1.5 * d.age)
    lost = (whole.arm == "drug") & (whole.age > 60) & (whole.id % 3 > 0)
    data = whole.assign(y=whole.y.mask(lost), age=whole.age.mask(whole.id % 25 == 0))
    truth, complete_cases, imputed = (
        write(continuous(f'adjust = ["age"]\n{more}'), rows) for more, rows in (("", whole), ("", data), (IMPUTE, data))
    )
    assert complete_cases.estimate().mean < truth.estimate().mean - 3
    assert imputed.estimate().mean == pytest.approx(truth.estimate().mean, abs=1.5)
    assert imputed.estimate().n == 400


def test_a_shift_of_imputed_outcomes_moves_the_effect_by_their_share(write):
    data = measurements(200)
    report = write(continuous(IMPUTE), data.assign(y=data.y.mask(data.id % 10 == 0)))
    first, *_, last = report.results.deltas[0].deltas
    assert last.estimate.point - first.estimate.point == pytest.approx(0.2 * last.shift, rel=0.05)
    assert (first.tipped, last.tipped) == (False, True)


def test_a_binary_outcome_is_imputed(write):
    data = simulate(200)[0].assign(y=lambda d: d.event.mask(d.id % 7 == 0))
    imputed, complete_cases = (write(binary(more), data).estimate("log_odds_ratio") for more in (IMPUTE, ""))
    assert imputed.mean == pytest.approx(complete_cases.mean, abs=0.3 * complete_cases.sd)
    assert imputed.sd == pytest.approx(complete_cases.sd, rel=0.1)


@pytest.mark.parametrize(
    "prior",
    [
        "intercept = { between = [0.24, 0.37], probability = 0.95 }",
        'borrow = { method = "power", weight = 0.5, studies = [{ events = 120, total = 400 }] }',
    ],
)
def test_a_prior_on_the_intercept_invents_no_subgroup_effect(write, prior):
    data = pd.concat([two_by_two((events, 100), (events, 100)).assign(risk=f"r{events}") for events in (10, 50)])
    report = write(binary(f'subgroups = ["risk"]\npriors.p.{prior}'), data)
    within = [each.median for each in report.results.estimates if each.subgroup and each.measure == "odds_ratio"]
    assert within == pytest.approx([1, 1], abs=0.01)
    assert "with the default prior on its intercept" in report.text


def test_an_imputed_outcome_keeps_its_clusters_intercept(write):
    rng, site = np.random.default_rng(1), np.arange(300) // 30
    data = measurements(300).assign(site=site, y=rng.normal(0, 3, 10)[site] + rng.normal(size=300))
    data = data.assign(y=data.y.mask(rng.random(300) < 0.25))
    imputed, complete_cases = (write(continuous(f'cluster = "site"\n{more}'), data).estimate() for more in (IMPUTE, ""))
    assert imputed.mean == pytest.approx(complete_cases.mean, abs=0.4 * complete_cases.sd)
    assert imputed.sd == pytest.approx(complete_cases.sd, rel=0.1)


@pytest.mark.parametrize("aim", ["non_inferiority", "equivalence"])
def test_imputed_outcomes_are_shifted_against_the_criterion(write, aim):
    data = measurements(400, effect=1)
    criterion = f'success = {{ probability = 0.975, aim = "{aim}", margin = 4 }}'
    report = write(continuous(f"{IMPUTE}\n{criterion}"), data.assign(y=data.y.mask(data.id % 10 == 0)))
    (analysis,) = report.results.deltas
    first, *_, last = analysis.deltas
    assert (analysis.worse, first.p > 0.975 > last.p, first.tipped, last.tipped) == (True, True, False, True)
    assert first.p == pytest.approx(report.results.conclusions[0].p_success.p)


def test_a_skeptical_prior_does_not_turn_early_benefit_into_late_harm(write, tmp_path):
    """The arms' means are equal at the primary visit."""
    rng, data = np.random.default_rng(0), measurements(100)
    noise = np.repeat(rng.normal(0, 9, (50, 1)) + rng.normal(0, 4, (50, 3)), 2, axis=0)
    y = noise - np.outer(data.arm == "drug", [8, 6, 0])
    visits = pd.DataFrame({"id": np.repeat(data.id, 3), "visit": ["Week-4", "Week-8", "Week-12"] * 100, "y": y.ravel()})
    visits.to_csv(tmp_path / "visits.csv", index=False)
    keys = 'type = "repeated"\nfile = "../visits.csv"\nvisit = "visit"\nprimary_visit = "Week-12"'
    report = write(plan(keys, data='id = "id"'), data)
    assert report.results.outcomes[0].visits == ["Week-4", "Week-8", "Week-12"]
    at_last = [each.p_benefit for each in report.results.estimates if each.visit == "Week-12"]
    assert at_last == pytest.approx([0.5, 0.5], abs=0.02)
    assert "At the other visits the mean difference had a wide default prior" in report.text


def test_imputation_leaves_an_informative_prior_its_weight(write):
    data = measurements(200)
    data = data.assign(y=data.y.mask(data.id % 5 < 2))
    prior = "priors.p.effect = { mean = 0, sd = 1.5 }\n"
    imputed, complete_cases = (
        write(continuous(prior + more), data).estimate() for more in (IMPUTE.replace("20", "60"), "")
    )
    assert imputed.mean == pytest.approx(complete_cases.mean, abs=0.2 * complete_cases.sd)


def test_imputed_controls_do_not_dilute_the_historical_ones(write):
    data = two_by_two((30, 100), (20, 100))
    data = data.assign(y=data.y.mask(data.index % 2 == 0))
    keys = 'priors.p.borrow = { method = "power", weight = 0.5, studies = [{ events = 90, total = 200 }] }\n'
    imputed, complete_cases = (write(binary(keys + more), data) for more in (IMPUTE, ""))
    assert imputed.results.borrowed[0].weight == complete_cases.results.borrowed[0].weight
    ours, theirs = (each.estimate("log_odds_ratio") for each in (imputed, complete_cases))
    assert ours.mean == pytest.approx(theirs.mean, abs=0.35 * theirs.sd)


@pytest.mark.parametrize("measure", ["odds_ratio", "risk_ratio"])
def test_a_shift_is_judged_on_the_margins_own_measure(write, measure):
    data = pd.concat([two_by_two((90, 300), (60, 300)), two_by_two((0, 100), (0, 100)).assign(y=np.nan)])
    criterion = 'success = { probability = 0.975, aim = "non_inferiority", margin = { risk_difference = 0.1 } }'
    (analysis,) = write(binary(f'measure = "{measure}"\n{IMPUTE}\n{criterion}'), data).results.deltas
    risk = 0.75 * 0.2 + 0.25 * 5 / 6  # at an odds ratio of 20
    assert (analysis.worse, analysis.deltas[-1].shift) == (True, pytest.approx(np.exp(3)))
    assert analysis.deltas[-1].p == pytest.approx(stats.norm.cdf((0.4 - risk) / 0.036), abs=0.05)


def test_only_the_arm_in_question_is_shifted(write):
    data = measurements(300).assign(arm=["placebo", "low", "high"] * 100, y=lambda d: d.y - 6 * (d.index % 3 > 0))
    data = data.assign(y=data.y.mask((data.index == 1) | ((data.arm == "high") & (data.index < 150))))
    low = next(each for each in write(continuous(IMPUTE), data).results.deltas if each.arm == "low")
    assert (low.missing, low.deltas[-1].tipped) == (1, False)


def test_a_prior_that_moves_an_arm_through_the_shared_control_is_named(write):
    noise = np.repeat(np.random.default_rng(0).normal(50, 10, 40), 3)
    data = pd.DataFrame({"arm": ["placebo", "low", "high"] * 40, "y": noise - [0, 0, 18] * 40})
    report = write(continuous("priors.p.effect = { mean = 0, sd = 2 }"), data)
    assert "low" in [each.arm for each in report.findings("shared_control")]
    assert "The result for low was moved by the prior on the other comparisons" in report.text
    assert not write(continuous("priors.p.effect = { mean = 0, sd = 20 }"), data).findings("shared_control")


def test_subgroups_within_randomized_clusters_are_refused(run, refusal):
    data = measurements(240).assign(site=np.arange(240) % 12, region=lambda d: d.site // 6)
    assert "sex varies within the randomized clusters" in refusal(
        continuous('cluster = "site"\nsubgroups = ["sex"]'), data
    )
    assert run(continuous('cluster = "site"\nsubgroups = ["region"]'), data).results.subgroups
