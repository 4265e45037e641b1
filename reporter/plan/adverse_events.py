"""Where a trial's adverse events are."""

from reporter.plan.section import Section, Values
from reporter.plan.source import Flag, Source


class Severity(Section):
    column: str
    levels: Values


class AdverseEvents(Source):
    term: str
    system: str | None = None
    onset: str | None = None
    severity: Severity | None = None
    serious: Flag | None = None
    fatal: Flag | None = None
    hospitalized: Flag | None = None

    @property
    def columns(self) -> list[str]:
        parts = (self.severity, self.serious, self.fatal, self.hospitalized)
        named = filter(None, [self.term, self.system, self.onset])
        return [*named, *self.where, *(each.column for each in parts if each)]
