import numpy as np
import pytest
from scipy import special

from analyses.engine.model import DerivedMeasure
from analyses.models.relative_risk import RelativeRisk
from tests.analyses.support import table

COUNTS = table((20, 100), (10, 80))
MODEL = RelativeRisk(COUNTS.design, COUNTS.y)


@pytest.mark.parametrize("risks", [(0.2, 0.5), (0.5, 0.2), (0.3, 0.3), (1e-9, 0.999)])
def test_any_two_risks_are_recovered_from_their_ratio_and_average_log_odds(risks):
    theta = np.array([[special.logit(risks).mean(), np.log(risks[1] / risks[0])]])
    assert MODEL.standardized_means(theta)[0] == pytest.approx(risks, rel=1e-9)
    derived = MODEL.derived(theta, np.random.default_rng(0))
    assert derived[DerivedMeasure("log_odds_ratio", 1)] == pytest.approx(np.diff(special.logit(risks)), abs=1e-9)


def test_the_classical_estimate_has_katzs_standard_error():
    found = MODEL.classical(0.95)[1]
    assert (found.estimate, found.se) == pytest.approx(
        (np.log(0.125 / 0.2), np.sqrt(1 / 20 - 1 / 100 + 1 / 10 - 1 / 80)), rel=1e-3
    )


@pytest.mark.parametrize(("in_control", "risks"), [(False, [0.2, 0.8]), (True, [0.1, 0.4])])
def test_a_new_effect_moves_one_arm_only(in_control, risks):
    theta = np.array([[special.logit([0.2, 0.4]).mean(), np.log(2)]])
    assert MODEL.standardized_means(MODEL.with_effect(theta, 1, np.log([4]), in_control))[0] == pytest.approx(risks)
