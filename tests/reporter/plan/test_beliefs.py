"""Priors from beliefs, from autoscaling and from the standard family."""

import math

import pytest
from scipy import stats

from tests.summaries import COUNTS, PROPORTION
from tests.support import (
    continuous,
    measurements,
)


def effect_prior(report, place=0):
    return next(
        term.values for term in report.results.outcomes[0].priors[place].terms if term.parameter.role == "effect"
    )


@pytest.mark.parametrize(
    ("belief", "holds"),
    [
        ("below = 0.5, probability = 0.8125, sample_size = 6", lambda a, b: (a, b) == pytest.approx((2, 4))),
        ("above = 0.5, probability = 0.1875, mode = 0.25", lambda a, b: (a, b) == pytest.approx((2, 4))),
        (
            "between = [0.02, 0.3], probability = 0.9",
            lambda a, b: stats.beta(a, b).interval(0.9) == pytest.approx((0.02, 0.3)),
        ),
        (
            'quantiles = { "50%" = 0.1, "97.5%" = 0.2 }',
            lambda a, b: stats.beta(a, b).ppf([0.5, 0.975]) == pytest.approx([0.1, 0.2]),
        ),
    ],
)
def test_a_belief_about_a_proportion(word, belief, holds):
    assert holds(*effect_prior(word(PROPORTION + f"events = 4\ntotal = 50\npriors.p.effect = {{ {belief} }}")).values())


def test_a_belief_names_its_measure(word):
    belief = "priors.p.effect = { between = [0.85, 1.0], probability = 0.9545 }"
    for measure in ("odds_ratio", "risk_ratio"):
        report = word(COUNTS + f'measure = "{measure}"\n{belief}')
        assert f"belief that the {measure.replace('_', ' ')} lies between 0.85 and 1 with" in report.text
        assert effect_prior(report) == pytest.approx({"mean": math.log(0.85) / 2, "sd": -math.log(0.85) / 4}, rel=1e-4)


def test_autoscaling_to_the_defaults(run):
    roles = "".join(
        f"priors.p.{role} = {{ mean = 0, sd = 2.5, autoscale = true }}\n" for role in ("effect", "covariates")
    )
    roles += 'priors.p.residual_sd = { dist = "exponential", rate = 1, autoscale = true }'
    scaled, default = (
        run(continuous(f'adjust = ["age"]\n{more}'), measurements()).estimate(model="adjusted") for more in (roles, "")
    )
    assert (*scaled.hpd, scaled.bf10) == pytest.approx((*default.hpd, default.bf10))


def test_the_standard_family(read):
    report = read(COUNTS + "family = { powered_for = 0.66 }")
    priors = report.results.outcomes[0].priors
    assert [prior.p_benefit for prior in priors] == pytest.approx([0.5] * 3 + [0.7, 0.85, 0.95, 0.3, 0.15, 0.05])
    assert [prior.median for prior in priors] == pytest.approx([1] * 3 + [0.66] * 3 + [1 / 0.66] * 3)
    assert [effect_prior(report, place)["sd"] for place in range(3)] == [5, 0.355, 0.205]
