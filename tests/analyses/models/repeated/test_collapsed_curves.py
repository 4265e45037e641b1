import numpy as np
import pytest

from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal, StudentT
from analyses.engine.integration import integrate
from analyses.models.repeated.mmrm import RepeatedMeasures
from tests.analyses.support import fitted


@pytest.mark.parametrize(
    ("effect", "others"), [(Normal(1, 0.3), Normal(0, 1)), (StudentT(1, 0, 0.3), StudentT(3, 1, 2))]
)
def test_repeated_measures_agree_with_the_route_that_samples_every_parameter(effect, others):
    """That route shares neither the coordinates, nor their Jacobian, nor the t priors' mixing precisions."""
    rng, arm = np.random.default_rng(3), np.arange(40) % 2
    y = 2 * arm[:, None] + rng.normal(size=(40, 1)) + rng.normal(size=(40, 2))
    y[::7, 1] = np.nan
    model = RepeatedMeasures(Design.of(arm, 2), y, 1)
    result = fitted(model, effect=effect, intercept=others)
    ours, curve = result.effects[3], integrate(result.joint, 3, [effect, Normal(0, 10)]).curve
    posterior, log_evidence = curve.posterior(effect)
    assert ours.posterior.hpd(0.95) == pytest.approx(posterior.hpd(0.95), abs=0.005 * posterior.spread)
    assert (ours.log_evidence, ours.curve.at(0)) == pytest.approx((log_evidence, curve.at(0)), abs=0.01)
    assert ours.curve(values := np.linspace(0, 3, 7)) == pytest.approx(curve(values), abs=0.02)
