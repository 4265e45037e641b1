from functools import partial

import numpy as np
import pytest

from analyses.models.repeated import inverse_cholesky

DRAWS = np.random.default_rng(0).normal(size=(7, 4)) * [1, 3, 0.5, 2]
COVARIANCE = DRAWS.T @ DRAWS


def factor(covariance):
    return inverse_cholesky.from_cholesky(np.linalg.cholesky(covariance)[None])


def test_spreads_are_the_sds_and_partial_correlations():
    found, precision = inverse_cholesky.sds_and_correlations(factor(COVARIANCE))[0][0], np.linalg.inv(COVARIANCE)
    assert found[:4] == pytest.approx(np.diag(COVARIANCE) ** 0.5)
    assert found[4] == pytest.approx(COVARIANCE[0, 1] / found[:2].prod())
    assert found[-1] == pytest.approx(-precision[2, 3] / np.sqrt(precision[2, 2] * precision[3, 3]))


def test_swapping_exchanges_two_variables():
    order = [2, 1, 0, 3]
    assert inverse_cholesky.swap_visits(factor(COVARIANCE), 2)[0] == pytest.approx(factor(COVARIANCE[order][:, order]))


@pytest.mark.parametrize(
    "change",
    [inverse_cholesky.sds_and_correlations, *(partial(inverse_cholesky.swap_visits, place=at) for at in range(4))],
)
def test_the_jacobian_is_that_of_numerical_derivatives(change):
    x, steps = factor(COVARIANCE), 1e-6 * np.eye(10)
    derivatives = (change(x + steps)[0] - change(x - steps)[0]) / 2e-6
    assert change(x)[1][0] == pytest.approx(np.linalg.slogdet(derivatives)[1], abs=1e-6)
