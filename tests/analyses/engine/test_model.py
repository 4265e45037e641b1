import numpy as np
import pytest

from analyses.engine.model import DepartureFromMAR
from tests.analyses.support import table


def test_written_parameters_go_back_to_theta():
    model = table((5, 30), (5, 10))
    assert model.from_written(np.array([[-1, 2.0]]))[0] == pytest.approx([-1 + 2 * 10 / 40, 2])


def test_a_departure_mixes_the_observed_risk_with_one_at_shifted_odds():
    risks = np.array([0.5])
    departure = DepartureFromMAR(0, False, 0.2, np.ones((1, 1, 1)), np.log([1 / 3, 1, 3]), risks, risks[:, None])
    assert departure.mixed_risks(risks).ravel() == pytest.approx([0.8 * 0.5 + 0.2 * each for each in (0.25, 0.5, 0.75)])
