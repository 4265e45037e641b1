import pytest

from analyses.sequential.trials.base import Schedule


@pytest.mark.parametrize(("counted", "known", "enrolled"), [("enrolled", [10, 20], 60), ("outcomes", [20, 40], 90)])
def test_outcomes_lag_behind_enrollment(counted, known, enrolled):
    schedule = Schedule(120, (1 / 3, 2 / 3), looks=(60,), counted=counted, per_day=2, due=15)
    assert schedule.sizes.tolist() == [known, [40, 80]]
    assert schedule.enrolled.tolist() == [enrolled, 120]
    assert schedule.added.tolist() == [known, [40 - known[0], 80 - known[1]]]
