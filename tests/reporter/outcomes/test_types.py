"""Each type of outcome is whole: its keys, what it can do and its words."""

import pytest

from reporter.outcomes import TYPES
from reporter.plan.outcomes import SCHEMAS
from reporter.plan.outcomes.base import ROW_KEYS
from reporter.render.assets import TEMPLATES


def test_the_plan_accepts_exactly_the_types_that_can_be_analyzed():
    assert set(TYPES) == set(SCHEMAS)


@pytest.mark.parametrize("name", SCHEMAS)
def test_each_type_has_a_partial(name):
    assert (TEMPLATES / "outcomes" / f"{name}.html").is_file()


@pytest.mark.parametrize("name", SCHEMAS)
def test_a_type_has_a_timeline_and_missing_data_exactly_if_it_takes_rows(name):
    takes_rows = SCHEMAS[name].options >= ROW_KEYS
    assert (TYPES[name].timeline is not None, TYPES[name].missing_data is not None) == (takes_rows, takes_rows)
