"""Impossible summaries, beliefs and hypotheses are refused."""

import pytest

from tests.summaries import COUNTS, ESTIMATE, NORMAL, ONE


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        (COUNTS.replace("events = 20", "events = 120"), "counts.a.events: is 120, above the total of 100"),
        (ONE.replace("= 4", "= 51"), "above the total of 50"),
        (COUNTS.replace('control = "a"', 'control = "c"'), '"c" has no summaries'),
        (COUNTS + 'adjust = ["age"]', "needs rows of data"),
        (COUNTS + "priors.p.effect = { between = [1.0, 0.85], probability = 0.9 }", "the range is reversed"),
        (COUNTS + "priors.p.effect = { between = [-0.5, 0.5], probability = 0.9 }", "on the scale that readers see"),
        (COUNTS + "priors.p.intercept = { between = [40, 60], probability = 0.9 }", "Write 0.4 for 40%"),
        (
            COUNTS + "priors.p.effect = { below = 1, probability = 0.8, mode = 1.5 }",
            "no distribution meets this belief",
        ),
        (ONE + "priors.p.effect = { below = 0.5, probability = 0.8, mode = 0.7 }", "no distribution meets this belief"),
        (ONE + 'priors.p.effect = { quantiles = { "10%" = 0.6, "90%" = 0.2 } }', "no distribution meets this belief"),
        (ONE + "priors.p.effect = { mean = 0.1, sd = 0.1 }", "alpha, beta"),
        (ONE + "important = 0.1", 'does not apply to type = "proportion"'),
        (COUNTS + "family = { powered_for = 1.5 }", "must be a benefit: lower than 1"),
        (NORMAL + "hypotheses = { a = { below = 5 }, b = { above = 0 } }", "hypotheses.b: overlaps `a`"),
        (
            NORMAL + "hypotheses = { a = { below = 0, probability = 0.5 }, b = { above = 0, probability = 0.7 } }",
            "add up to 1",
        ),
        (NORMAL + 'success = { aim = "equivalence", probability = 0.9 }', "success.margin: is missing"),
        (ESTIMATE + 'measure = "odds_ratio"\nestimate = 2\nse = 1', "`log_estimate` with `se`"),
        (ESTIMATE + 'measure = "odds_ratio"\nestimate = 2\nci = [3, 1]', "lower limit first"),
    ],
)
def test_impossible_input(refusal, plan, words):
    assert words in refusal(plan)
