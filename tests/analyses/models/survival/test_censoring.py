import numpy as np
import pytest
from scipy import optimize

from analyses.models.survival.censoring import EarlyCensoring

STEPS = 400
TIMES = (np.arange(STEPS) + 0.5) / STEPS
AT_RISK = np.outer([80, 100], np.exp(-TIMES))
# At a hazard of 1 in both arms, with 20 of this arm's 100 lost at the start
LOST = EarlyCensoring(
    times=TIMES,
    hazards=np.full(STEPS, 1 / STEPS),
    events=AT_RISK / STEPS,
    at_risk=AT_RISK,
    lost_at=np.zeros(1, dtype=int),
    lost_risks=np.ones(1),
    lost_weights=np.array([20.0]),
    size=100,
)
RATES = np.array([0.5, 1, 2])


def test_the_curves_change_by_the_share_lost_times_their_exponential_survival():
    found, means = LOST.effect_changes(np.log(RATES), 1), -np.expm1(-RATES) / RATES
    assert found["survival_difference"] == pytest.approx(0.2 * (np.exp(-RATES) - np.exp(-1)))
    assert found["rmst_difference"] == pytest.approx(0.2 * (means - means[1]), abs=1e-5)


def test_the_hazard_ratio_solves_the_score_equation_of_the_completed_data():
    def score(effect, rate):
        kept, lost, others = 80 * np.exp(-TIMES), 20 * np.exp(-rate * TIMES), 100 * np.exp(-TIMES)
        own, risk = kept + rate * lost, (kept + lost) * np.exp(effect)
        return (own - (own + others) * risk / (risk + others)).sum()

    roots = [optimize.brentq(score, -1, 1, args=(rate,)) for rate in RATES]
    assert LOST.effect_changes(np.log(RATES), 1)["log_hazard_ratio"] == pytest.approx(roots, abs=1e-5)
