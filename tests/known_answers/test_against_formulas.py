"""Results that a formula, an enumeration or a plain sum over a grid gives exactly."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import reporter
from tests.support import binary, continuous, measurements, plan, two_by_two

HEAD = '[study]\ntitle = "A test"\n'
SINGLE = HEAD + "[outcomes.y]\n"
ARMS = HEAD + '[arms]\ncontrol = "a"\ntreatment = "b"\n[outcomes.y]\nbetter = "lower"\n'
Z = stats.norm.ppf([0.025, 0.975])
# With these, the difference of two means has a normal likelihood.
KNOWN_SD = """priors.p.intercept = { mean = 0, sd = 1000 }
priors.p.residual_sd = { dist = "uniform", lower = 7.999, upper = 8.001 }\n"""


def update(mean, sd, estimate, se):
    """The posterior from a normal prior and a normal likelihood."""
    precision = sd**-2 + se**-2
    return stats.norm((mean / sd**2 + estimate / se**2) / precision, precision**-0.5)


def difference(rows):
    """Of the two arms' means, with its standard error under `KNOWN_SD`."""
    by_arm = rows.groupby("arm").y
    return by_arm.mean()["drug"] - by_arm.mean()["placebo"], 8 * (1 / by_arm.count()).sum() ** 0.5


def written(job, folder, text, rows=None, **options):
    (folder / "plan.toml").write_text(text)
    if rows is not None:
        rows.to_csv(folder / "data.csv", index=False)
    return job(folder / "plan.toml", out=folder / "out", formats=(), **options)


def test_a_proportion(run):
    results = run(
        SINGLE + 'type = "proportion"\nevents = 7\ntotal = 30\npriors.p.effect = { alpha = 4, beta = 6 }'
    ).results
    (e,), (classical,), (weights,), exact = results.estimates, results.classical, results.shrinkage, stats.beta(11, 29)
    assert [e.mean, e.median, e.mode, e.sd, *e.eti] == pytest.approx(
        [exact.mean(), exact.median(), 10 / 38, exact.std(), *exact.interval(0.95)], abs=2e-4
    )
    assert (np.diff(exact.cdf(e.hpd))[0], np.divide(*exact.pdf(e.hpd))) == pytest.approx((0.95, 1), rel=0.005)
    assert [classical.point, *classical.interval] == pytest.approx([7 / 30, *stats.binomtest(7, 30).proportion_ci()])
    assert (weights.prior_mean, weights.prior_weight, weights.data_weight) == pytest.approx((0.4, 0.25, 0.75), abs=1e-4)


def test_a_mean(run):
    keys = SINGLE + 'type = "mean"\nmean = 12\nsd = 6\nn = 9\npriors.p.effect = { mean = 5, sd = 4 }\n'
    (classical,) = run(keys).results.classical
    assert [classical.point, classical.se, *classical.interval] == pytest.approx(
        [12, 2, *stats.t(8, 12, 2).interval(0.95)]
    )
    results, exact = run(keys + 'known_sd = true\nbenchmark = 9\nbetter = "higher"').results, update(5, 4, 12, 2)
    (e,), predicted = results.estimates, stats.norm(5, 20**0.5)
    assert [e.mean, e.sd, *e.hpd, e.p_benefit, e.bf10] == pytest.approx(
        [exact.mean(), exact.std(), *exact.interval(0.95), exact.sf(9), predicted.pdf(12) / stats.norm(9, 2).pdf(12)],
        rel=1e-3,
    )
    assert results.classical[0].interval == pytest.approx(12 + 2 * Z)
    assert results.shrinkage[0].data_weight == pytest.approx(0.8, abs=1e-4)


def test_a_published_ratio_with_its_priors_odds_and_tipping_points(run):
    keys = """type = "estimate"\nmeasure = "odds_ratio"\nlog_estimate = -0.5\nse = 0.2
one_sided = true\nprior_odds = 0.5\nimportant = { odds_ratio = 0.8 }
priors.p.effect = { mean = 0.1, sd = 0.3 }\npriors.q.effect = { mean = -0.4, sd = 0.2 }
hypotheses = { good = { below = 0.8, probability = 0.3 }, rest = { above = 0.8, probability = 0.7 } }"""
    report, prior, exact = run(ARMS + keys), stats.norm(0.1, 0.3), update(0.1, 0.3, -0.5, 0.2)
    results, predicted, edge = report.results, stats.norm(0.1, 0.13**0.5), np.log(0.8)
    e, stated, evidence, bf10 = (
        report.estimate(),
        results.outcomes[0].priors[0],
        results.evidence[0],
        predicted.pdf(-0.5),
    )
    bf10 /= stats.norm(0, 0.2).pdf(-0.5)
    assert [stated.median, *stated.central_80, stated.p_benefit] == pytest.approx(
        [*np.exp(prior.ppf([0.5, 0.1, 0.9])), prior.cdf(0)]
    )
    assert [results.classical[0].point, *results.classical[0].interval] == pytest.approx(
        np.exp([-0.5, *(0.2 * Z - 0.5)])
    )
    assert [e.p_important.benefit, e.p_important.harm, e.p_conflict, e.bf10] == pytest.approx(
        [exact.cdf(edge), exact.sf(-edge), 2 * predicted.cdf(-0.5), bf10], rel=0.005
    )
    before, after = prior.cdf(0) / prior.sf(0), exact.cdf(0) / exact.sf(0)
    factors = {
        "benefit_vs_none": bf10 * exact.cdf(0) / prior.cdf(0),
        "harm_vs_none": bf10 * exact.sf(0) / prior.sf(0),
        "benefit_vs_harm": after / before,
        "prior_odds_of_benefit": before,
        "posterior_odds_of_benefit": after,
        "posterior_odds_of_effect": bf10 / 2,
    }
    assert {name: getattr(evidence, name).value for name in factors} == pytest.approx(factors, rel=1e-3)
    good, ratio = evidence.hypotheses[0], exact.cdf(edge) / prior.cdf(edge) / (exact.sf(edge) / prior.sf(edge))
    assert [evidence.p_effect, good.prior, good.vs_rest.value, good.posterior] == pytest.approx(
        [bf10 / (2 + bf10), 0.3, ratio, 3 * ratio / (7 + 3 * ratio)], rel=1e-3
    )
    (conclusion,), (tipping,) = results.conclusions, results.tipping
    assert (conclusion.p_doubtful.p, conclusion.p_hopeful.p) == pytest.approx(
        (exact.cdf(0), update(-0.4, 0.2, -0.5, 0.2).cdf(0)), abs=1e-4
    )
    sd = optimize.brentq(lambda sd: update(0, sd, -0.5, 0.2).cdf(0) - 0.95, 0.01, 5)
    mean = optimize.brentq(lambda mean: update(mean, 0.3, -0.5, 0.2).cdf(0) - 0.95, -5, 5)
    assert [tipping.sd.at, *tipping.central_95, tipping.held_sd, tipping.mean.at] == pytest.approx(
        [sd, *np.exp(sd * Z), 0.3, np.exp(mean)], rel=1e-3
    )


def test_a_ratio_on_its_own_scale_has_the_log_normals_summaries(run):
    keys = 'type = "estimate"\nmeasure = "risk_ratio"\nlog_estimate = -0.5\nse = 0.3\n'
    keys += "priors.p.effect = { mean = 0, sd = 1 }"
    e, log = run(f'{ARMS}{keys}\n[report]\nratios = "natural"').estimate(), update(0, 1, -0.5, 0.3)
    exact = stats.lognorm(log.std(), scale=np.exp(log.mean()))
    assert [
        e.point,
        e.sd,
        e.mode,
        np.diff(exact.cdf(e.interval))[0],
        np.divide(*exact.pdf(e.interval)),
    ] == pytest.approx([exact.mean(), exact.std(), np.exp(log.mean() - log.var()), 0.95, 1], rel=0.005)


def test_the_risk_ratio_model_on_its_other_measures(run):
    """Under flat priors the risks are two beta variables, weighted by the Jacobian of that model's parameters."""
    flat = "priors.p = { effect = { mean = 0, sd = 50 }, intercept = { mean = 0, sd = 50, centered = true } }"
    report = run(binary(f'measure = "risk_ratio"\n{flat}'), two_by_two((45, 100), (25, 90)))
    control, treated = np.meshgrid(*[np.arange(0.001, 1, 0.002)] * 2)
    weights = stats.beta(45, 55).pdf(control) * stats.beta(25, 65).pdf(treated) * (2 - control - treated)
    measures = {"risk_difference": treated - control, "log_odds_ratio": special.logit(treated) - special.logit(control)}
    for measure, values in measures.items():
        e, limits = (
            report.estimate(measure),
            np.quantile(values, [0.025, 0.975], weights=weights, method="inverted_cdf"),
        )
        assert e.mean == pytest.approx(np.average(values, weights=weights), abs=0.04 * e.sd)
        assert e.eti == pytest.approx(limits, abs=0.11 * e.sd)
    classical, se = report.results.classical[1], (1 / 45 - 1 / 100 + 1 / 25 - 1 / 90) ** 0.5
    assert [classical.se, classical.point, *classical.interval] == pytest.approx(
        [se, *(25 / 90 / 0.45 * np.exp([0, *(se * Z)]))], rel=1e-4
    )


def test_the_augmented_estimate_is_printed_with_its_wald_interval(run):
    text = binary("data_augmentation = true\npriors.p.effect = { mean = 0, variance = 0.5 }")
    (e,) = run(text, two_by_two((20, 100), (10, 100))).results.augmented
    assert [e.point, *e.interval] == pytest.approx(np.exp([e.log_estimate, *(e.log_estimate + e.se * Z)]))
    assert 1 / e.cases + 1 / e.cases == pytest.approx(0.5)  # the variance of a log ratio of rare events


def test_each_candidates_probability_effect_and_effective_parameters(run):
    rows, priors = (
        measurements(40),
        "priors.p.effect = { mean = 0, sd = 5 }\npriors.p.covariates = { mean = 0, sd = 1 }",
    )
    (selection,) = run(continuous(f'adjust = ["age"]\ncandidates = "all"\n{KNOWN_SD}{priors}'), rows).results.selections
    evidence = []
    for candidate in selection.candidates:
        x = np.column_stack(
            [np.full(40, 1000), 5 * (rows.arm == "drug"), *(rows[name] for name in candidate.covariates)]
        )
        covariance = x @ x.T + 64 * np.eye(40)
        evidence.append(stats.multivariate_normal(cov=covariance).logpdf(rows.y))
        assert candidate.effects[0].point == pytest.approx(5 * x[:, 1] @ np.linalg.solve(covariance, rows.y), abs=0.01)
        assert candidate.effective_parameters == pytest.approx(np.trace(np.linalg.solve(covariance, x @ x.T)), abs=0.1)
    assert [each.probability for each in selection.candidates] == pytest.approx(special.softmax(evidence), abs=0.005)
    assert selection.inclusion["age"][0] == 0.5


@pytest.mark.usefixtures("no_shift")
def test_imputed_outcomes_add_nothing_to_the_model_that_imputed_them(run):
    """Mixing over imputations gives back the posterior of the complete cases, but for the error of 60 of them."""
    rows = measurements(80).assign(y=lambda d: d.y.mask(d.id % 5 < 2))
    keys = 'missing = { method = "impute", imputations = 60 }\npriors.p.effect = { mean = 0, sd = 5 }\n'
    ours, exact = run(continuous(keys + KNOWN_SD), rows).estimate(), update(0, 5, *difference(rows))
    assert ours.n == 80
    assert ours.mean == pytest.approx(exact.mean(), abs=3 * exact.std() * (0.4 / 60) ** 0.5)
    assert ours.sd == pytest.approx(exact.std(), rel=3 * 0.4 * (0.5 / 60) ** 0.5)


def test_a_diagnostic_test(run):
    keys = 'label = "a scan"\ncondition = "cancer"\nprevalence = 0.02\nsensitivity = 0.8\nspecificity = 0.85'
    (found,) = run(f"{HEAD}[diagnostic_tests.t]\n{keys}").results.diagnostic_tests
    assert [found.values["after_positive"], found.values["after_negative"]] == pytest.approx([16 / 163, 4 / 837])
    assert [found.prior_odds, found.positive_ratio, found.negative_ratio] == pytest.approx([2 / 98, 80 / 15, 20 / 85])
    cells = ("total", "true_positive", "false_negative", "false_positive", "true_negative", "positive")
    assert [found.frequencies[each] for each in cells] == [1000, 16, 4, 147, 833, 163]


def test_the_mean_that_normal_priors_predict(run):
    """The overall mean is the intercept, half the effect, and the error of 60 values."""
    priors = KNOWN_SD.replace("mean = 0, sd = 1000", "mean = 50, sd = 1") + "priors.p.effect = { mean = -4, sd = 2 }"
    (check,), exact = run(continuous(priors), measurements()).results.prior_checks, stats.norm(48, (2 + 64 / 60) ** 0.5)
    assert check.central_80 == pytest.approx(exact.interval(0.8), abs=0.2 * exact.std())  # four errors of 1,000 studies


def test_the_size_the_induced_difference_and_the_departures_of_a_rate(tmp_path):
    rows = pd.DataFrame(
        {"arm": np.repeat(["placebo", "drug"], [100, 125]), "y": [3, 5] * 50 + [2, 4] * 50 + [None] * 25}
    )
    priors = """priors.p = { effect = { mean = 0, sd = 50 }, intercept = { mean = 0, sd = 50 } }
priors.t.effect = { dist = "student_t", df = 5, location = 0, scale = 0.2 }
priors.t.intercept = { mean = 1, sd = 0.001 }"""
    results = written(reporter.appendix, tmp_path, plan('type = "count"\ndistribution = "poisson"', priors), rows)
    implied, ratios = results.implied[1], np.exp(stats.t(5, 0, 0.2).ppf([0.5, 0.025, 0.975]))
    assert implied.effective_size == pytest.approx(6 / 8 / 0.2**2 * 200 * (1 / 400 + 1 / 300), rel=1e-3)
    induced = {each.measure: [each.median, *each.central_95] for each in implied.induced}
    assert induced["rate_ratio"] == pytest.approx(ratios)
    assert induced["rate_difference"] == pytest.approx(np.e * (ratios - 1), abs=0.003)
    (found,), rng = results.departures, np.random.default_rng(0)
    (control, treated), unseen = rng.gamma([400, 300], 1, (400_000, 2)).T, rng.beta(25, 100, 400_000)
    assert (treated * (1 + unseen * (found.shift - 1)) < control).mean() == pytest.approx(0.95, abs=0.005)


def test_another_tools_gap_and_spread(run, tmp_path):
    exact = update(0, 5, *difference(measurements()))
    draws = np.random.default_rng(0).normal(exact.mean() + exact.std() / 2, 1.5 * exact.std(), 40_000)
    np.savetxt(tmp_path / "theirs.csv", draws, header="delta1", comments="")
    keys = 'priors.p.effect = { mean = 0, sd = 5 }\ndraws = [{ tool = "Other", file = "../theirs.csv" }]'
    (found,) = run(continuous(KNOWN_SD + keys), measurements()).results.external
    assert (found.gap, found.spread) == pytest.approx((0.5, 1.5), abs=0.04)


def test_a_boards_estimate_and_guidelines_rest_on_the_outcomes_due_by_each_day(tmp_path):
    """One participant enrolls each day from January 1, and is due ten days later."""
    monitoring = """due = 10\npriors.p.effect = { mean = 0, sd = 5 }\n[monitoring]\nenrolled = "day"\nlooks = [30]
target = { participants = 90, by = 2024-06-29 }
rules.efficacy = { outcome = "y", prior = "p", quantity = "p_benefit", above = 0.99 }
rules.harm = { outcome = "y", prior = "p", quantity = "p_harm", above = 0.9, every_report = true }"""
    rows = measurements().assign(day=pd.date_range("2024-01-01", periods=60), y=lambda d: d.y.mask(d.id.isin([4, 7])))
    written(reporter.dsmb, tmp_path, continuous(KNOWN_SD + monitoring, data='id = "id"'), rows, cutoff="2024-02-20")
    closed = json.loads((tmp_path / "out/2024-02-20/closed/results.json").read_bytes())
    (e,), (look,), (counts,) = closed["estimates"], closed["looks"], closed["monitoring"]["completeness"]
    at_look, now = (update(0, 5, *difference(rows[:due])) for due in (20, 41))
    assert [e["point"], *e["interval"]] == pytest.approx([now.mean(), *now.interval(0.95)], abs=0.005 * now.std())
    read = [{each["rule"]: each["value"] for each in part["readings"]} for part in (look, closed)]
    assert (read[0]["efficacy"], read[1]["harm"]) == pytest.approx((at_look.cdf(0), now.sf(0)), abs=0.0005)
    assert [counts[each] for each in ("recorded", "missing", "pending")] == [[20, 19], [1, 1], [5, 5]]
    assert (look["day"], look["enrolled"], closed["monitoring"]["enrollment"]["planned"]) == ("2024-01-30", 30, 25)


def test_every_operating_characteristic_of_a_small_design_by_enumeration(tmp_path):
    design = """type = "proportion"\ncolumn = "y"\nevent = 1\nbenchmark = 0.3\nbetter = "higher"
success = { probability = 0.9 }\npriors.p.effect = { alpha = 2, beta = 3 }
[data]\nfile = "data.csv"\n[report]\ninterval = "eti"\n[monitoring]\ntarget = { participants = 30 }\nlooks = [12]
rules.futility = { outcome = "y", prior = "p", quantity = "p_benefit", below = 0.8 }
[simulation]\noutcome = "y"\nreplicates = 40000\npower_curves = false\nscenarios.null = { treatment = 0.3 }"""
    (found,) = written(reporter.simulate, tmp_path, SINGLE + design).scenarios
    first, second = np.meshgrid(np.arange(13), np.arange(19))
    chances = stats.binom.pmf(first, 12, 0.3) * stats.binom.pmf(second, 18, 0.3)
    stopped = stats.beta.sf(0.3, 2 + first, 15 - first) < 0.8
    won = stats.beta.sf(0.3, 2 + first + second, 33 - first - second) > 0.9
    events, n = first + second * ~stopped, np.where(stopped, 12, 30)
    lower, median, upper = (stats.beta.ppf(p, 2 + events, 3 + n - events) for p in (0.025, 0.5, 0.975))
    stops = {each.reason: (each.p, each.mcse) for each in found.stops}
    for (mean, error), values in [
        ((found.p_success, found.mcse), won & ~stopped),
        ((found.expected_n, found.expected_n_mcse), n),
        (found.nonbinding, won),
        (found.bias, median - 0.3),
        (found.coverage, (lower < 0.3) & (upper > 0.3)),
        (found.width, upper - lower),
        (stops["futility"], stopped),
        (stops["success"], won & ~stopped),
        (stops["no_success"], ~won & ~stopped),
    ]:
        exact = (chances * values).sum()
        assert error == pytest.approx(np.sqrt((chances * (values - exact) ** 2).sum() / 40_000), rel=0.05)
        assert mean == pytest.approx(exact, abs=4 * error)


@pytest.mark.parametrize(
    ("outcome", "truth", "variance"),
    [
        ('type = "count"\ndistribution = "poisson"', "exposure = 2, dispersion = 0", (1 / 4 + 1 / 3.4) / 150),
        ('type = "count"', "exposure = 2, dispersion = 0.3", (1 / 4 + 1 / 3.4 + 2 * 0.3) / 150),
        ('type = "continuous"\ndistribution = "lognormal"', "sd = 0.6", 2 * 0.6**2 / 150),
    ],
)
def test_the_power_for_a_ratio_of_rates_or_geometric_means(tmp_path, outcome, truth, variance):
    """By the normal approximation, which is good to about 0.01 at this size."""
    design = f"""success = {{ probability = 0.975 }}\npriors.p.effect = {{ mean = 0, sd = 10 }}
[monitoring]\ntarget = {{ participants = 300 }}\n[simulation]\noutcome = "y"\nreplicates = 2000\npower_curves = false
scenarios.hoped = {{ control = 2, effect = 0.85, {truth} }}"""
    (found,) = written(reporter.simulate, tmp_path, plan(outcome, design)).scenarios
    power = stats.norm.cdf(-np.log(0.85) / variance**0.5 - Z[1])
    assert found.p_success == pytest.approx(power, abs=0.01 + 3 * found.mcse)
    assert found.width[0] == pytest.approx(2 * Z[1] * variance**0.5, rel=0.02)
