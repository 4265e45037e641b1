"""What a plan needs to be monitored."""

import pytest

import reporter


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("due = 84\n", "", "neither `date` nor `due`"),
        ('baseline = ["age"', 'baseline = ["arm"', "would reach the open report"),
        (
            'harm = { outcome = "pain", prior = "neutral"',
            'harm = { outcome = "rescue", prior = "weak"',
            "a prior that the plan states",
        ),
        ("[0.999, 0.995]", "[0.999, 0.995, 0.99]", "one for each of the 2 looks"),
        ('event = "yes" }', 'event = "grave" }', "does not occur"),
    ],
)
def test_a_plan_that_cannot_be_monitored_is_refused(demo, old, new, words):
    demo.replan(old, new)
    with pytest.raises(reporter.InputError, match=words):
        demo.report("2024-09-06")
    assert not demo.out.exists()
