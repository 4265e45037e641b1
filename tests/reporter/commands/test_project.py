"""Whatever the plan and the data, reading them gives a trial or an `InputError`."""

from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import reporter
from reporter.commands.demo.simulated_trial import PLAN, demo_files
from reporter.commands.project import Project

SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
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
