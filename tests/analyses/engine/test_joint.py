from dataclasses import replace

import numpy as np
import pytest
from scipy import special

from analyses.core.design_matrix import Design
from analyses.core.distributions import Beta, Gamma, Normal
from analyses.engine.joint import JointPosterior
from analyses.models.counts import NegativeBinomial
from analyses.models.linear import Linear
from tests.analyses.support import slopes

MODEL = Linear(Design.of(np.arange(8) % 2, 2, np.arange(8.0)[:, None] ** 2), np.array([3, 1, 4, 1, 5, 9, 2, 6.0]))
COUNTS = NegativeBinomial(Design.of(np.arange(4) % 2, 2), np.array([[0, 1.0], [3, 1], [1, 2], [7, 1]]))


@pytest.mark.parametrize(
    ("model", "prior", "scale"),
    [
        (MODEL, Gamma(2, 1), np.log),
        (MODEL, Beta(2, 3, 0, 5), lambda x: special.logit(x / 5)),
        (COUNTS, Gamma(2, 1), np.cbrt),
    ],
)
def test_a_bounded_prior_keeps_its_mass_on_the_unconstrained_scale(model, prior, scale):
    last = len(model.parameters) - 1
    joint = JointPosterior(model, (*[Normal(0, 1)] * last, prior), flat=frozenset(range(last)))
    theta = np.pad(np.linspace(0.5, 2, 2001)[:, None], ((0, 0), (last, 0)))
    u = joint.unconstrain(theta)
    assert u[:, -1] == pytest.approx(scale(theta[:, -1]))
    assert joint.constrain(u) == pytest.approx(theta)
    assert np.trapezoid(np.exp(joint.log_prior(u)), u[:, -1]) == pytest.approx(prior.between(0.5, 2), rel=1e-5)
    assert joint.gradient(u[:1])[0] == pytest.approx(slopes(joint.log_density, u[:1]), rel=1e-5)


@pytest.mark.parametrize(
    ("intercept", "value"), [("centered", 4), ("control", 4 - 2 / 2), ("written", 4 - 2 / 2 - 17.5 * 0.1)]
)
def test_the_prior_describes_the_intercept_that_it_names(intercept, value):
    joint = replace(JointPosterior.with_defaults(MODEL), intercept=intercept)
    assert joint.prior_quantities(np.array([[4, 2, 0.1, 0]]))[0] == pytest.approx([value, 2, 0.1, 1])


def test_priors_on_one_effect_share_the_density_that_is_integrated():
    first, second = (JointPosterior(COUNTS, (Normal(0, 1), each, Gamma(1, 1))) for each in (Normal(0, 1), Normal(3, 2)))
    assert first.without_prior(1) == second.without_prior(1)
    assert first.without_prior(0) != second.without_prior(0)


def test_the_mode_under_flat_priors_is_least_squares():
    joint = replace(JointPosterior.with_defaults(MODEL), flat=frozenset(range(4)))
    coefficients, (squares,), *_ = np.linalg.lstsq(MODEL.design.matrix, MODEL.y)
    assert joint.constrain(joint.modes.center)[0] == pytest.approx([*coefficients, (squares / 8) ** 0.5], abs=1e-5)
