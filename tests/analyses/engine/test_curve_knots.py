import numpy as np
import pytest
from scipy import stats

from analyses.core.distributions import Normal
from analyses.core.errors import EngineError
from analyses.core.likelihood_curve import LikelihoodCurve
from analyses.engine.curve_knots import initial_knots, knots_to_add


def refined(log_likelihood, prior):
    knots = initial_knots(0.1, 1)
    while (more := knots_to_add(LikelihoodCurve(knots, log_likelihood(knots)), [prior], 1, 0.01)).size:
        knots = np.union1d(knots, more)
    return LikelihoodCurve(knots, log_likelihood(knots))


def test_zero_takes_the_place_of_a_knot_beside_it():
    assert initial_knots(0.1, 1)[5:8] == pytest.approx([-0.8, 0, 1])


def test_a_parabola_needs_no_more_knots():
    assert refined(stats.norm(0.1).logpdf, Normal(0, 5)).knots.tolist() == initial_knots(0.1, 1).tolist()


def test_knots_reach_the_posterior_of_a_distant_prior():
    assert refined(stats.norm.logpdf, Normal(60, 1)).posterior(Normal(60, 1))[0].mean == pytest.approx(30, abs=1e-3)


def test_knots_resolve_a_sharp_peak():
    x, likelihood = np.linspace(-2, 2, 101), stats.t(3, 0.3, 0.2)
    assert refined(likelihood.logpdf, Normal(0, 1))(x) == pytest.approx(likelihood.logpdf(x), abs=0.005)


def test_a_likelihood_that_never_settles_is_refused():
    with pytest.raises(EngineError, match="too irregular"):
        refined(lambda x: np.sin(1e4 * x), Normal(0, 1))
