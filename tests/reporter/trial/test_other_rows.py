"""Covariates that stand on other rows than the outcome."""

import numpy as np
import pandas as pd
import pytest

from tests.reporter.reading import mended
from tests.support import continuous, measurements

ROWS = measurements(24)


def by_event(screening):
    parts = {"screening": screening, "randomized": ROWS[["id", "arm"]], "final": ROWS[["id", "y"]]}
    return pd.concat([rows.assign(event=event) for event, rows in parts.items()])


def from_events(covariate):
    outcome = f'file = "data.csv"\nwhere = {{ event = "final" }}\nadjust = ["{covariate}"]'
    return continuous(outcome, data='id = "id"\nwhere = { event = "randomized" }')


def test_a_covariate_on_another_row(folder):
    assert folder.save(by_event(ROWS[["id", "age"]][::-1])).covariate(from_events("age")).values.tolist() == [*ROWS.age]
    assert "column age: taken from these other rows" in folder.check(from_events("age"))
    faulty = ROWS[["id", "age"]].assign(age=[*ROWS.age[:23], "old"])
    assert 'row 25, column age: "old"' in folder.save(by_event(faulty)).refusal(from_events("age"))


@pytest.mark.parametrize("screened", [24, 0])
def test_a_baseline_score_is_never_taken_from_the_outcome(folder, screened):
    message = folder.save(by_event(ROWS[["id"]].assign(y=ROWS.age[:screened]))).refusal(from_events("y"))
    text = mended(from_events("y"), message, "where", '{ event = "screening" }')
    if screened:
        assert (folder.covariate(text).values.tolist(), folder.y(text).tolist()) == ([*ROWS.age], [*ROWS.y])
    else:
        assert "nobody in the arm" in folder.refusal(text)


def test_a_variable_cannot_choose_the_rows_of_an_outcome(folder):
    text = continuous(data='id = "id"\nwhere = { event = "final" }\nbaseline = ["y"]')
    message = folder.save(by_event(ROWS)).refusal(f'variables.y.where = {{ event = "screening" }}\n{text}')
    assert "variables.y.where: is for a covariate" in message


def test_a_blank_at_baseline_is_not_filled_from_a_later_visit(folder):
    rows = by_event(ROWS[["id"]]).assign(age=[*[None] * 25, *ROWS.age[1:], *ROWS.age])
    assert np.isnan(folder.save(rows).covariate(from_events("age")).values).tolist() == [True] + [False] * 23
