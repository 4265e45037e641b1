"""Times to an event, against statsmodels and exact formulas."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from analyses.classical.kaplan_meier import median_time
from analyses.core.design_matrix import Design
from analyses.models.survival.cox import Cox
from tests.studies import awkward
from tests.support import WEAK, plan

KEYS = 'type = "time_to_event"\nlabel = "death"\nunit = "days"\nstatus = { column = "status", event = 1 }\n'


def trial(event, end, **more):
    arm = np.where(np.arange(len(event)) % 2, "drug", "placebo")
    return pd.DataFrame({"arm": arm, "y": np.minimum(event, end), "status": (event <= end) * 1, **more})


def kaplan_meier_differences(rows, horizon):
    """By measure: the difference and its standard error, by Greenwood's formula."""
    by_arm = []
    for arm in ("drug", "placebo"):
        curve = sm.SurvfuncRight(*rows[rows.arm == arm][["y", "status"]].to_numpy().T)
        kept = curve.surv_times <= horizon
        survival, at_risk, events = np.r_[1, curve.surv_prob[kept]], curve.n_risk[kept], curve.n_events[kept]
        areas = survival * np.diff([0, *curve.surv_times[kept], horizon])
        terms, later = events / at_risk / (at_risk - events), np.cumsum(areas[::-1])[::-1][1:]
        by_arm.append([[survival[-1], survival[-1] ** 2 * terms.sum()], [areas.sum(), later**2 @ terms]])
    drug, placebo = np.array(by_arm)
    both = zip(drug[:, 0] - placebo[:, 0], np.sqrt(drug[:, 1] + placebo[:, 1]), strict=True)
    return dict(zip(("survival_difference", "rmst_difference"), both, strict=True))


def test_curves_that_cross_give_the_differences_of_kaplan_and_meier(run):
    rng = np.random.default_rng(0)
    rows = trial(100 * rng.weibull(np.tile([2.5, 0.6], 200)), rng.uniform(30, 400, 400))
    report = run(plan(KEYS + "at = 60\nimportant = { survival_difference = 0.2 }\n" + WEAK), rows)
    for measure, (difference, se) in kaplan_meier_differences(rows, 60).items():
        ours = report.estimate(measure)
        assert (ours.median, ours.sd) == pytest.approx((difference, se), abs=0.1 * se)
        assert ours.p_benefit < 0.001 < 0.3 < report.estimate().p_benefit
    assert report.estimate().p_important.harm > 0.5


@pytest.mark.parametrize("seed", range(6))
def test_so_do_ten_events(run, seed):
    rng, n = np.random.default_rng(seed), [30, 200][seed % 2]
    event = np.ceil(rng.exponential(np.tile([100, 200], n // 2)))
    rows = trial(event, end := np.sort(event)[9])
    report = run(plan(f"{KEYS}at = {end}\n{WEAK}"), rows)
    for measure, (difference, se) in kaplan_meier_differences(rows, end).items():
        assert report.estimate(measure).median == pytest.approx(difference, abs=0.25 * se)
        assert report.estimate(measure).sd == pytest.approx(se, rel=0.2)


def test_a_skeptical_prior_draws_the_curves_together(run):
    rng = np.random.default_rng(1)
    report = run(plan(KEYS + "at = 100"), trial(rng.exponential(np.tile([100, 250], 30)), 100))
    weak, skeptical = (report.estimate("log_hazard_ratio", prior=each).median for each in ("weak", "skeptical"))
    differences = [report.estimate("survival_difference", prior=each).median for each in ("weak", "skeptical")]
    assert differences[1] / differences[0] == pytest.approx(skeptical / weak, abs=0.06)


def test_the_adjusted_model_is_that_of_cox_and_its_curves_are_standardized(run):
    rng = np.random.default_rng(2)
    x, treated = rng.normal(np.tile([0, 0.5], 150)), np.arange(300) % 2
    rows = trial(rng.weibull(1 + treated) * 100 * np.exp(-x / (1 + treated)), rng.uniform(50, 300, 300), x=x)
    report = run(plan(f'{KEYS}at = 50\nadjust = ["x"]\n{WEAK}'), rows)
    cox = sm.PHReg(rows.y, np.column_stack([treated, x]), rows.status, ties="efron").fit()
    ours = report.estimate("log_hazard_ratio", model="adjusted")
    assert (ours.median, ours.sd) == pytest.approx((cox.params[0], cox.bse[0]), abs=0.02 * cox.bse[0])
    risks, survival = np.exp(cox.params[1] * x), []
    for own in (treated == 1, treated == 0):  # Breslow's hazard in each arm
        times = rows.y[own & (rows.status == 1) & (rows.y <= 50)]
        survival.append(np.exp(-risks * sum(1 / risks[own & (rows.y >= time)].sum() for time in times)).mean())
    ours = report.estimate("survival_difference", model="adjusted")
    assert ours.median == pytest.approx(survival[0] - survival[1], abs=0.1 * ours.sd)


def test_heavy_ties_have_the_chance_of_every_order_that_they_allow():
    x = np.random.default_rng(3).normal(size=9)
    y = np.array([[0, 1]] * 4 + [[0, 0]] + [[2, 1]] * 2 + [[5, 1]] * 2, dtype=float)
    model, theta = Cox(Design.of(np.arange(9) % 2, 2, x[:, None]), y, 1.0), np.array([[0.7, -0.9], [0, 0]])

    def exact(point):
        risks, total = np.exp(point[0] * (np.arange(9) % 2) + point[1] * x), 0
        for tied, rest in ((risks[:4], risks[4:].sum()), (risks[5:7], risks[7:].sum())):
            total += np.log(sum(np.prod(each / (rest + np.cumsum(each))) for each in permutations(tied)))
        return total

    assert np.diff(model.log_likelihood(theta)) == pytest.approx(np.diff([*map(exact, theta)]), abs=0.002)


def test_times_seen_only_at_visits_give_the_estimate_of_the_grouped_model(run):
    rng = np.random.default_rng(4)
    rows = trial(np.floor(rng.exponential(np.tile([0.8, 2], 400))), 2)
    table = rows.groupby(["y", "arm"]).status.agg(["sum", "size"]).unstack()
    events, at_risk = table["sum"].to_numpy(), table["size"][::-1].cumsum()[::-1].to_numpy()

    def deviance(point):
        hazards = np.exp(point[1:, None] + [point[0], 0])
        return -(events * np.log(-np.expm1(-hazards)) - (at_risk - events) * hazards).sum()

    grouped, report = optimize.minimize(deviance, np.zeros(4)).x[0], run(plan(f"{KEYS}at = 1\n{WEAK}"), rows)
    ours = report.estimate("log_hazard_ratio")
    assert ours.median == pytest.approx(grouped, abs=0.02 * ours.sd)
    assert abs(np.log(report.results.classical[0].point) - grouped) > 0.25 * ours.sd  # where Efron's method fails
    for measure, (difference, se) in kaplan_meier_differences(rows, 1).items():
        assert (report.estimate(measure).median, report.estimate(measure).sd) == pytest.approx(
            (difference, se), abs=0.1 * se
        )


def test_restricted_means_are_left_out_where_they_cannot_differ(word, refusal):
    rows = trial(np.ceil(np.random.default_rng(5).exponential(2, 80)), 3)
    assert "restricted mean" not in word(plan(KEYS + "at = 1"), rows).text
    assert "Choose a later time" in refusal(plan(KEYS + "at = 1\nimportant = { rmst_difference = 0.1 }"), rows)


@pytest.mark.parametrize(
    ("times", "events", "median"),
    [
        ([1, 2, 3], [1, 1, 1], 2),
        ([1, 2, 4, 9], [1, 1, 1, 0], 3),
        ([1, 2, 3, 9], [1, 1, 0, 1], 5.5),
        ([1, 2, 4, 9], [1, 1, 0, 0], None),
        ([0, 0, 5], [1, 1, 0], 0),
    ],
)
def test_the_rule_for_a_median(times, events, median):
    assert median_time(np.array(times, float), np.array(events, float)) == median


def test_the_prior_on_the_curves_knows_nothing_of_the_arms():
    """At a hazard ratio of 2, survival of one half with control is a quarter with treatment."""
    times = np.arange(1.0, 21)
    model = Cox(Design.of((times > 10) * 1, 2), np.column_stack([times, np.ones(20)]), horizon=10)
    induced = {key.measure: each for key, each in model.derived_under_prior(np.log([[1.0], [2.0]]), None).items()}
    assert induced["survival_difference"] == pytest.approx([0, -0.25])
    survival = 1 - np.arange(10) / 20
    assert induced["rmst_difference"] == pytest.approx([0, (survival**2 - survival).sum()])


def test_no_event_in_an_arm_leaves_no_classical_estimate_with_clusters(run):
    litter, event = np.arange(150) // 3, np.where(np.isin(np.arange(150), (4, 92)), 75.0, np.inf)
    rows = trial(event, 60 + np.arange(150) * 7 % 45 + 20 * np.isfinite(event), litter=litter)
    report = run(plan(KEYS + 'cluster = "litter"\n' + WEAK), rows)
    assert (report.results.classical, len(report.findings("separation"))) == ([], 1)


def test_far_from_the_data_the_likelihood_with_clusters_and_ties_stays_small():
    rows = awkward.participants("time to event", ("randomized clusters",), 48, 1).dropna()
    design = Design.of(rows.arm.to_numpy(), 2, cluster=rows.site.to_numpy())
    model = Cox(design, rows[["y", "status"]].to_numpy(), horizon=8).compact
    far = np.array([[effect, sd] for effect in (-60, -40, 40, 60) for sd in (3, 9, 30, 100)], dtype=float)
    assert model.log_likelihood(far).max() < model.log_likelihood(np.array([[0, 0.5]]))


def test_one_event_in_an_arm_gives_the_posterior_of_a_neutral_beta_prior(run):
    event = np.where(
        np.isin(np.arange(40), (1, 0, 2, 4)), 5.0 + np.arange(40), np.where(np.arange(40) == 6, 70, np.inf)
    )
    ours = run(plan(KEYS + "at = 50\n" + WEAK), trial(event, 100)).estimate("survival_difference")
    drug, placebo = (stats.beta(events + 1 / 3, 20 - events + 1 / 3) for events in (1, 3))
    sd = np.hypot(drug.std(), placebo.std())
    assert (ours.mean, ours.sd) == pytest.approx((placebo.mean() - drug.mean(), sd), abs=0.05 * sd)


@pytest.mark.parametrize("arm", [0, 1])
def test_the_largest_shifts_after_censoring_span_the_worst_and_the_best_case(arm):
    """Those who are lost have the event at once, or never."""
    rng = np.random.default_rng(1)
    rows = trial(rng.exponential(100, 400), np.minimum(rng.exponential(400, 400), 200))
    treated, y = (rows.arm == "drug").to_numpy() * 1, rows[["y", "status"]].to_numpy()
    model = Cox(Design.of(treated, 2), y, horizon=150)
    lost = model.is_censored_early(y) & (treated == arm)
    worst, best = rows.assign(status=rows.status + lost), rows.assign(y=rows.y.mask(lost, 200))

    def estimates(case):
        cox = sm.PHReg(case.y, treated[:, None], case.status).fit().params[0]
        return np.array([cox, *(each[0] for each in kaplan_meier_differences(case, 150).values())])

    changes = model.early_censoring(estimates(rows)[None, :1], arm, 0).effect_changes(np.array([-12.0, 0, 12]), 150)
    ours = np.array([each[2] - each[0] for each in changes.values()]) * (1 if arm else -1)
    assert ours == pytest.approx(estimates(worst) - estimates(best), rel=0.1)


def test_a_first_event_just_before_the_horizon_leaves_the_restricted_mean_uncertain(run):
    rows = trial(np.where(np.arange(20) == 1, 42.0, np.inf), 60)
    before, after = (run(plan(f"{KEYS}at = {at}\n{WEAK}"), rows).estimate("rmst_difference").sd for at in (41, 43))
    assert after == pytest.approx(before, rel=0.2)
