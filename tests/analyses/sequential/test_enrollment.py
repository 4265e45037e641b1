import numpy as np
import pytest
from scipy import stats

from analyses.sequential.enrollment import arrives_within, waiting_days


def test_arrivals_are_negative_binomial():
    assert arrives_within(30, 100, 20, 60) == pytest.approx(stats.nbinom.sf(19, 30.5, 100 / 160))
    assert arrives_within(30, 100, 20, -5) == 0


def test_the_wait_is_a_scaled_f():
    wanted = np.array([1, 20])
    assert waiting_days(30, 100, wanted, 0.9) == pytest.approx(100 * wanted / 30.5 * stats.f.ppf(0.9, 2 * wanted, 61))
