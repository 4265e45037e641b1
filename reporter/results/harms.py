"""Adverse events, counted by group."""

from reporter.results.record import Printed, Record


class ExcessRisk(Printed):
    """The shrunken odds ratio of one term."""

    group: int
    p: float  # of a higher risk than with control


class Harm(Record):
    label: str  # blank where not coded or graded
    system: str
    participants: list[int]  # by group
    shares: list[float | None]
    events: list[int]
    all_participants: int
    all_events: int
    excess: list[ExcessRisk] = []


class Harms(Record):
    n: list[int]
    total: int
    as_treated: bool
    any: Harm
    serious: Harm | None
    fatal: Harm | None
    severities: list[Harm]  # the worst first; participants count under their worst
    systems: list[Harm]
    terms: list[Harm]
