import numpy as np
import pytest
from scipy import special, stats

from analyses.core.distributions import Beta, Normal
from analyses.models.one_parameter import Binomial, Location


def test_a_normal_estimate_has_the_conjugate_posterior():
    posterior, log_evidence = Location(1, 0.5, Normal(0, 5), 1).conjugate(Normal(-1, 1))
    assert (posterior.mean, posterior.sd) == pytest.approx((0.6, 0.2**0.5))
    assert log_evidence == pytest.approx(stats.norm(-1, 1.25**0.5).logpdf(1))


def test_an_estimated_sd_gives_the_t_interval_and_no_formula():
    y = np.array([3, 1, 4, 1, 5, 9.0])
    model = Location(y.mean(), stats.sem(y), Normal(0, 5), 1, df=5)
    assert model.classical(0.9)[0].interval == pytest.approx(stats.ttest_1samp(y, 0).confidence_interval(0.9))
    assert model.conjugate(Normal(0, 1)) is None


def test_a_proportion_has_the_beta_binomial_evidence():
    posterior, log_evidence = Binomial(3, 20).conjugate(Beta(2, 5))
    assert posterior == Beta(5, 22)
    assert np.exp(log_evidence) * special.comb(20, 3) == pytest.approx(stats.betabinom.pmf(3, 20, 2, 5))


@pytest.mark.parametrize("events", [0, 3, 20])
def test_the_interval_is_clopper_and_pearsons(events):
    assert Binomial(events, 20).classical(0.95)[0].interval == pytest.approx(
        stats.binomtest(events, 20).proportion_ci()
    )
