import numpy as np
import pytest
from scipy import special, stats

from analyses.core.distributions import Mixture, Normal
from analyses.core.errors import EngineError
from analyses.engine.importance import REPLICATES
from analyses.engine.integration import integrate, next_count, summarize_replicates
from analyses.engine.joint import JointPosterior
from tests.analyses.support import table


@pytest.mark.parametrize("prior", [Normal(0, 2), Mixture((0.7, 0.3), (Normal(-2, 0.2), Normal(0, 2)))])
def test_the_curve_has_the_height_of_the_integral_over_the_intercept(prior):
    joint = JointPosterior(table((9, 30), (4, 30)), (prior, Normal(0, 1)), "written")
    curve = integrate(joint, 1, [Normal(0, 1)], absolute=True).curve
    effects, a = np.array([-2, -1, 0, 0.5]), np.linspace(-8, 8, 1601)[:, None]
    terms = 9 * a - 30 * np.logaddexp(0, a) + 4 * (a + effects) - 30 * np.logaddexp(0, a + effects)
    assert curve(effects) == pytest.approx(special.logsumexp(terms + prior.logpdf(a), axis=0, b=0.01), abs=0.005)


def test_replicates_that_differ_in_height_alone_matter_only_to_an_absolute_curve():
    knots, offsets = np.linspace(-8, 8, 17), np.linspace(-0.1, 0.1, REPLICATES)
    replicates = offsets - knots[:, None] ** 2 / 2
    assert summarize_replicates(knots, replicates, [Normal(0, 1)], False)[2] == pytest.approx(0, abs=1e-9)
    accuracy = summarize_replicates(knots, replicates, [Normal(0, 1)], True)[1]
    assert accuracy.bayes_factor == pytest.approx(stats.sem(offsets))


@pytest.mark.parametrize(
    ("count", "excess", "expected"), [(64, 0.25, 0), (64, 0.4, 128), (64, 50, 512), (1024, 0.4, 0), (4096, 1, 0)]
)
def test_the_margin_narrows_as_the_work_grows(count, excess, expected):
    assert next_count(count, 4096, excess) == expected


@pytest.mark.parametrize(("excess", "reason"), [(1.5, "1.5 times less accurate"), (np.nan, "too irregular")])
def test_an_integral_that_stays_inaccurate_is_refused(excess, reason):
    with pytest.raises(EngineError, match=reason):
        next_count(4096, 4096, excess)
