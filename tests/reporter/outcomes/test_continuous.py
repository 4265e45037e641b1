"""What passes for a measurement."""

import numpy as np
import pytest

from tests.support import continuous, measurements


@pytest.mark.parametrize(("n", "values"), [(8, (0, 1)), (40, (1, 2)), (40, (0, 100))])
def test_a_column_of_two_values_is_no_measurement(refusal, n, values):
    rows = measurements(n).assign(y=np.array(values)[np.arange(n) // 3 % 2])
    assert 'Set type = "binary"' in refusal(continuous(), rows)
