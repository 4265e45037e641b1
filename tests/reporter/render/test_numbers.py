import math

import pytest

from reporter.render import numbers


@pytest.mark.parametrize(
    ("value", "decimals", "text"),
    [
        (-1.25, 1, "−1.3"),
        (2.675, 2, "2.68"),
        (-0.0004, 2, "0.00"),
        (0.5, 0, "1"),
        (12345.6, 0, "12,346"),
        (10134, -1, "10,130"),
    ],
)
def test_halves_round_away_from_zero(value, decimals, text):
    assert numbers.fixed(value, decimals) == text


def test_observed_shares():
    assert [numbers.share(p) for p in (1 / 16, 483 / 484, 0, 1, 1e-5)] == ["6.3%", "99.8%", "0%", "100%", "<0.1%"]


def test_a_probability_is_never_certain():
    assert [numbers.percent(p) for p in (1, 0.99996, 0.9994, 0.0004, 0)] == [
        ">99.9%",
        ">99.9%",
        "99.9%",
        "<0.1%",
        "<0.1%",
    ]


@pytest.mark.parametrize(
    ("p", "rule", "text"),
    [
        (0.9749, 0.975, "97.49%"),
        (0.97503, 0.975, "97.503%"),
        (0.97, 0.975, "97.0%"),
        (0.99212, 0.9921, "99.212%"),
        (0.9992, 0.999, "99.92%"),
    ],
)
def test_a_probability_shows_its_side_of_a_rule(p, rule, text):
    assert numbers.percent(p, [rule]) == text


def test_bayes_factors():
    printed = [numbers.bayes_factor(math.log10(x), [3]) for x in (1.2657, 125.99, 2.9996, 8.3478e11, 9.999e-7)]
    assert printed == ["1.27", "126", "2.9996", "8.35\u00a0×\u00a010<sup>11</sup>", "1.00\u00a0×\u00a010<sup>−6</sup>"]


@pytest.mark.parametrize(("ratio", "printed"), [(1.125, "1.125"), (1 / 0.8, "1.25"), (1 / 1.3, "0.769")])
def test_a_stated_threshold_is_printed_in_full(ratio, printed):
    assert numbers.threshold(math.exp(math.log(ratio)), "odds_ratio") == printed
