"""Every result of a simulated trial of three arms, against R and JAGS. `answers.R` is the recipe."""

import json
import math
import tomllib
from pathlib import Path

import numpy as np
import pytest

import reporter
from reporter.results.flat import flatten
from tests.studies.trials import toml

HERE = Path(__file__).parent
R = json.loads((HERE / "answers.json").read_bytes())
ARMS = ["low", "high"]
ERRORS = 4  # the distance allowed from JAGS, in Monte Carlo errors
# The Monte Carlo error of each summary and 90% limit, in standard errors of the mean
ERROR = {"mean": 1, "median": 1.3, "sd": 1, "eti": 2.5, "hpd": 5}


@pytest.fixture
def analyze(tmp_path):
    """The results of one outcome of the plan."""

    def analyze(name):
        plan = tomllib.loads((HERE / "plan.toml").read_text("utf-8"))
        plan["outcomes"] = {name: plan["outcomes"][name]}
        for part in (plan["data"], plan["adverse_events"], plan["outcomes"][name]):
            part |= {"file": str(HERE / part["file"])} if "file" in part else {}
        (tmp_path / "plan.toml").write_text("".join(f"{key} = {toml(each)}\n" for key, each in plan.items()))
        return reporter.analyze(tmp_path / "plan.toml", out=tmp_path)

    return analyze


def one(records, **fields):
    (record,) = (each for each in records if all(getattr(each, key) == value for key, value in fields.items()))
    return record


def assert_holds(ours, theirs):
    """Each of R's values stands at the same place in ours, to R's seven digits."""
    found, expected = ({each.path: each.value for each in flatten(record)} for record in (ours, theirs))
    for path, value in expected.items():
        assert found[path] == (value if isinstance(value, str) else pytest.approx(value, rel=1e-6)), path


def assert_summaries(ours, theirs, ess):
    """`ours` are some of the summaries in `ERROR`, from draws with this effective size."""
    error = ERRORS * theirs["sd"] * math.sqrt(1 / theirs["ess"] + 1 / ess)
    for name, value in ours.items():
        assert value == pytest.approx(theirs[name], abs=ERROR[name] * error), name


def assert_probability(ours, theirs, ess):
    assert ours == pytest.approx(theirs, abs=ERRORS * math.sqrt(theirs * (1 - theirs) / ess) + 0.0005)


def assert_observed(results):
    (outcome,) = results.outcomes
    assert_holds([arm.values for arm in outcome.sets[0].observed], R["observed"][outcome.key])


def assert_classical(results):
    (outcome,) = results.outcomes
    for model, by_outcome in R["classical"].items():
        ours = [each for each in results.classical if each.model == model]
        ours = [each for each in ours if (outcome.type, each.parameter.role) != ("ordinal", "intercept")]
        for own, theirs in zip(ours, by_outcome[outcome.key], strict=True):
            scale = np.log if own.measure.endswith("ratio") else np.array
            assert [*scale([own.point, *own.interval]), own.se] == pytest.approx(
                [theirs["estimate"], *theirs["interval"], theirs["se"]], abs=0.002 * theirs["se"]
            )


def assert_estimates(results, ess):
    """On every measure, with each ratio beside its logarithm."""
    (outcome,), checked = results.outcomes, set()
    adjusted = [each for each in results.estimates if each.model == "adjusted"]
    for measure, by_arm in R["posteriors"][outcome.key].items():
        for arm, theirs in by_arm.items():
            own = printed = one(adjusted, measure=measure, arm=arm)
            assert_summaries(own.model_dump(include=set(ERROR)), theirs, ess if own.method == "mcmc" else math.inf)
            lower, higher = (own.p_benefit, own.p_harm)[:: 1 if outcome.better == "lower" else -1]
            assert_probability(lower, theirs["below_0"], theirs["ess"])
            assert lower + higher == pytest.approx(1)
            if measure.startswith("log_"):
                printed = one(adjusted, measure=measure.removeprefix("log_"), arm=arm)
                assert [printed.median, *printed.hpd, *printed.eti] == pytest.approx(
                    np.exp([own.median, *own.hpd, *own.eti])
                )
            assert (printed.point, printed.interval) == (getattr(printed, outcome.summary), printed.hpd)
            checked |= {own.measure, printed.measure}
    assert checked == {each.measure for each in adjusted}


def assert_bayes_factors(results):
    (outcome,) = results.outcomes
    for arm, theirs in R["bayes_factors"][outcome.key].items():
        own = one(results.estimates, model="adjusted", arm=arm, measure=outcome.measure)
        draws_at_zero = theirs["near"] * R["parameters"][outcome.key][arm]["ess"]
        assert own.bf10 == pytest.approx(theirs["bf10"], rel=ERRORS / math.sqrt(draws_at_zero))
        assert own.log10_bf10 == pytest.approx(math.log10(own.bf10))


def assert_parameters(results):
    theirs, ours = R["parameters"][results.outcomes[0].key], one(results.fits, model="adjusted").parameters
    assert [each.parameter.arm or each.parameter.role for each in ours] == list(theirs)
    for own, expected in zip(ours, theirs.values(), strict=True):
        assert_summaries({"median": own.point, "hpd": own.interval, "sd": own.sd}, expected, own.ess)


def assert_margins(results, ess):
    (outcome,) = results.outcomes
    for arm, tails in R["tails"][outcome.key].items():
        benefit, harm = (tails["below"], tails["above"])[:: 1 if outcome.better == "lower" else -1]
        neither, both = 1 - benefit - harm, 1 / (1 / ess + 1 / R["parameters"][outcome.key][arm]["ess"])
        success = {"superiority": benefit, "non_inferiority": 1 - harm, "equivalence": neither}[outcome.success.aim]
        own = one(results.estimates, model="adjusted", arm=arm, measure=outcome.measure).p_important
        conclusion = one(results.conclusions, arm=arm)
        for pair in ((own.benefit, benefit), (own.harm, harm), (own.neither, neither)):
            assert_probability(*pair, both)
        assert_probability(conclusion.p_success.p, success, both)
        assert conclusion.success == (success > outcome.success.probability)


def assert_rates(results, ess):
    for arm, theirs in R["rates"][results.outcomes[0].key].items():
        own = one(results.by_arm, arm=arm, measure="rate")
        assert_summaries({"median": own.point, "hpd": own.interval}, theirs, ess)


def assert_predictive_checks(results):
    theirs, ours = R["checks"][results.outcomes[0].key], one(results.checks, model="adjusted")
    assert list(ours.p_values) == list(theirs)
    for feature, p in theirs.items():
        sides = 2 if feature == "skewness" else 1
        both = 1 / (1 / ours.replicates + 1 / 10_000)
        assert_probability(ours.p_values[feature] / sides, min(p, 1 - p) if sides == 2 else p, both)


@pytest.mark.parametrize("name", [pytest.param(n, marks=[pytest.mark.slow] * ("site" in n)) for n in R["posteriors"]])
def test_a_regression(analyze, name):
    """One test for each, so that all of its assertions share a fit."""
    results = analyze(name)
    ess = one(results.fits, model="adjusted").least_ess
    assert_classical(results)
    assert_estimates(results, ess)
    assert_bayes_factors(results)
    assert_parameters(results)
    assert_predictive_checks(results)
    if name in R["observed"]:
        assert_observed(results)
    if name in R["tails"]:
        assert_margins(results, ess)
    if name in R["rates"]:
        assert_rates(results, ess)


def assert_near_classical(own, theirs):
    """Under a weak prior, the posterior is about the classical estimate's normal distribution."""
    assert own.median == pytest.approx(theirs["estimate"], abs=0.1 * theirs["se"])
    assert own.sd == pytest.approx(theirs["se"], rel=0.05)
    assert own.eti == pytest.approx(theirs["interval"], abs=0.15 * theirs["se"])


def test_proportional_odds_against_polr(analyze):
    results = analyze("ordinal")
    assert_observed(results)
    assert_classical(results)
    assert_predictive_checks(results)
    for model, by_outcome in R["classical"].items():
        for arm, theirs in zip(ARMS, by_outcome["ordinal"], strict=False):
            assert_near_classical(one(results.estimates, model=model, arm=arm, measure="log_odds_ratio"), theirs)


def test_the_posterior_at_each_visit_against_gls(analyze):
    results = analyze("repeated")
    assert_observed(results)
    assert_predictive_checks(results)
    for arm, by_visit in R["repeated"].items():
        for visit, theirs in zip("123", by_visit, strict=True):
            assert_near_classical(one(results.estimates, model="adjusted", arm=arm, visit=visit), theirs)


def test_the_baseline_table_and_the_harms(analyze):
    results = analyze("normal")
    harms = results.harms
    assert_holds({each.label: each.model_dump(mode="json") for each in results.baseline}, R["baseline"])
    counted = {each.label: each for each in (*harms.severities, *harms.systems, *harms.terms)}
    counted |= {"any": harms.any, "serious": harms.serious}
    assert_holds({label: each.model_dump() for label, each in counted.items()}, R["harms"])
    for term in harms.terms:
        for arm, own in zip(ARMS, term.excess, strict=True):
            theirs = R["excess"][arm][term.label]
            assert_summaries({"median": np.log(own.point), "hpd": np.log(own.interval)}, theirs, math.inf)
            assert_probability(1 - own.p, theirs["below_0"], theirs["ess"])
