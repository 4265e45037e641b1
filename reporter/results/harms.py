"""Adverse events, counted by group."""

from analyses.methods.safety_signals import CENTER_SD, DF, SPREAD_SCALE
from reporter.plan.claims import HIGH
from reporter.results.record import Printed, Record, decided

RULES: dict[str, float] = {
    "signal_probability": HIGH,
    "fewest_affected": 3,  # in the two arms; with fewer, a term's probability is only that of all the others
    "degrees_of_freedom": DF,  # this and the rest describe the shrinkage across terms
    "center_sd": CENTER_SD,
    "spread_scale": SPREAD_SCALE,
}


class ExcessRisk(Printed):
    """The shrunken odds ratio of one term."""

    group: int
    p: float  # of a higher risk than with control


class Harm(Record):
    """The counts of one kind of adverse event: a term, a body system, a severity, or any at all."""

    label: str  # blank where not coded or graded
    system: str
    participants: list[int]  # by group
    shares: list[float | None]
    events: list[int]
    all_participants: int
    all_events: int
    excess: list[ExcessRisk] = []


class Signal(Record):
    """A term that affected a greater share of an arm than of control."""

    term: int  # its place in `terms`
    group: int
    p: float


def judged_excess(term: Harm, rules: dict[str, float]) -> list[ExcessRisk]:
    """Those of a term's comparisons that affected enough participants to be given."""
    counts = term.participants
    return [each for each in term.excess if counts[0] + counts[each.group] >= rules["fewest_affected"]]


def _signals(terms: list[Harm], rules: dict[str, float]) -> list[Signal]:
    signals = [
        Signal(term=at, group=each.group, p=each.p)
        for at, term in enumerate(terms)
        for each in judged_excess(term, rules)
        if (term.shares[each.group] or 0) > (term.shares[0] or 0)
    ]
    return sorted(signals, key=lambda signal: -signal.p)


def _leading_signal(signals: list[Signal], rules: dict[str, float]) -> Signal | None:
    return next((signal for signal in signals if signal.p >= rules["signal_probability"]), None)


def _no_probable_excess(terms: list[Harm], rules: dict[str, float]) -> bool:
    chances = [each.p for term in terms for each in judged_excess(term, rules)]
    return bool(chances) and max(chances) < rules["signal_probability"]


class Harms(Record):
    n: list[int]
    total: int
    as_treated: bool
    any: Harm
    serious: Harm | None
    fatal: Harm | None
    severities: list[Harm]  # the worst first; participants count under their worst
    systems: list[Harm]
    terms: list[Harm]  # the most frequent first
    rules: dict[str, float] = decided(lambda: {name: float(each) for name, each in RULES.items()})
    signals: list[Signal] = decided(_signals)  # the most probable first
    leading_signal: Signal | None = decided(_leading_signal)  # the first, if its probability is high
    no_probable_excess: bool = decided(_no_probable_excess)  # some terms were judged, and none has a high one
