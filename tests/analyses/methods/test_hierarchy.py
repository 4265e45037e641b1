import numpy as np
import pytest
from scipy import stats

from analyses.core.distributions import Half, Normal
from analyses.methods.hierarchy import Hierarchy, even_grid

ESTIMATES, ERRORS = np.array([-0.8, 0.1, 0.9]), np.array([0.3, 0.5, 0.4])
HIERARCHY = Hierarchy(
    even_grid(-10, 10, 0.2),
    [Normal(*each).logpdf for each in zip(ESTIMATES, ERRORS, strict=True)],
    Normal(0, 1),
    Half(Normal(0, 0.5)),
)
SDS = (np.arange(300) + 0.5) / 100


def covariance(sd):
    """The covariance of the estimates, given the SD between groups."""
    return 1 + np.diag(sd**2 + ERRORS**2)


MASSES = (
    np.array([stats.multivariate_normal.pdf(ESTIMATES, cov=covariance(sd)) for sd in SDS])
    * stats.halfnorm.pdf(SDS, scale=0.5)
    / 100
)


@pytest.mark.parametrize("group", range(3))
def test_a_groups_mean_agrees_with_quadrature_over_the_sd(group):
    means = [(ESTIMATES - ERRORS**2 * np.linalg.solve(covariance(sd), ESTIMATES))[group] for sd in SDS]
    assert HIERARCHY.posterior(group).mean == pytest.approx(np.average(means, weights=MASSES), abs=1e-3)


def test_the_bayes_factor_is_against_one_common_value():
    common = stats.multivariate_normal.pdf(ESTIMATES, cov=covariance(0))
    assert HIERARCHY.log_bayes_factor == pytest.approx(np.log(MASSES.sum() / common), abs=0.005)
