import numpy as np
import pytest
from scipy import stats

from analyses.core.distributions import Beta, Gamma, Half, InverseGammaVariance, Normal, StudentT

PAIRS = [
    (Normal(1, 2), stats.norm(1, 2)),
    (StudentT(3, -1, 2), stats.t(3, -1, 2)),
    (StudentT(1, 0, 2.5), stats.cauchy(0, 2.5)),
    (Half(Normal(0, 2)), stats.halfnorm(scale=2)),
    (Half(StudentT(1, 0, 2)), stats.halfcauchy(scale=2)),
    (Gamma(1, 3), stats.expon(scale=3)),
    (Gamma(2, 10), stats.gamma(2, scale=10)),
    (Beta(1, 1, 0.5, 4), stats.uniform(0.5, 3.5)),
    (Beta(2, 4), stats.beta(2, 4)),
]
P = np.array([0.01, 0.2, 0.5, 0.9])


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_agrees_with_scipy(ours, theirs):
    x = theirs.ppf(P)
    assert ours.quantile(P) == pytest.approx(x, abs=1e-9)
    assert ours.cdf(x) == pytest.approx(P)
    assert ours.logpdf(x) == pytest.approx(theirs.logpdf(x))
    assert ours.score(x) == pytest.approx((theirs.logpdf(x + 1e-7) - theirs.logpdf(x - 1e-7)) / 2e-7, abs=1e-4)


def test_an_inverse_gamma_variance_is_a_prior_on_the_sd():
    ours, variance = InverseGammaVariance(3, 2), stats.invgamma(3, scale=2)
    sd = ours.quantile(P)
    assert sd**2 == pytest.approx(variance.ppf(P))
    assert ours.cdf(sd) == pytest.approx(P)
    assert np.exp(ours.logpdf(sd)) == pytest.approx(variance.pdf(sd**2) * 2 * sd)


def test_the_guides_misprinted_prior_probabilities():
    assert Normal(0, 2**0.5).below(0) == 0.5
    assert round(Normal(-30, 10).below(0), 3) == 0.999
