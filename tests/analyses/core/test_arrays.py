import numpy as np
import pytest
from scipy import special

from analyses.core.arrays import (
    CACHE_CELLS,
    THREADED_CELLS,
    centered_steps,
    chebyshev_quadrature,
    in_blocks,
    interpolate_rows,
    logistic,
    share_within,
    softplus,
    weighted_sd,
)


@pytest.mark.parametrize("spread", [0.01, 0.5, 2, 4])
def test_condensed_rows_give_the_same_mean(spread):
    x, shares = np.random.default_rng(0).normal(0, spread, (5, 900)), np.full(900, 1 / 900)
    at, weights = chebyshev_quadrature(x, shares)
    assert at.shape[1] < 100
    for smooth in (logistic, lambda eta: -np.expm1(-np.exp(eta)) / np.exp(eta)):
        assert np.vecdot(smooth(at), weights) == pytest.approx(smooth(x) @ shares, abs=2e-5)


def test_softplus_and_logistic_agree_with_scipy_without_overflow():
    x = np.array([-1000, -30, -1, 0, 2, 40, 1000.0])
    assert softplus(x) == pytest.approx(np.logaddexp(0, x), rel=1e-14)
    assert logistic(x) == pytest.approx(special.expit(x), rel=1e-14)


@pytest.mark.parametrize("cells", [1, CACHE_CELLS, THREADED_CELLS])
def test_blocks_keep_their_order_on_one_thread_or_many(cells):
    points = np.arange(46.0).reshape(23, 2)
    assert in_blocks(lambda block: block.sum(axis=1), points, cells).tolist() == points.sum(axis=1).tolist()


def test_a_weighted_sd_is_that_of_the_repeated_values():
    assert weighted_sd(np.array([1.0, 4, 6]), np.array([2.0, 1, 3])) == pytest.approx(
        np.std([1, 1, 4, 6, 6, 6], ddof=1)
    )


def test_each_row_is_interpolated_as_numpy_does():
    xs, ys = np.array([[0.0, 1, 3]] * 3) * [[1], [2], [3]], np.array([[5.0, 7, 1]] * 3)
    values = np.array([-1, 3, 20.0])
    assert interpolate_rows(values, xs, ys) == pytest.approx(list(map(np.interp, values, xs, ys)))


def test_steps_become_values_with_a_mean_of_zero():
    assert np.array([1, 4]) @ centered_steps(2) == pytest.approx([-2, -1, 3])


def test_a_region_takes_part_of_the_cells_at_its_ends():
    assert share_within(np.arange(4.0), np.ones(4), (0.75, np.inf)) == pytest.approx([0, 0.75, 1, 1])
