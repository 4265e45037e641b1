import math

import pytest

import reporter
from tests.support import binary, continuous, measurements, read_page, text_of, two_by_two

ROWS = measurements()


def terms(prior):
    return {term.parameter.covariate or term.parameter.role: term.values for term in prior.terms}


def test_defaults_follow_the_outcomes_scale(read):
    weak, skeptical = read(continuous('adjust = ["age"]'), ROWS).results.outcomes[0].priors
    s = ROWS.y.std()
    assert (weak.key, skeptical.key) == ("weak", "skeptical")
    assert terms(weak) == {
        "intercept": pytest.approx({"mean": ROWS.y.mean(), "sd": 2.5 * s}),
        "effect": pytest.approx({"mean": 0, "sd": 5 * s}),
        "age": pytest.approx({"mean": 0, "sd": 2.5 * s / ROWS.age.std()}),
        "residual_sd": pytest.approx({"mean": s}),
    }
    assert terms(skeptical) == terms(weak) | {"effect": pytest.approx({"mean": 0, "sd": 0.2 * s})}
    assert [term.centered for term in weak.terms if term.parameter.role == "intercept"] == [True]


def test_the_default_skeptical_prior(read):
    difference = read(continuous("important = 4"), ROWS).results.outcomes[0].priors[1]
    ratio = read(binary(""), two_by_two((5, 20), (3, 20))).results.outcomes[0].priors[1]
    assert (terms(difference)["effect"]["sd"], terms(ratio)["effect"]["sd"]) == pytest.approx((4 / 1.645, 0.355))


def test_a_later_prior_takes_what_it_leaves_out_from_the_first(word):
    priors = """adjust = ["age", "sex"]
    [outcomes.y.priors.first]
    effect = { dist = "student_t", df = 3, location = 0, scale = 5 }
    covariates = { mean = 0, sd = 50 }
    residual_sd = { dist = "half_cauchy", scale = 10 }
    [outcomes.y.priors.second]
    effect = { dist = "cauchy", location = 0, scale = 2 }
    coefficients.age = { mean = 0, variance = 4 }
    """
    report = word(continuous(priors), ROWS)
    first, second = map(terms, report.results.outcomes[0].priors)
    assert second == first | {"effect": {"location": 0, "scale": 2}, "age": {"mean": 0, "variance": 4}}
    for symbol in ("Student t(df 3, location 0, scale 5)", "half-Cauchy(scale 10)", "Age, N(0, variance 4)"):
        assert symbol in report.text


def test_the_expected_value_of_a_log_normal_outcome_is_not_its_logarithm(tmp_path):
    (tmp_path / "plan.toml").write_text(continuous('distribution = "lognormal"\nexpected = { mean = 50, sd = 10 }'))
    weak, _ = reporter.priors(tmp_path / "plan.toml", out=tmp_path, formats=()).outcomes[0].priors
    assert terms(weak)["intercept"]["mean"] == pytest.approx(math.log(50))


def test_the_planned_hypotheses_are_stated(tmp_path):
    (tmp_path / "plan.toml").write_text(binary("hypotheses = { helps = { below = 0.8 }, fails = { above = 0.8 } }"))
    reporter.priors(tmp_path / "plan.toml", out=tmp_path, formats="html")
    assert "helps (below 0.8) and fails (above 0.8)" in text_of(read_page(tmp_path / "priors.html"))
