"""The starting plan."""

import reporter
from tests.support import two_by_two


def test_a_starting_plan_decides_no_direction(refusal):
    rows = two_by_two((5, 20), (9, 20), "no", "yes").assign(**{'odd "name"\n': range(40)}).rename(columns={"y": "died"})
    message = refusal(reporter.init(rows), rows)
    assert {line.split(":")[0] for line in message.splitlines()} == {
        "arms.control",
        "outcomes.primary.event",
        "outcomes.primary.better",
    }
