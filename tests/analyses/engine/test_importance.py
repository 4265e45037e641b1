from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from analyses.engine import importance
from analyses.engine.newton import Ellipsoids

NORMAL = stats.multivariate_normal([1, -1], [[2, 1], [1, 1]])
TARGET = SimpleNamespace(log_density=lambda u: NORMAL.logpdf(u) + 3)
ROUND = Ellipsoids(np.zeros((1, 2)), 2 * np.eye(2)[None])


@pytest.mark.parametrize(
    "points", [importance.sobol_points(3, 2048, 5), importance.random_points(3, 2048, 5, np.random.default_rng(0))]
)
def test_points_follow_the_multivariate_t(points):
    assert points.log_density == pytest.approx(stats.multivariate_t(np.zeros(3), df=5).logpdf(points.z))
    assert stats.kstest((points.z**2).mean(axis=1), stats.f(3, 5).cdf).pvalue > 0.01


def test_the_mean_weight_is_the_integral():
    weights = importance.log_weights(TARGET, ROUND, importance.sobol_points(2, 8192, 5))
    assert np.exp(weights).mean() == pytest.approx(np.exp(3), rel=0.02)


def test_adapting_finds_the_targets_center_and_correlation():
    found, weights = importance.adapt(TARGET, ROUND, importance.sobol_points(2, 2048, 10), np.ones(1))
    assert found.center[0] == pytest.approx(NORMAL.mean, abs=0.05)
    assert found.root[0] @ found.root[0].T == pytest.approx(0.92 * NORMAL.cov, rel=0.1)
    assert np.exp(weights).mean() == pytest.approx(np.exp(3), rel=0.005)


def test_efficiency_is_kishs():
    assert importance.efficiency(np.log([[1, 1, 1], [1, 1, 4]]) + 900) == pytest.approx([1, 36 / 18 / 3])
