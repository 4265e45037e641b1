import numpy as np
import pytest

from analyses.core.design_matrix import Design
from analyses.models.linear import Linear
from analyses.models.logistic import Logistic
from tests.analyses.support import table

ARM, X = np.arange(40) % 2, (np.arange(40) % 5 == 0)[:, None] * 10.0
MODEL = Logistic(Design.of(ARM, 2, X), (np.arange(40) % 3 == 0) * 1.0)
THETA = np.array([[-0.5, 1, 0.1]])


def test_merging_equal_rows_keeps_the_likelihood():
    merged = MODEL.merge_equal_rows()
    assert (len(merged.y), merged.design.size) == (8, 40)
    assert merged.log_likelihood(THETA) == pytest.approx(MODEL.log_likelihood(THETA))


def test_default_priors_scale_with_the_outcome_and_the_covariate():
    y = np.arange(40.0)
    intercept, effect, covariate, _ = (each.default for each in Linear(MODEL.design, y).parameters)
    sd = y.std(ddof=1)
    assert (intercept.mean, intercept.sd, effect.sd, covariate.sd) == pytest.approx(
        (19.5, 2.5 * sd, 5 * sd, 2.5 * sd / X.std(ddof=1))
    )


@pytest.mark.parametrize(("in_control", "moves"), [(False, [0, 2]), (True, [-2, 0])])
def test_a_new_effect_moves_one_arm_only(in_control, moves):
    model, theta = Linear(MODEL.design, MODEL.y), np.array([[-0.5, 1, 0.1, 1]])
    moved = model.with_effect(theta, 1, np.array([3.0]), in_control)
    assert (model.standardized_means(moved) - model.standardized_means(theta))[0] == pytest.approx(moves)


def test_a_predicted_study_has_every_participant_of_the_merged_rows():
    found = table((5, 30), (5, 70)).predict_study(np.zeros((4000, 2)), np.random.default_rng(0))
    assert found.expected == pytest.approx(0.5)
    assert (found.overall.mean(), found.overall.std()) == pytest.approx((0.5, 0.05), abs=0.003)
