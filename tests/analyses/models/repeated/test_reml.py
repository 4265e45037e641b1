import numpy as np
import pytest
from scipy import stats

from analyses.models.repeated.reml import restricted_maximum_likelihood
from tests.analyses.support import two_visits


def test_complete_data_give_each_visit_its_own_t_test():
    model = two_visits()
    for visit, found in enumerate(restricted_maximum_likelihood(model, 0.9)[1::2]):
        theirs = stats.ttest_ind(model.y[1::2, visit], model.y[::2, visit]).confidence_interval(0.9)
        assert found.interval == pytest.approx(theirs, rel=1e-4)


def test_dropout_gives_the_regression_estimate_of_the_later_mean():
    """The likelihood factors into the first visit, and the second given the first."""
    model = two_visits(missed=slice(0, 12, 2))
    (first, second), arm, seen = model.y.T, model.design.arm, ~np.isnan(model.y[:, 1])
    _, of_arm, of_first = np.linalg.lstsq(np.column_stack([np.ones(24), arm, first])[seen], second[seen])[0]
    expected = of_arm + of_first * (first[1::2].mean() - first[::2].mean())
    assert restricted_maximum_likelihood(model, 0.95)[3].estimate == pytest.approx(expected, rel=1e-5)
