import numpy as np
import pytest
import statsmodels.api as sm

from analyses.core.design_matrix import Design
from analyses.engine.model import DerivedMeasure
from analyses.models.survival.cox import Cox

RNG = np.random.default_rng(0)
ARM, X = np.arange(200) % 2, RNG.normal(size=(200, 1))
TIMES = RNG.exponential(np.exp(0.5 * ARM - 0.4 * X[:, 0]))
Y = np.column_stack([np.minimum(TIMES, 2), TIMES < 2])


@pytest.mark.parametrize("decimals", [1, 9])
def test_the_classical_fit_is_that_of_statsmodels_with_efrons_ties(decimals):
    y = Y.round(decimals)
    theirs = sm.PHReg(y[:, 0], np.column_stack([ARM, X]), y[:, 1], ties="efron").fit()
    ours = Cox(Design.of(ARM, 2, X), y, 1).classical(0.95)
    assert [each.estimate for each in ours] == pytest.approx(theirs.params, rel=1e-4)
    assert [each.se for each in ours] == pytest.approx(theirs.bse, rel=1e-3)


def test_the_survival_difference_has_the_center_and_variance_of_kaplan_and_meiers():
    model = Cox(Design.of(ARM, 2), Y, 1)
    found, rng = model.classical(0.95)[0], np.random.default_rng(0)
    draws = model.derived(rng.normal(found.estimate, found.se, (3000, 1)), rng)[
        DerivedMeasure("survival_difference", 1)
    ]
    survival = (TIMES > 1).reshape(100, 2).mean(axis=0)
    assert draws.mean() == pytest.approx(survival[1] - survival[0], abs=0.006)
    assert draws.std() == pytest.approx(np.sqrt(survival @ (1 - survival) / 100), rel=0.06)


def test_a_prior_draw_raises_the_pooled_survival_to_the_hazard_ratio():
    pooled = (TIMES > 1).mean()
    found = Cox(Design.of(ARM, 2), Y, 1).derived_under_prior(np.log([[2]]), RNG)
    assert found[DerivedMeasure("survival_difference", 1)] == pytest.approx(pooled**2 - pooled)
