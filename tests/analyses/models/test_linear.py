import numpy as np
import pytest
from scipy import stats

from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal
from analyses.models.linear import Linear, LogLinear, even_bins, residual_discrepancies

ARM, SITE, Y = np.arange(12) % 2, np.repeat([0, 1, 2], [2, 4, 6]), np.random.default_rng(0).normal(size=12)


def test_random_intercepts_give_an_exchangeable_covariance():
    normal = stats.multivariate_normal(0.2 + (ARM - 0.5), 1.5**2 * np.eye(12) + 0.7**2 * np.equal.outer(SITE, SITE))
    model = Linear(Design.of(ARM, 2, cluster=SITE), Y)
    assert model.log_likelihood(np.array([[0.2, 1, 1.5, 0.7]])) == pytest.approx(normal.logpdf(Y))


def test_an_exact_fit_is_noticed_overall_and_within_clusters():
    design = Design.of(ARM, 2, cluster=SITE)
    models = [Linear(design, y) for y in (3.0 * ARM, 3.0 * ARM + SITE, Y)]
    assert [model.fits_exactly for model in models] == [True, False, False]
    assert [model.fits_exactly_within_clusters for model in models] == [True, True, False]


def test_the_discrepancies_are_scipys_moments():
    found = residual_discrepancies(Y[None], np.eye(2)[ARM])
    assert (found["skewness"][0], found["kurtosis"][0]) == pytest.approx(
        (stats.skew(Y), stats.kurtosis(Y, fisher=False))
    )


def test_whole_number_scores_never_lie_on_the_edge_of_a_bin():
    assert even_bins(np.arange(29.0), 0).tolist() == np.arange(-0.5, 30, 2).tolist()


def test_default_priors_on_logarithms_do_not_scale_with_the_data():
    assert Linear(Design.of(ARM, 2), Y).parameters[1].default.sd == pytest.approx(5 * Y.std(ddof=1))
    assert LogLinear(Design.of(ARM, 2), Y).parameters[1].default == Normal(0, 5)
