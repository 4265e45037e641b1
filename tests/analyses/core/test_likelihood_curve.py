import numpy as np
import pytest
from scipy import stats

from analyses.core.distributions import Normal
from analyses.core.likelihood_curve import LikelihoodCurve, average_curves
from tests.analyses.support import fitted, table

CURVE = LikelihoodCurve(knots := np.linspace(-5, 7, 25), stats.norm(1, 0.5).logpdf(knots))


def test_a_normal_likelihood_and_prior_give_the_conjugate_posterior():
    posterior, log_evidence = CURVE.posterior(Normal(0, 1))
    assert (posterior.mean, posterior.sd) == pytest.approx((0.8, 0.2**0.5), abs=1e-4)
    assert log_evidence == pytest.approx(stats.norm(0, 1.25**0.5).logpdf(1), abs=1e-5)


def test_a_range_has_its_share_of_the_evidence():
    share = np.exp(CURVE.posterior(Normal(0, 1), upper=0)[1] - CURVE.posterior(Normal(0, 1))[1])
    assert share == pytest.approx(stats.norm(0.8, 0.2**0.5).cdf(0), rel=1e-4)


def test_beyond_its_knots_it_is_level_and_does_not_cover_a_prior():
    assert CURVE.at(50) == pytest.approx(stats.norm(1, 0.5).logpdf(7))
    assert CURVE.covers(Normal(0, 1))
    assert not CURVE.covers(Normal(9, 0.1))


def test_likelihoods_are_averaged_before_their_logarithm():
    x, other = np.array([-0.5, 1, 2]), LikelihoodCurve.of(stats.norm(0, 1).logpdf, knots)
    mixed = average_curves([CURVE, other], np.array([0.3, 0.7]))
    assert np.exp(mixed(x)) == pytest.approx(0.3 * stats.norm(1, 0.5).pdf(x) + 0.7 * stats.norm.pdf(x), rel=1e-4)


def test_conflict_is_boxs_probability_for_a_normal_likelihood():
    effect = fitted(table((3000, 10_000), (2900, 10_000)), effect=Normal(-0.3, 0.1)).effects[1]
    estimate, se = np.log(2900 / 7100 * 7000 / 3000), np.sqrt(1 / 3000 + 1 / 7000 + 1 / 2900 + 1 / 7100)
    assert effect.curve.conflict(effect.prior) == pytest.approx(
        2 * stats.norm.sf(abs(estimate + 0.3) / np.hypot(se, 0.1)), rel=0.02
    )
