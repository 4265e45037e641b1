import numpy as np
import pytest
from scipy import optimize, stats

from analyses.core.density import Density
from analyses.core.distributions import Beta, Normal, StudentT


def shortest(distribution, level):
    def width(tail):
        return distribution.ppf(tail + level) - distribution.ppf(tail)

    tail = optimize.minimize_scalar(width, bounds=(0, 1 - level), options={"xatol": 1e-10}).x
    return distribution.ppf([tail, tail + level])


@pytest.mark.parametrize("level", [0.5, 0.9, 0.95, 0.99])
def test_summaries_of_a_skewed_density(level):
    gamma = stats.gamma(3)
    density, log_integral = Density.from_log(lambda x: gamma.logpdf(x) + 7, np.linspace(1e-9, 45, 300))
    assert log_integral == pytest.approx(7, abs=1e-5)
    assert (density.mean, density.median, density.sd) == pytest.approx((3, gamma.median(), 3**0.5), abs=1e-4)
    assert density.mode == pytest.approx(2, abs=0.003)
    assert density.hpd(level) == pytest.approx(shortest(gamma, level), abs=1e-3)
    assert density.eti(level) == pytest.approx(gamma.interval(level), abs=1e-3)


def test_a_ratio_on_its_own_scale():
    ratio, lognormal = Density.of(Normal(-0.5, 0.6)).exp(), stats.lognorm(0.6, scale=np.exp(-0.5))
    assert (ratio.mean, ratio.sd) == pytest.approx((lognormal.mean(), lognormal.std()), rel=1e-4)
    assert ratio.hpd(0.95) == pytest.approx(shortest(lognormal, 0.95), abs=5e-4)


def test_the_interval_starts_at_a_bound_where_the_density_is_highest():
    assert Density.of(Beta(1, 201)).hpd(0.95) == pytest.approx((0, 1 - 0.05 ** (1 / 201)), abs=1e-6)


def test_moments_that_do_not_exist_are_not_given():
    cauchy, t2 = Density.of(StudentT(1, 0, 1)), Density.of(StudentT(2, 0, 1))
    assert (cauchy.mean, cauchy.sd, t2.sd) == (None, None, None)
    assert cauchy.eti(0.5) == pytest.approx((-1, 1), abs=1e-4)


def test_smoothed_draws_keep_their_skew():
    gamma = stats.gamma(3)
    density = Density.from_draws(gamma.rvs(400_000, random_state=1))
    assert density.hpd(0.95) == pytest.approx(shortest(gamma, 0.95), abs=0.04)
    assert (density.mean, density.sd) == pytest.approx((3, 3**0.5), abs=0.02)


def test_two_peaks_are_noticed():
    two, _ = Density.from_log(lambda x: np.logaddexp(-((x - 4) ** 2), -(x**2)), np.linspace(-6, 10, 200))
    assert two.has_trough(0.95)
    assert not Density.of(Normal(0, 1)).has_trough(0.95)


def test_a_repeated_extreme_draw_is_not_the_mode():
    draws = np.r_[np.random.default_rng(0).normal(size=4000), [4.5] * 8]
    assert abs(Density.from_draws(draws).mode) < 0.5
