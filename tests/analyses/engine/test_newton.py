from types import SimpleNamespace

import numpy as np
import pytest

from analyses.engine.newton import Ellipsoids, maximize

MEAN, COVARIANCE = np.array([1e4, -1e-3, 2]), np.array([[4, 1, 0], [1, 1, 0.5], [0, 0.5, 2]])


def test_a_normal_gives_its_mean_and_covariance_whatever_the_units():
    units = np.array([1e3, 1e-4, 1])
    precision = np.linalg.inv(COVARIANCE) / np.outer(units, units)
    target = SimpleNamespace(
        log_density=lambda u: -((u - MEAN) @ precision * (u - MEAN)).sum(axis=1) / 2,
        gradient=lambda u: (MEAN - u) @ precision,
    )
    found = maximize(target, Ellipsoids.around(np.zeros((1, 3)), units / 10, np.arange(3)))
    assert found.center[0] == pytest.approx(MEAN)
    assert found.root[0] / units[:, None] == pytest.approx(np.linalg.cholesky(COVARIANCE), abs=1e-6)


def test_each_start_climbs_its_own_peak_even_from_where_the_surface_is_convex():
    target = SimpleNamespace(log_density=lambda u: -((u[:, 0] ** 2 - 1) ** 2), gradient=lambda u: 4 * u * (1 - u**2))
    found = maximize(target, Ellipsoids.around(np.array([[-0.1], [3]]), np.ones(1), np.arange(1)))
    assert found.center[:, 0] == pytest.approx([-1, 1], abs=1e-6)
    assert found.root.ravel() == pytest.approx(8**-0.5, rel=1e-3)


def test_a_section_is_the_conditional_normal():
    found = Ellipsoids(MEAN[None], np.linalg.cholesky(COVARIANCE)[None]).conditional(2, np.array([[0.0, 3]]))
    slope = COVARIANCE[2] / COVARIANCE[2, 2]
    conditional = COVARIANCE - np.outer(slope, COVARIANCE[2])
    assert found.center == pytest.approx(MEAN + np.outer([-2, 1], slope))
    assert found.root[1] @ found.root[1].T == pytest.approx(conditional)
    assert found.log_volume == pytest.approx(np.log(np.linalg.det(conditional[:2, :2])) / 2)
