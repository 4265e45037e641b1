import numpy as np
import pytest

from analyses.core.design_matrix import Design
from analyses.engine.funnel import Funnel
from analyses.engine.joint import JointPosterior
from analyses.models.linear import Linear
from tests.analyses.support import slopes


def test_the_jacobian_is_the_slope_of_the_stretched_intercept():
    rng, site = np.random.default_rng(0), np.arange(40) // 10
    joint = JointPosterior.with_defaults(
        Linear(Design.of(np.arange(40) % 2, 2, cluster=site), site + rng.normal(size=40))
    )
    peak = joint.modes[[0]]
    funnel = Funnel(joint, 1, peak.conditional(1, np.array([[-2.0, 2]])), 0)
    point = peak.center + np.array([0.3, 0.1, 0, 0.4])
    u, log_jacobian = funnel.to_joint(point)
    derivatives = slopes(lambda v: funnel.to_joint(v)[0], point)
    assert np.exp(log_jacobian[0]) == pytest.approx(np.linalg.det(derivatives), rel=1e-6)
    assert log_jacobian[0] > 0  # a larger SD between clusters widens the intercept
    assert funnel.log_density(point) == pytest.approx(joint.log_density(u) + log_jacobian)
