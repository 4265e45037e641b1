from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special

from analyses.core.distributions import Mixture, Normal
from analyses.engine import metropolis
from analyses.engine.integration import integrate
from analyses.engine.joint import JointPosterior
from tests.analyses.support import table


def exponential(rate):
    def propose(count, rng):
        x = rng.exponential(1 / rate, count)
        return x[:, None], -rate * x

    return propose


@pytest.mark.parametrize("rate", [1, 0.25])
def test_an_exponential_target_has_its_mean_and_its_known_acceptance_rate(rate):
    target = SimpleNamespace(log_density=lambda u: -u[:, 0])
    draws, acceptance = metropolis.sample(target, exponential(rate), 4, 20_000, np.random.default_rng(0))
    assert draws.shape == (4, 20_000, 1)
    assert (draws.mean(), acceptance) == pytest.approx((1, 2 * rate / (1 + rate)), abs=0.015)


@pytest.mark.parametrize("prior", [Normal(0, 2), Mixture((0.7, 0.3), (Normal(-2, 0.2), Normal(0, 2)))])
def test_proposals_have_the_density_that_they_state(prior):
    """Only then is their mean importance weight the marginal likelihood."""
    joint = JointPosterior(table((9, 30), (4, 30)), (prior, Normal(0, 1)), "written")
    guide = integrate(joint, 1, [Normal(0, 1)], absolute=True)
    points, log_density = metropolis.proposer(guide, joint)(20_000, np.random.default_rng(0))
    found = special.logsumexp(joint.log_density(points) - log_density) - np.log(20_000)
    assert found == pytest.approx(guide.curve.posterior(Normal(0, 1))[1], abs=0.01)
