"""Priors from historical controls."""

import pytest

from tests.support import binary, two_by_two

HISTORY = [(23, 107), (12, 44), (19, 51), (9, 39), (39, 139), (6, 20), (9, 78), (10, 35)]


def borrowing(*keys):
    studies = ", ".join(f"{{ events = {events}, total = {total} }}" for events, total in HISTORY)
    return binary("\n".join(["[outcomes.y.priors.historical.borrow]", f"studies = [{studies}]", *keys]))


def test_the_meta_analytic_prior_is_the_published_one(run):
    report = run(borrowing('method = "meta_analytic"'), two_by_two((8, 30), (4, 30)))
    prior = report.results.outcomes[0].priors[0].borrowing
    # From 400,000 draws of JAGS, with a Monte Carlo error of 0.0002. A short run of RBesT gave 0.255 and 0.086.
    assert (prior.mean, prior.sd) == pytest.approx((0.2579, 0.0872), abs=0.001)
    assert prior.central_95 == pytest.approx((0.11, 0.46), abs=0.012)


def test_a_robust_prior_yields_to_conflicting_controls(run):
    agreeing, conflicting = (
        run(borrowing('method = "meta_analytic"'), two_by_two((events, 60), (10, 60))).results.borrowed[0].weight
        for events in (15, 55)
    )
    assert agreeing > 0.9
    assert conflicting < 0.1
