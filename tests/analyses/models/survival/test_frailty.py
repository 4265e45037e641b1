import numpy as np
import pytest
from scipy import special, stats

from analyses.models.survival.frailty import Frailty, InterceptPosteriors
from analyses.models.survival.risk_sets import RiskSets
from tests.analyses.support import slopes

RNG = np.random.default_rng(0)
SETS = RiskSets(np.column_stack([np.arange(30.0), RNG.random(30) < 0.8]), np.ones(30))
FRAILTY, LOG_RISKS = Frailty(SETS, np.arange(30) % 3), RNG.normal(size=(1, 30))


@pytest.mark.parametrize(("events", "expected"), [(0, 2), (3, 1), (40, 55)])
def test_an_intercepts_posterior_agrees_with_brute_force(events, expected):
    b = np.linspace(-8, 8, 3201)
    heights = events * b - expected * np.exp(b) + stats.norm(0, 0.8).logpdf(b)
    found = InterceptPosteriors.given(np.array([[events]]), np.array([[expected]]), np.array([[0.8]]))
    assert found.log_integrals[0] == pytest.approx(special.logsumexp(heights, b=0.005), abs=1e-4)
    assert found.mean(found.nodes)[0] == pytest.approx(special.softmax(heights) @ b, abs=1e-3)


def test_clusters_that_do_not_differ_leave_the_partial_likelihood():
    assert FRAILTY.log_likelihood(LOG_RISKS, np.array([[1e-5]])) == pytest.approx(SETS.log_likelihood(LOG_RISKS))


def test_the_scores_are_the_slopes():
    point = np.column_stack([LOG_RISKS, [0.5]])
    numerical = slopes(lambda x: FRAILTY.log_likelihood(x[:, :-1], x[:, -1:]), point)
    assert np.column_stack(FRAILTY.scores(np.exp(LOG_RISKS), point[:, -1:]))[0] == pytest.approx(numerical, abs=0.01)
