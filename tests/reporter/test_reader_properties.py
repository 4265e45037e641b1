"""Whatever the input, a reader gives the right values or an `InputError`."""

import csv
import io
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import reporter
from reporter.base.files import decode
from reporter.commands.demo.simulated_trial import PLAN, demo_files
from reporter.commands.project import Project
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


FILES = demo_files()
LINES = FILES[PLAN].decode().splitlines()
VALUES = [
    "",
    '""',
    "-1",
    "0",
    "1e400",
    "nan",
    "true",
    "[]",
    "[1]",
    '["id"]',
    "{}",
    "{ a = 1 }",
    '"arm"',
    '"\\u0000"',
    "2020-01-01",
    '"."',
    '"a.md"',
]


def read(folder, **replaced):
    for name, content in (FILES | replaced).items():
        (folder / name).write_bytes(content)
    with suppress(reporter.InputError):
        assert Project.read(folder / PLAN, None).trial.endpoints


@settings(SEEDED, max_examples=400)
@given(
    edits=st.lists(
        st.tuples(st.integers(0, len(LINES) - 1), st.sampled_from(VALUES) | st.none()), min_size=1, max_size=3
    )
)
def test_an_edited_plan_never_gives_a_traceback(tmp_path, edits):
    lines = list(LINES)
    for place, value in edits:
        lines[place] = "" if value is None else f"{lines[place].partition('=')[0]}= {value}"
    read(tmp_path, **{PLAN: "\n".join(lines).encode()})


@settings(SEEDED, max_examples=300)
@given(
    edits=st.lists(
        st.tuples(
            st.integers(0, 400),
            st.integers(0, 9),
            st.binary(max_size=4) | st.sampled_from([b'"', b",", b"\n", b"1e999"]),
        ),
        max_size=4,
    ),
    end=st.integers(0, 9000),
)
def test_a_damaged_file_never_gives_a_traceback(tmp_path, edits, end):
    content = FILES["simulated-trial.csv"]
    content = content[: content.find(b"\n", end)]
    for start, length, inserted in edits:
        content = content[:start] + inserted + content[start + length :]
    read(tmp_path, **{"simulated-trial.csv": content})
