from dataclasses import replace

import numpy as np
import pytest

from analyses.checks.prior_influence import influences, shift_from_other_priors
from analyses.core.design_matrix import Design
from analyses.core.distributions import Gamma, Normal
from analyses.engine.joint import JointPosterior
from analyses.models.linear import Linear
from analyses.models.one_parameter import Location


@pytest.mark.parametrize(("sd", "informative"), [(0.5, True), (10, False)])
def test_a_normal_prior_has_its_conjugate_pull_and_share(sd, informative):
    (found,) = influences(JointPosterior(Location(2, 1, Normal(0, 5), 1), (Normal(0, sd),)))
    share = 1 / (1 + sd**2)
    mean, posterior_sd = 2 * (1 - share), (1 - share) ** 0.5
    assert (found.share, found.pull) == pytest.approx((share, mean / sd**2 * posterior_sd), rel=1e-4)
    assert found.informative == informative


@pytest.mark.parametrize(("prior", "informative"), [(Gamma(1, 5), False), (Gamma(100, 0.03), True)])
def test_a_prior_on_an_sd_is_informative_only_if_it_is_steep(prior, informative):
    model = Linear(Design.of(np.arange(40) % 2, 2), np.random.default_rng(0).normal(size=40))
    assert influences(JointPosterior(model, (Normal(0, 9), Normal(0, 9), prior)))[2].informative == informative


def test_holding_one_arm_at_no_effect_drags_the_other_through_their_shared_control():
    """The control's mean moves half way to the held arm's, and then rests on twice as many participants."""
    arm = np.arange(3000) % 3
    y = 0.1 * (arm == 2) + np.where(np.arange(3000) // 3 % 2, 1.0, -1)
    default = JointPosterior.with_defaults(Linear(Design.of(arm, 3), y))
    held = replace(default, priors=(*default.priors[:2], Normal(0, 1e-4), default.priors[3]))
    assert shift_from_other_priors(held, 1) == pytest.approx(-0.05 / np.sqrt(1 / 1000 + 1 / 2000), rel=0.005)
    assert shift_from_other_priors(default, 1) == 0
