import numpy as np
import pytest
from scipy import special
from scipy.integrate import quad

from analyses.core.design_matrix import Design
from analyses.models.marginal_risk import MarginalRisk
from tests.analyses.support import slopes

X = np.random.default_rng(0).normal(size=(30, 1))
CASES = [
    (Design.of(np.arange(30) % 2, 2, X), np.array([[-2, 0.6, 1.5]])),
    (Design.of(np.arange(30) % 2, 2, X, cluster=np.arange(30) // 5), np.array([[-2, 0.6, 1.5, 1.2]])),
]


@pytest.mark.parametrize(("design", "theta"), CASES)
def test_it_is_the_average_risk_of_everyone_as_a_control(design, theta):
    eta, sd = -2.3 + 1.5 * (X - X.mean()), 1.2 * design.clustered
    risk = quad(lambda z: special.expit(eta + sd * z).mean() * np.exp(-(z**2) / 2), -9, 9)[0] / np.sqrt(2 * np.pi)
    assert MarginalRisk(design).from_theta(theta) == pytest.approx(special.logit(risk), abs=1e-4)


@pytest.mark.parametrize(("design", "theta"), CASES)
def test_the_change_of_intercept_is_undone_and_differentiated(design, theta):
    change, gradient = MarginalRisk(design), 1.0 + np.arange(theta.shape[1])
    point = np.column_stack([change.from_theta(theta), theta[:, 1:]])
    assert change.to_theta(point) == pytest.approx(theta, abs=1e-6)
    numerical = slopes(lambda x: change.to_theta(x) @ gradient, point)
    assert change.chain_rule(theta, gradient[None])[0] == pytest.approx(numerical, rel=1e-4)
