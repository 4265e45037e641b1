"""The visits of a column, in order."""

import numpy as np
import pytest

from reporter import InputError
from reporter.tables.delimited import read_delimited
from reporter.tables.visits import read_visits, visit_times


def visits_of(*people, stated=(), primary="week 8"):
    """Each of `people` lists the visits of one participant's rows."""
    rows = [(person, visit) for person, own in enumerate(people) for visit in own]
    text = "id,visit\n" + "".join(f"{person},{visit}\n" for person, visit in rows)
    column, person = read_delimited(text, "v.csv", ["id", "visit"]).column("visit", ""), [each for each, _ in rows]
    return read_visits(column, list(stated), primary, np.array(person), np.ones(len(rows), bool), "outcomes.y")


def test_visits_follow_their_numbers_or_the_plan():
    assert visits_of(["Week 16", "Week 8"], ["Week 2"]) == (["Week 2", "Week 8", "Week 16"], "Week 8")
    assert visits_of(["Day 1", "Day -7"], primary="Day 1") == (["Day -7", "Day 1"], "Day 1")
    assert visits_of(["End", "Start", "Extra"], stated=["Start", "End"], primary="end") == (["Start", "End"], "End")


@pytest.mark.parametrize(
    ("people", "keys", "message"),
    [
        ([["Week 8", "Month 3"]], {}, r"outcomes\.y\.visits: is missing\. List the visits"),
        ([["Week 2", "Week 4"]], {}, r"outcomes\.y\.primary_visit: is not a visit"),
        ([["Week 8", ""]], {}, "row 3, column visit: .*is blank where there is a value"),
        ([["Week 8"], ["Week 8", "Week 8"]], {}, 'rows 3, 4, column visit: "Week 8" is repeated for a participant'),
        ([["Week 8"], ["Wek 8"]], {"stated": ["Week 8"]}, 'row 3, column visit: "Wek 8" .* looks like "Week 8"'),
    ],
)
def test_visits_that_cannot_be_placed_are_refused(people, keys, message):
    with pytest.raises(InputError, match=message):
        visits_of(*people, **keys)


def test_a_like_name_beside_the_listed_visit_is_another_visit():
    assert visits_of(["Week 8", "Week 8b"], stated=["Week 8"]) == (["Week 8"], "Week 8")


@pytest.mark.parametrize(
    ("labels", "times"),
    [
        (["Week-4", "Week-12"], [4, 12]),
        (["Day -7", "Day 0.5"], [-7, 0.5]),
        (["Week 6", "Month 3", "Month 6"], [0, 1, 2]),
        (["Week 6", "End"], [0, 1]),
    ],
)
def test_the_times_of_visits_are_their_numbers_if_those_rise(labels, times):
    assert visit_times(labels).tolist() == times
