"""How many digits an estimate gets."""

from reporter.base import precision
from reporter.base.measures import MEASURES


def test_a_limit_near_the_null_gains_a_digit():
    assert precision.for_estimate(MEASURES["mean_difference"], 4, (0.6, 7.4), spread=1.7, error=0.002) == 1
    assert precision.for_estimate(MEASURES["mean_difference"], 4, (0.03, 7.9), spread=2, error=0.002) == 2
    assert precision.for_estimate(MEASURES["odds_ratio"], 0.7, (0.5, 0.997), spread=0.2, error=0.0002) == 3


def test_draws_give_no_more_digits_than_their_error_supports():
    assert precision.for_estimate(MEASURES["risk_difference"], -0.12, (-0.32, 0.08), spread=0.09, error=0.0024) == 0
    assert precision.for_estimate(MEASURES["risk_difference"], -0.08, (-0.13, -0.02), spread=0.027, error=0.0006) == 1
