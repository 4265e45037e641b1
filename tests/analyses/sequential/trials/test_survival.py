from dataclasses import replace

import numpy as np
import pytest

from analyses.core.design_matrix import Design
from analyses.core.distributions import Normal
from analyses.core.likelihood_curve import LikelihoodCurve
from analyses.engine.joint import JointPosterior
from analyses.models.survival.cox import Cox
from analyses.sequential.trials.base import Schedule
from analyses.sequential.trials.survival import SurvivalTrials

ROWS, PRIOR = np.arange(4), Normal(0, 1)
SCHEDULE = Schedule(120, (0.5, 0.5), looks=(30,), counted="events", per_day=2, events=80)
TRIALS = SurvivalTrials(np.tile([0.02, 0.012], (4, 1)), SCHEDULE, np.random.default_rng(0))


def test_analyses_fall_at_their_numbers_of_events():
    assert [TRIALS.seen(look, ROWS)[1].sum(axis=1).tolist() for look in (0, 1)] == [[30] * 4, [80] * 4]


def test_with_endless_follow_up_everyone_is_expected_to_have_the_event():
    trials = SurvivalTrials(np.full((4, 2), 0.02), replace(SCHEDULE, events=None), np.random.default_rng(0))
    events = trials.seen(0, ROWS)[1] @ np.eye(2)[trials.treated.astype(int)]
    assert trials.information_ratio(0, ROWS) == pytest.approx((1 / events).sum(axis=1) / (2 / 60))


@pytest.mark.parametrize("look", [0, 1])
def test_posteriors_agree_with_the_cox_model(look):
    design, x = Design.of(TRIALS.treated, 2), np.linspace(-4, 3, 50)
    models = [Cox(design, np.column_stack(each), 1) for each in zip(*TRIALS.seen(look, ROWS), strict=True)]
    exact = [LikelihoodCurve(x, model.log_likelihood(x[:, None])).posterior(PRIOR)[0].below(0) for model in models]
    assert TRIALS.posterior(JointPosterior(models[0], (PRIOR,)), look, ROWS).below(0) == pytest.approx(exact, abs=0.002)
