"""The values that each type of outcome accepts."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from tests.outcomes import COUNT, REPEATED, ROWS, SURVIVAL, rows
from tests.support import plan


def test_every_censoring_code_of_a_transport_file_is_censoring(read, tmp_path):
    data = pd.DataFrame({"arm": ["placebo", "drug"] * 2 + ["drug"], "y": [5.0, 8, 9, 12, 20], "CNSR": [0, 0, 0, 1, 2]})
    pyreadstat.write_xport(data, tmp_path / "adtte.xpt")
    text = plan('type = "time_to_event"\nstatus = { column = "CNSR", event = 0 }').replace("data.csv", "adtte.xpt")
    report = read(text, (tmp_path / "adtte.xpt").read_bytes(), name="adtte.xpt")
    assert sum(arm.values["events"] for arm in report.results.outcomes[0].sets[0].observed) == 3


@pytest.mark.parametrize(
    ("outcome", "column", "value", "words"),
    [
        (SURVIVAL, "time", -1, "negative time"),
        (COUNT, "count", -1, "not a count"),
        ('type = "continuous"\ndistribution = "lognormal"', "positive", 0, "log"),
    ],
)
def test_an_impossible_value_is_refused_with_its_row(refusal, outcome, column, value, words):
    message = refusal(plan(outcome), rows(column, y=ROWS[column].mask(ROWS.index == 5, value)))
    assert words in message
    assert " 7" in message


def test_a_repeated_visit_is_refused_with_its_rows(refusal, tmp_path):
    visits = pd.DataFrame({"id": [*np.repeat(ROWS.id, 2), 0], "week": [1, 2] * len(ROWS) + [2]})
    visits.assign(y=np.arange(len(visits)) % 7).to_csv(tmp_path / "visits.csv", index=False)
    message = refusal(plan(REPEATED.replace("data.csv", "../visits.csv"), data='id = "id"'), ROWS)
    assert "repeated" in message
    assert "322" in message


def test_an_arm_with_no_outcomes_is_refused(refusal):
    assert "drug" in refusal(plan(COUNT), rows("count", y=ROWS["count"].mask(ROWS.t == 1)))
