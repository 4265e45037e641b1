"""The fast routes against the board's own reports, trial by trial."""

from datetime import date

import numpy as np
import pytest

from reporter.monitoring.allocation import read_allocation
from reporter.monitoring.cohort import read_cohort
from reporter.monitoring.guidelines import Guidelines
from reporter.plan.reading import read_plan
from reporter.simulation.decisions import SimulatedLook, draw_trials
from reporter.simulation.trial_design import read_design
from tests.designs import DESIGNS, design, rows_of

TRIALS = 5  # in each scenario
START = date(2000, 1, 1).toordinal()


def board(path, rows):
    """What the closed report gives for each rule at the look."""
    plan = read_plan(path)
    rows = rows.assign(day="2000-01-01")
    cohort, allocation = (
        read_cohort(plan, path.parent.joinpath, rows),
        read_allocation(plan, path.parent.joinpath, rows),
    )
    return {each.rule: each for each in Guidelines(cohort, allocation, START + 5000).looks([])[0].readings}


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.slow
def test_a_simulated_look_decides_as_the_closed_report_does(tmp_path, name):
    text = design(name)
    (tmp_path / "plan.toml").write_text(text)
    monitored = text.replace("looks = [40]", 'enrolled = "day"\nlooks = [2010-01-01]')
    (tmp_path / "board.toml").write_text(monitored.replace("[outcomes.y]", "[outcomes.y]\ndue = 3000"))
    ours, truths = read_design(read_plan(tmp_path / "plan.toml"))
    # Of a time to an event, the report predicts from its own calendar, which these rows lack.
    tolerances = {"efficacy": 0.003} | ({} if name == "time to event" else {"futility": 0.01})
    for truth in truths:
        trials = draw_trials(ours, truth, 0, TRIALS)[0]
        look = SimulatedLook(ours, truth, trials, 0, np.flatnonzero(trials.can_judge(0, np.arange(TRIALS))))
        values = {rule: look.value(ours.rules[rule]) for rule in tolerances}
        for at, trial in enumerate(look.rows):
            readings = board(tmp_path / "board.toml", rows_of(trials, 0, trial, name == "log-normal"))
            for rule, tolerance in tolerances.items():
                assert values[rule][at] == pytest.approx(readings[rule].value, abs=tolerance), rule
                assert ours.rules[rule].is_reached(values[rule][at], 0) == readings[rule].reached
