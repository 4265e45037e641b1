"""Enrollment, discontinuation and the quality of the data."""

import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.monitored import EVENTS


def test_the_forecast_is_that_of_a_simulated_poisson_process(demo):
    seen = demo.report("2024-06-01", "open")["monitoring"]
    rng, elapsed = np.random.default_rng(0), (date(2024, 6, 1) - date.fromisoformat(seen["enrollment"]["days"][0])).days
    waits = rng.gamma(240 - seen["enrolled"], 1 / rng.gamma(seen["enrolled"] - 0.5, 1 / elapsed, 200_000))
    ends = [(date.fromisoformat(day) - date(2024, 6, 1)).days for day in seen["enrollment"]["forecast"][-1][1:]]
    assert ends == pytest.approx(np.quantile(waits, [0.025, 0.5, 0.975]), abs=1.5)
    assert seen["enrollment"]["p_on_time"] == pytest.approx((waits <= 213).mean(), abs=0.005)


def test_ongoing_is_no_reason_for_leaving(demo):
    before = demo.report("2024-09-06", "open")["monitoring"]
    demo.edit(
        lambda d: d.assign(
            reason=d.reason.mask(d.ended > "2024-09-06", "Ongoing"), ended=d.ended.mask(d.ended > "2024-09-06", "")
        )
    )
    assert demo.report("2024-09-13", "open")["monitoring"]["status"]["discontinued"] == before["status"]["discontinued"]


def test_a_last_contact_beside_ongoing_is_no_discontinuation(demo):
    expected = demo.report("2024-09-06", "open", open_only=True)["monitoring"]["status"]
    shutil.rmtree(demo.out)
    late = demo.rows().ended > "2024-09-06"
    demo.edit(
        lambda rows: rows.assign(ended=rows.ended.mask(late, rows.enrolled), reason=rows.reason.mask(late, "Ongoing"))
    )
    assert demo.report("2024-09-06", "open", open_only=True)["monitoring"]["status"] == expected


def test_a_completion_with_no_date_is_listed(demo):
    demo.edit(lambda rows: rows.assign(ended=rows.ended.mask(rows.index == 0, "")))
    assert demo.report("2024-09-06", "open", open_only=True)["monitoring"]["quality"] == [["completion_undated", "", 1]]


def test_an_unmatched_event_counts_from_its_own_date(demo):
    demo.edit(lambda rows: pd.concat([rows, rows[:1].assign(id="SIM-999", onset="2024-09-10")]), EVENTS)
    flaws = [demo.report(day, "open", open_only=True)["monitoring"]["quality"] for day in ("2024-09-06", "2024-09-13")]
    assert flaws == [[], [["stranger", "", 1]]]
