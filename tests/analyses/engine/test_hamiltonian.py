from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special

from analyses.core.design_matrix import Design
from analyses.engine import hamiltonian
from analyses.engine.newton import Ellipsoids
from analyses.models.logistic import Logistic
from tests.analyses.support import fitted


def test_a_skewed_target_has_its_moments_from_a_poor_metric():
    """The logarithm of a gamma variable with shape 3."""
    target = SimpleNamespace(log_density=lambda u: (3 * u - np.exp(u))[:, 0], gradient=lambda u: 3 - np.exp(u))
    start = Ellipsoids(np.zeros((1, 1)), np.full((1, 1, 1), 0.1))
    draws = hamiltonian.sample(target, start, 50, 700, 300, np.random.default_rng(0))[0][:, 300:]
    assert (draws.mean(), draws.var()) == pytest.approx((special.digamma(3), special.zeta(2, 3)), abs=0.02)


def test_the_samplers_agree_with_each_other_on_many_covariates():
    rng = np.random.default_rng(2)
    arm, x = np.arange(200) % 2, rng.normal(size=(200, 15))
    result = fitted(
        Logistic(Design.of(arm, 2, x), (rng.random(200) < special.expit(x[:, 0] - arm)) * 1.0), at="centered"
    )
    draws, acceptance = hamiltonian.sample(result.joint, result.joint.modes, 4, 2000, 450, rng)
    theirs, ours = draws[:, 450:].reshape(-1, 17), result.chains.flat
    assert result.chains.sampler == "metropolis"
    assert acceptance > 0.7
    assert theirs.mean(axis=0) / ours.std(axis=0) == pytest.approx(ours.mean(axis=0) / ours.std(axis=0), abs=0.07)
    assert theirs.std(axis=0) == pytest.approx(ours.std(axis=0), rel=0.05)
