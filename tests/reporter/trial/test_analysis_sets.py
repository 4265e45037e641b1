"""What each estimate is about."""

import numpy as np
import pytest

from reporter.trial.analysis_sets import Contrast
from tests.support import continuous, measurements, plan


@pytest.mark.parametrize(
    ("weights", "reference", "treated", "involved"),
    [
        ((-1, 0, 1), 0, 2, [True, False, True, True]),
        ((0, 1, -1), 2, 1, [False, True, True, False]),  # no arm has to be the control
    ],
)
def test_the_arms_of_a_contrast(weights, reference, treated, involved):
    contrast = Contrast("an arm", weights)
    assert (contrast.compared, contrast.reference, contrast.treated) == ([reference, treated], reference, treated)
    assert contrast.involves(np.array([0, 1, 2, 0])).tolist() == involved


def test_each_arm_is_set_against_the_control_by_its_own_parameter(read):
    rows = measurements().assign(arm=["low", "placebo", "high"] * 20)
    text = continuous('adjust = ["age"]', arms='control = "placebo"\ntreatment = ["low", "high"]')
    adjusted = read(text, rows).trial.endpoints[0].fullest_set
    assert adjusted.contrasts == {Contrast("low", (-1, 1, 0)): 1, Contrast("high", (-1, 0, 1)): 2}


def test_each_visit_has_a_contrast_and_conclusions_rest_on_the_primary_one(read, visits):
    keys = 'type = "repeated"\nfile = "../visits.csv"\nvisit = "visit"\nprimary_visit = "Week 6"'
    (endpoint,) = read(
        plan(keys, data='id = "id"'), visits(np.random.default_rng(0).normal(size=(40, 3)))
    ).trial.endpoints
    assert [each.visit for each in endpoint.primary_set.contrasts] == ["Week 2", "Week 6", "Week 12"]
    assert endpoint.contrasts == [Contrast("drug", (-1, 1), "Week 6")]


def test_a_single_group_is_its_own_contrast(read):
    (endpoint,) = read(
        'study.title = "T"\noutcomes.y = { type = "proportion", events = 4, total = 50 }'
    ).trial.endpoints
    assert endpoint.contrasts == [Contrast(None, (1,))]


def test_fewer_covariates_keep_the_same_participants(read):
    rows = measurements().assign(sex=lambda d: d.sex.mask(d.id < 5))
    (endpoint,) = read(continuous('adjust = ["sex", "age"]'), rows).trial.endpoints
    fewer = endpoint.fullest_set.with_only(["age"], endpoint.modeler)
    assert (endpoint.unadjusted_set.n, fewer.n) == (60, 56)
    assert fewer.design.covariates[:, 0].tolist() == rows.age[4:].tolist()
    assert [each.covariate for each in fewer.parameter_names if each.covariate] == ["age"]
