import pytest
from scipy import stats

from analyses.core.distributions import Normal, StudentT
from analyses.core.elicitation import beta_through, beta_with_mode, beta_with_size, location_and_scale

TRUTH = stats.beta(3, 7)
LOW, HIGH = (0.1, TRUTH.ppf(0.1)), (0.8, TRUTH.ppf(0.8))


def test_a_t_is_recovered_from_two_quantiles():
    beliefs = [(p, stats.t(3, 2, 0.7).ppf(p)) for p in (0.2, 0.95)]
    assert location_and_scale(StudentT(3, 0, 1), *beliefs) == pytest.approx((2, 0.7))


def test_a_beta_is_recovered_from_each_kind_of_belief():
    for found in (beta_with_size(10, HIGH), beta_with_mode(0.25, LOW), beta_through(LOW, HIGH)):
        assert (found.alpha, found.beta) == pytest.approx((3, 7))


def test_beliefs_that_contradict_each_other_give_none():
    assert location_and_scale(Normal(0, 1), (0.1, 2), (0.9, 1)) is None
    assert beta_through((0.1, 0.6), (0.9, 0.4)) is None
    assert beta_with_mode(0.2, (0.05, 0.5)) is None
