"""Where rows come from, and what their columns mean, for participants and for adverse events."""

from collections.abc import Iterator
from typing import Literal

from reporter.plan.section import Fault, Section, Text, Value, Values


class Source(Section):
    """The keys that choose a file's rows, and say how its numbers and dates are written."""

    file: str | None = None
    sheet: str | None = None
    where: dict[str, Values] = {}
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy"] | None = None

    @property
    def is_separate(self) -> bool:
        """Whether the rows come from elsewhere than the participants' file."""
        return self.file is not None or self.sheet is not None


class Variable(Section):
    """One entry under [variables]: how a column is to be read and labelled."""

    label: Text | None = None
    unit: Text | None = None
    type: Literal["numeric", "categorical"] | None = None
    levels: dict[str, Text] | None = None
    missing: Values = []
    real: Values = []
    duration: Literal["h:mm", "m:ss"] | None = None
    where: dict[str, Values] = {}

    def faults(self) -> Iterator[Fault]:
        if self.levels and self.type == "numeric":
            yield "levels", 'does not go with type = "numeric". Keep one.'
        for value in sorted({*self.missing} & {*self.real}):
            yield "real", f"has {value}, which is also under `missing`. Keep one."


class Flag(Section):
    """A column, and the value in it that marks an event."""

    column: str
    event: Value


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
