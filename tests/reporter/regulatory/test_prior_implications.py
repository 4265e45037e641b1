"""What a prior is worth, and what it implies on other measures."""

import numpy as np
import pytest
from scipy import special, stats

from tests.support import binary, two_by_two


def test_a_priors_size_and_induced_risks_have_their_known_values(appendix):
    stated = "priors.p = { effect = { mean = 0.5, sd = 0.4 }, intercept = { mean = -1, sd = 0.001 } }"
    criterion = 'success = { probability = 0.9, aim = "non_inferiority", margin = { risk_difference = 0.1 } }'
    (implied,) = appendix(binary(f"{stated}\n{criterion}"), two_by_two((50, 100), (50, 100))).implied
    assert implied.effective_size == pytest.approx(16 / 0.4**2, rel=0.002)
    difference = next(each for each in implied.induced if each.measure == "risk_difference")
    assert difference.central_95 == pytest.approx(
        special.expit(-0.5 + 0.784 * np.array([-1, 1])) - special.expit(-1), abs=1e-3
    )
    assert implied.p_success == pytest.approx(
        stats.norm.cdf(special.logit(special.expit(-1) + 0.1), -0.5, 0.4), abs=0.002
    )


def test_a_robust_prior_yields_under_conflict(appendix):
    history = "studies = [{ events = 30, total = 100 }, { events = 33, total = 110 }, { events = 60, total = 200 }]"
    (implied,) = appendix(
        binary(f'priors.p.borrow = {{ method = "meta_analytic", {history} }}'), two_by_two((55, 100), (30, 100))
    ).implied
    weights = [each.weight for each in implied.drift]
    assert weights[0] < 0.5 < 0.9 < weights[2] > weights[3] > weights[4]
