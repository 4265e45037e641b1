import numpy as np
import pytest
from scipy import stats

from analyses.core.correlations import UniformCorrelations, cholesky_parts


def test_each_correlation_is_uniform():
    partials = UniformCorrelations(size=5).joint_quantile(np.random.default_rng(0).random((4000, 10)))
    factor = np.multiply(*cholesky_parts(partials, 5))
    correlations = (factor @ factor.mT)[:, *np.tril_indices(5, -1)]
    assert min(stats.kstest(each, "uniform", (-1, 2)).pvalue for each in correlations.T) > 0.001


def test_the_density_integrates_to_one_with_uniform_margins():
    x = np.cos(np.pi * stats.qmc.Sobol(3, rng=0).random(2**16))  # dense near the ends, where the density is unbounded
    weights = np.prod(np.pi * np.sqrt(1 - x**2), axis=1) * np.exp(UniformCorrelations(size=3).joint_logpdf(x))
    assert [weights.mean(), (weights * x[:, 1] ** 2).mean()] == pytest.approx([1, 1 / 3], rel=0.01)


def test_the_score_is_the_slope():
    prior, x = UniformCorrelations(size=4), np.random.default_rng(0).uniform(-0.9, 0.9, (1, 6))
    slopes = (prior.joint_logpdf(x + 1e-6 * np.eye(6)) - prior.joint_logpdf(x - 1e-6 * np.eye(6))) / 2e-6
    assert prior.joint_score(x)[0] == pytest.approx(slopes, rel=1e-5)
