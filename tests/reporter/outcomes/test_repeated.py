"""Which visits are read."""

import numpy as np
import pytest

from tests.support import WEAK, plan

KEYS = 'type = "repeated"\nfile = "../visits.csv"\nvisit = "visit"\nprimary_visit = "Week 12"\n'


@pytest.mark.parametrize(
    ("weights", "named"), [((0, 1), '"Week 6", "Week 12"'), ((-1, 1), '"Week 2", "Week 6", "Week 12"')]
)
def test_a_visit_that_follows_from_others_is_named(refusal, run, visits, weights, named):
    y = np.random.default_rng(0).normal(size=(40, 2))
    rows = visits(np.column_stack([y, y @ weights + 5]))
    assert f"the visits {named} that follow exactly" in refusal(plan(KEYS, data='id = "id"'), rows)
    assert run(plan(WEAK + KEYS + 'visits = ["Week 2", "Week 12"]', data='id = "id"'), rows).results.estimates


def test_visits_that_are_not_listed_are_left_out(refusal, run, visits):
    y = np.random.default_rng(0).normal(size=(40, 3)) * [0, 1, 1]
    rows = visits(y, ("Week 0", "Week 2", "Week 12"))
    assert 'at the visit "Week 0". List `visits` without that one' in refusal(plan(KEYS, data='id = "id"'), rows)
    report = run(plan(WEAK + KEYS + 'visits = ["Week 2", "Week 12"]', data='id = "id"'), rows)
    assert report.results.classical[-1].point == pytest.approx(y[1::2, 2].mean() - y[::2, 2].mean())


def test_a_misspelt_visit_is_not_left_out_in_silence(refusal, visits, tmp_path):
    rows = visits(np.random.default_rng(0).normal(size=(40, 3)))
    file = tmp_path / "visits.csv"
    file.write_text(file.read_text().replace("Week 12", "Wk 12", 1))
    message = refusal(plan(KEYS + 'visits = ["Week 2", "Week 12"]', data='id = "id"'), rows)
    assert 'row 4, column visit: "Wk 12" is not under `visits`, but looks like "Week 12"' in message
