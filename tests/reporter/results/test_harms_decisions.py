"""Which adverse events a report calls signals."""

from reporter.results.harms import ExcessRisk, Harm, Harms, Signal


def term(control, treated, p):
    excess = [ExcessRisk(measure="odds_ratio", point=1, interval=(0.5, 2), decimals=2, group=1, p=p)]
    counts, total = [control, treated], control + treated
    shares = [control / 50, treated / 100]
    totals = {"all_participants": total, "all_events": total}
    return Harm(label="", system="", participants=counts, shares=shares, events=counts, excess=excess, **totals)


def harms(*terms):
    unused = {"any": term(0, 0, 0), "serious": None, "fatal": None, "severities": [], "systems": []}
    return Harms(n=[50, 100], total=150, as_treated=False, terms=terms, **unused)


def test_the_leading_signal_is_the_most_probable_true_excess_among_enough_participants():
    too_few, same_share = term(0, 2, 0.999), term(5, 10, 0.998)
    found = harms(term(1, 9, 0.96), too_few, same_share, term(0, 3, 0.97), term(2, 5, 0.6))
    assert [signal.term for signal in found.signals] == [3, 0, 4]
    assert (found.leading_signal, found.no_probable_excess) == (Signal(term=3, group=1, p=0.97), False)


def test_a_signal_leads_from_95_percent():
    at, below = harms(term(1, 9, 0.95)), harms(term(1, 9, 0.949))
    assert (at.leading_signal.p, at.no_probable_excess) == (0.95, False)
    assert (below.leading_signal, below.no_probable_excess) == (None, True)


def test_nothing_is_said_if_no_term_was_judged_or_a_probable_one_has_no_excess_of_its_own():
    for found in (harms(), harms(term(0, 2, 0.5)), harms(term(5, 10, 0.99))):
        assert (found.signals, found.leading_signal, found.no_probable_excess) == ([], None, False)


def test_the_rules_are_those_of_format_1():
    """A record of that format is given today's on reading. If they change, it must be given these instead."""
    shrinkage = {"degrees_of_freedom": 4, "center_sd": 1, "spread_scale": 1}
    assert harms().rules == {"signal_probability": 0.95, "fewest_affected": 3} | shrinkage
