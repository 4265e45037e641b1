import numpy as np
import pytest

from analyses.core.design_matrix import Design, allocate

ARM, X = np.array([0, 1, 2, 1]), np.array([[1.0], [3], [3], [8]])


def test_predictors_are_centered_over_participants_not_rows():
    design = Design.of(ARM, 3, X, np.array([5.0, 2, 2, 1]))
    assert design.matrix[0] == pytest.approx([1, -0.3, -0.2, -1.5])
    patterns, shares = design.covariate_patterns
    assert (patterns[:, 0].tolist(), shares.tolist()) == ([1, 3, 8], [0.5, 0.4, 0.1])


def test_clusters_are_numbered_from_zero_and_summed_with_weights():
    design = Design.of(ARM, 3, weights=np.array([1.0, 2, 1, 1]), cluster=np.array([7, 7, 9, 20]))
    assert design.cluster_totals(X.T).tolist() == [[7, 3, 8]]
    assert design.rows(np.array([0, 3]), np.ones(2)).cluster.tolist() == [0, 1]


def test_clusters_of_identical_values_multiply_the_variance_by_their_size():
    values, arm = np.repeat([1.0, 2, 6], 4), np.arange(12) % 2
    assert Design.of(arm, 2).variance_of_mean(values) == pytest.approx(values.var() / 12)
    assert Design.of(arm, 2, cluster=np.arange(12) // 4).variance_of_mean(values) == pytest.approx(values.var() / 3)


def test_constant_and_collinear_covariates_are_dropped():
    arm, (a, b) = np.arange(10) % 2, np.random.default_rng(0).normal(size=(2, 10))
    design = Design.of(arm, 2, np.column_stack([a, np.full(10, 3.0), 2 * a - arm, b]))
    assert design.redundant_covariate() == 1
    assert design.without_redundant_covariates()[1] == [0, 3]


def test_allocation_loses_no_one():
    assert allocate(np.array([3, 10, 11]), (1 / 3, 2 / 3)).tolist() == [[1, 2], [3, 7], [4, 7]]
