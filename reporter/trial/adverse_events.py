"""Adverse events, one for each row of their file."""

import re
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from analyses.core.arrays import Index
from reporter.base.errors import NoRowsError
from reporter.base.spelling import folded, identity
from reporter.plan.data_source import AdverseEvents, Flag
from reporter.tables.cells import NOT_A_NUMBER
from reporter.tables.column import Column
from reporter.tables.dates import read_periods
from reporter.tables.indicators import is_paired, may_yet_occur
from reporter.tables.levels import Factor
from reporter.tables.table import ANY_EVENT, VERBATIM, Table
from reporter.trial.dataset import Dataset

KEY = "adverse_events"
AFFIRMATIONS, DENIALS = {"y", "yes", "true"}, {"n", "no", "0", "false"}
UNKNOWNS = {"u", "unk", "unknown", "na", "n/a"}
EVENT_WORDS = ["ae", "event", "adverse event", "adverse effect", "adverse reaction", "side effect", "side-effect"]
NO_EVENT = {"not applicable", "-"} | {
    denial + verb
    for denial in ["no", "none", "nil", "nothing", *(f"no {word}{s}" for word in EVENT_WORDS for s in ("", "s"))]
    for verb in ("", " reported", " to report", " observed", " recorded", " noted", " occurred", " experienced")
}
FLAGS = ("serious", "fatal", "hospitalized")
DEATH, NEGATED = r"fatal|death|dead|died|deceased|expired|\b5\b", r"^(non|not )"


@dataclass(frozen=True)
class Event:
    """One adverse event."""

    person: int
    term: str  # blank if not coded
    system: str
    onset: tuple[float, float]  # its earliest and latest possible day; NaN if unknown
    severity: str  # as the plan spells it; blank if unknown
    marked_serious: bool
    fatal: bool
    hospitalized: bool

    @property
    def serious(self) -> bool:
        """Death and admission to hospital are serious by definition (ICH E2A), whatever the file says."""
        return self.marked_serious or self.fatal or self.hospitalized


def read_events(plan: AdverseEvents, dataset: Dataset) -> list[Event]:
    try:
        table, person = dataset.rows_of(plan, KEY, repeats=True)
    except NoRowsError:
        return []
    flags = np.array([_marked(table, getattr(plan, name), f"{KEY}.{name}") for name in FLAGS])
    is_event = flags.any(axis=0) | _describes_event(table, plan, dataset.shares_file(plan))
    table.note_rows("no_event", ~is_event)
    if not is_event.any():
        return []
    table, person, flags = table.take(is_event), person[is_event], flags[:, is_event].tolist()
    blank = [""] * len(person)
    terms = labels_in(table, plan.term, f"{KEY}.term") if plan.term else blank
    systems = labels_in(table, plan.system, f"{KEY}.system") if plan.system else blank
    onsets = np.full((2, len(person)), np.nan)
    if plan.onset:
        onsets = read_periods(table.column(plan.onset, f"{KEY}.onset"), table.dates)
    severities = blank
    if plan.severity:
        column = table.column(plan.severity.column, f"{KEY}.severity.column")
        factor = column.factor(plan.severity.levels)
        known = {factor.find(level): level for level in plan.severity.levels}
        fault = f"is not in {KEY}.severity.levels. Correct it, or add it there in its order."
        _refuse_others(column, factor, known, fault)
        severities = [known.get(code, "") for code in factor.codes.tolist()]
    table.column(plan.term, KEY).note("uncoded", np.array([not term for term in terms]), values=())
    rows = zip(person.tolist(), terms, systems, zip(*onsets.tolist(), strict=True), severities, *flags, strict=True)
    return [Event(*row) for row in rows]


def _describes_event(table: Table, plan: AdverseEvents, shares_file: bool) -> Index:
    """The rows that say anything of an event. An export may also have one for each participant or form without any.

    In a file of events alone, even "not serious" tells of one, unless the term is "None".
    """

    def filled(name: str | None, key: str, nothing: set[str]) -> Index:
        if name is None:
            return np.zeros(len(table.rows), dtype=bool)
        return ~table.column(name, f"{KEY}.{key}").holds(NOT_A_NUMBER | nothing)

    term = table.column(plan.term, f"{KEY}.term")
    denied = term.holds(NO_EVENT - {"-"}) | (term.holds({"0", "n"}) & (not term.value_labels))
    for name in table.names:
        if ANY_EVENT.fullmatch(folded(name)) and table.names.count(name) == 1:
            denied |= table.column(name, name).holds(DENIALS) & term.holds(NOT_A_NUMBER)
    described = (filled(plan.term, "term", NO_EVENT) & ~denied) | filled(plan.system, "system", NO_EVENT)
    described |= filled(plan.severity.column if plan.severity else None, "severity.column", NO_EVENT | {"0"})
    for name in table.names:
        match = VERBATIM.fullmatch(folded(name))
        if match and (match["certain"] or not shares_file) and table.names.count(name) == 1:
            is_key = folded(name) == "aeseq"  # which numbers a row with no event too
            described |= filled(name, "term", NO_EVENT | DENIALS) & ~(denied & is_key)
    hinted = filled(plan.onset, "onset", NO_EVENT)
    for key in () if shares_file else FLAGS:
        if (flag := getattr(plan, key)) and "___" not in flag.column:  # REDCap's checkboxes are 0 in any row
            hinted |= filled(flag.column, f"{key}.column", set())
    return described | (hinted & ~denied)


def labels_in(table: Table, name: str, key: str) -> list[str]:
    """Each row's value in its usual spelling, or blank."""
    return table.column(name, key).factor().row_labels


def _refuse_others(column: Column, factor: Factor, known: Container[int | None], fault: str) -> None:
    """To pass over a value could hide the worst of the events."""
    others = [at for at, level in enumerate(factor.levels) if at not in known and not level.names & UNKNOWNS]
    column.refuse(np.isin(factor.codes, others), fault, or_missing=True)


def _marked(table: Table, flag: Flag | None, key: str) -> list[bool]:
    """Whether each row has the flag's mark. Every spelling of yes is one mark."""
    if flag is None:
        return [False] * len(table.rows)
    column = table.column(flag.column, f"{key}.column")
    factor = column.factor([flag.event])
    spellings = [{name.rstrip(".") for name in level.names} for level in factor.levels]
    yeses, noes = ([at for at, names in enumerate(spellings) if names & words] for words in (AFFIRMATIONS, DENIALS))
    if identity(flag.event) in AFFIRMATIONS and (yeses or noes):
        _refuse_others(column, factor, [*yeses, *noes], "is neither yes nor no. Write the one that it means.")
        return list(map(bool, np.isin(factor.codes, yeses)))
    if factor.find(flag.event) is None and not yeses and _may_be_absent(column, factor, flag.event, key):
        return [False] * len(table.rows)
    return list(map(bool, factor.codes == column.level(factor, flag.event, f"{key}.event")))


def _may_be_absent(column: Column, factor: Factor, mark: str, key: str) -> bool:
    """Whether it is credible that no event has the mark, rather than that the file spells it otherwise."""
    names = [" ".join(level.names) for level in factor.levels]
    if identity(mark) not in DENIALS and all(level.names & (DENIALS | UNKNOWNS) for level in factor.levels):
        return True
    if key.endswith(".fatal") and may_yet_occur(column, factor, mark):  # among the outcomes of a running trial
        return not any(re.search(DEATH, name) for name in names)
    return all(re.search(NEGATED, name) for name in names) or is_paired(factor, mark)
