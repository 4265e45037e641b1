"""A year of weekly reports on the CDISC pilot, and one week's cost beside the sufentanil manuscript's, all in HTML."""

import tempfile
from datetime import date, timedelta

import reporter
from tests.benchmarks import timing
from tests.support import shared

if __name__ == "__main__":
    plan, weeks = shared("plans", "cdisc-pilot.toml"), [date(2012, 7, 13) + timedelta(weeks=n) for n in range(53)]
    manuscript = timing.reporter("manuscript", shared("plans", "sufentanil.toml"), "--format", "html")
    week = timing.reporter("dsmb", plan, "--cutoff", weeks[-1], "--format", "html")
    costs = dict(
        zip(("sufentanil manuscript", "week 53 alone"), timing.side_by_side([manuscript, week], 3), strict=True)
    )
    with tempfile.TemporaryDirectory() as out:
        for cutoff in weeks[:-1]:
            reporter.dsmb(plan, cutoff, out=out, formats="html")
        after = timing.once([*week[:-1], out]).seconds
    for name, cost in costs.items():
        print(f"{name}: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB")
    print(f"week 53 after 52 reports: {after:.2f} s")
