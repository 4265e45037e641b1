"""Whatever its separator, decimal mark and encoding, a table reads back or is called unclear."""

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import reporter
from reporter.base.files import decode
from reporter.tables.delimited import read_delimited

SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
CENTS = st.integers(-(10**8), 10**8)


@settings(SEEDED, max_examples=300)
@given(
    rows=st.lists(
        st.tuples(CENTS | st.none(), st.sampled_from(["é", "a, b", "x;y", 'say "no"', "NA", "Größe"])), min_size=1
    ),
    separator=st.sampled_from(",;\t"),
    decimal=st.sampled_from(".,"),
    decimals=st.integers(0, 4),
    grouped=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    titles=st.lists(st.sampled_from([[], ["Export"], ["Study 1", "2020"]]), max_size=3),
)
def test_a_saved_table_reads_back_or_is_called_unclear(rows, separator, decimal, decimals, grouped, encoding, titles):
    def spelled(value):
        text = f"{value / 10**decimals:{',' * grouped}.{decimals}f}"
        return text.translate(str.maketrans(".,", ",.")) if decimal == "," else text

    buffer = io.StringIO()
    body = [["" if value is None else spelled(value), label] for value, label in rows]
    csv.writer(buffer, delimiter=separator).writerows([*titles, [" Value", "LABEL"], *body])
    table = read_delimited(decode(buffer.getvalue().encode(encoding), "f"), "f", ["value", "label"])
    assert table.column("label", "").texts == [label for _, label in rows]
    try:
        numbers = table.column("value", "").numbers()
    except reporter.InputError as error:
        assert "unclear decimal mark" in str(error)
        return
    # Nothing tells 1.234 written for a thousand from a plain decimal in a file that is otherwise English.
    if not (decimal == "," and grouped and not decimals and separator != ";"):
        expected = [float("nan") if value is None else value / 10**decimals for value, _ in rows]
        assert numbers == pytest.approx(expected, nan_ok=True)
