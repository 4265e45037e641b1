import numpy as np
import pytest
from scipy import stats

from tests.analyses.support import slopes, two_visits

MODEL = two_visits(missed=slice(0, None, 5))
THETA = np.array([[1, 2, 0.5, 1.5, 1.2, 2, 0.6]])
COVARIANCE = np.array([[1.2**2, 0.6 * 1.2 * 2], [0.6 * 1.2 * 2, 4]])


def test_each_row_has_the_normal_density_of_its_own_visits():
    residuals = MODEL.y - [1, 0.5] - np.outer(MODEL.design.arm - 0.5, [2, 1.5])
    whole = ~np.isnan(residuals[:, 1])
    both = stats.multivariate_normal(cov=COVARIANCE).logpdf(residuals[whole]).sum()
    assert MODEL.log_likelihood(THETA) == pytest.approx(both + stats.norm(0, 1.2).logpdf(residuals[~whole, 0]).sum())
    assert MODEL.gradient(THETA)[0] == pytest.approx(slopes(MODEL.log_likelihood, THETA), rel=1e-5)


def test_the_quadratic_form_is_the_likelihood_in_the_coefficients():
    (information,), (slope,), (height,) = MODEL.quadratic_form(THETA[:, 4:], np.zeros(4))
    step = THETA[0, :4]
    assert height + slope @ step - step @ information @ step / 2 == pytest.approx(MODEL.log_likelihood(THETA)[0])
