"""Each guideline is judged on the outcomes of its own day."""

import pandas as pd

from tests.monitored import repeat_pain


def test_a_look_is_judged_as_of_its_day_however_late_the_report(demo):
    early, late = demo.report("2024-08-01"), demo.report("2024-12-01")
    assert early["looks"][0] == late["looks"][0]
    assert late["new_looks"] == [2]
    assert [look["readings"][0]["threshold"] for look in late["looks"]] == [0.999, 0.995]
    assert {each["rule"] for each in late["readings"] if each["applies"]} == {"harm"}
    assert late["path"][0]["readings"] == early["readings"]


def test_a_later_visit_that_few_have_reached_stops_no_guideline(demo):
    repeat_pain(demo, {4: 60, 8: 40, 12: 1})
    assert None not in [each["value"] for each in demo.report("2024-09-06")["readings"]]


def test_the_final_analysis_takes_in_late_visits(demo):
    demo.edit(lambda rows: rows.assign(day=pd.to_datetime(rows.enrolled) + pd.Timedelta(days=90)))
    demo.replan('column = "pain_week_12"', 'column = "pain_week_12"\ndate = "day"')
    results = demo.report("2025-06-01")
    (final,) = results["looks"][-1]["readings"]
    assert final["value"] == results["estimates"][0]["p_benefit"]
