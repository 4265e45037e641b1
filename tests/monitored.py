"""A running trial, for the tests of monitoring reports."""

import json

import numpy as np
import pandas as pd

import reporter
from reporter.commands.demo.simulated_trial import PLAN
from tests.support import assert_sound, read_page, text_of

PEOPLE, EVENTS = "simulated-trial.csv", "simulated-events.csv"


class Trial:
    """A folder with a plan and its data, to be edited between reports."""

    def __init__(self, folder, plan=PLAN):
        self.folder, self.plan, self.out = folder, folder / plan, folder / "out"

    def rows(self, name=PEOPLE):
        return pd.read_csv(self.folder / name, dtype=str, keep_default_na=False)

    def edit(self, change, name=PEOPLE):
        change(self.rows(name)).to_csv(self.folder / name, index=False)

    def replan(self, old, new):
        assert old in self.plan.read_text()
        self.plan.write_text(self.plan.read_text().replace(old, new))

    def report(self, cutoff, session="closed", formats=(), **options):
        reporter.dsmb(self.plan, cutoff, out=self.out, formats=formats, **options)
        return json.loads((self.out / cutoff / session / "results.json").read_text())

    def text(self, cutoff, session="closed", page_one=False):
        self.report(cutoff, session, "html")
        page = read_page(self.out / cutoff / session / "report.html")
        assert_sound(page)
        return text_of(page.find(".//section") if page_one else page.body)

    def files(self, pattern="2*/**/*"):
        return {str(p.relative_to(self.out)): p.read_bytes() for p in self.out.glob(pattern) if p.is_file()}


def repeat_pain(demo, weeks):
    """Week 8 is primary. `weeks` gives how many have reached each visit."""
    rows, rng = demo.rows(), np.random.default_rng(0)
    visits = [rows[:n].assign(week=f"Week {week}", score=rng.normal(size=n)) for week, n in weeks.items()]
    pd.concat(visits)[["id", "week", "score"]].to_csv(demo.folder / "visits.csv", index=False)
    keys = 'type = "repeated"\nfile = "visits.csv"\ncolumn = "score"\nvisit = "week"\nprimary_visit = "Week 8"'
    demo.replan('type = "continuous"\ncolumn = "pain_week_12"', keys)
