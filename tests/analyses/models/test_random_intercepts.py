import numpy as np
import pytest

from analyses.core.design_matrix import Design
from analyses.models import random_intercepts
from analyses.models.counts import Poisson
from analyses.models.linear import Linear
from tests.analyses.support import slopes

ARM, SITE = np.arange(12) % 2, np.repeat([0, 1, 2], [2, 4, 6])
NORMAL = Linear(Design.of(ARM, 2, cluster=SITE), SITE + np.random.default_rng(0).normal(size=12))
THETA = np.array([[0.2, 1, 1.5, 0.7]])


def test_random_intercepts_by_cluster_totals_agree_with_brute_force():
    rng, site = np.random.default_rng(0), np.arange(60) // 12
    y = np.column_stack([rng.poisson(1.5, 60), rng.uniform(0.2, 2, 60)])
    model = Poisson(Design.of(np.arange(60) % 2, 2, cluster=site), y)
    theta, z = np.r_[rng.normal(0, 0.5, len(model.parameters) - 1), 0.7][None], np.linspace(-8, 8, 1601)
    eta, extras = model.predictor_and_extras(theta)
    by_site = model.row_log_likelihood(eta + 0.7 * z[:, None], extras).reshape(-1, 5, 12).sum(axis=2)
    expected = np.log(0.01 * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) @ np.exp(by_site)).sum()
    assert model.log_likelihood(theta)[0] == pytest.approx(expected, abs=1e-4)


def test_the_quadrature_is_exact_for_a_normal_outcome():
    assert random_intercepts.log_likelihood(NORMAL, THETA) == pytest.approx(NORMAL.log_likelihood(THETA))
    assert random_intercepts.gradient(NORMAL, THETA)[0] == pytest.approx(slopes(NORMAL.log_likelihood, THETA), rel=1e-5)


def test_a_clusters_intercept_is_its_shrunken_mean_residual():
    shrunken = np.bincount(SITE, NORMAL.y - 0.2 - (ARM - 0.5)) / (np.bincount(SITE) + (1.5 / 0.7) ** 2)
    assert random_intercepts.posterior_means(NORMAL, THETA)[0] == pytest.approx(shrunken[SITE])
    rng = np.random.default_rng(0)
    draws = [0.7 * random_intercepts.draw(NORMAL, THETA, rng) for _ in range(300)]
    assert np.mean(draws, axis=0) == pytest.approx(shrunken, abs=0.1)
