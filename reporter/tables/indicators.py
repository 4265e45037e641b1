"""A column read as an event or its absence."""

import difflib
from collections.abc import Sequence

import numpy as np

from analyses.core.arrays import Array
from reporter.base.errors import InputError
from reporter.base.spelling import identity
from reporter.tables.cells import USUAL_CODE, may_mean_missing, means_missing
from reporter.tables.column import Column
from reporter.tables.levels import Factor, Level

# Where only one of a pair occurs, the other is still a credible value: nobody had the event.
PAIRS = [{"0", "1"}, {"1", "2"}, {"no", "yes"}, {"n", "y"}, {"false", "true"}]
EARLY_EVENTS = 5  # that a running trial may have seen before anyone is known to have had none


def read_indicator(column: Column, event: str, key: str, others: Sequence[str], mend: str) -> Array:
    """1 for the event, 0 otherwise, NaN where missing. There is one other level, unless `others` lists them."""
    factor = column.factor([event, *others])
    place = -1 if _never_happened(column, factor, event) else column.level(factor, event, key)
    rest = [at for at in np.argsort(-factor.counts, kind="stable").tolist() if at != place]
    if others:
        expected = [factor.find(value) for value in others]
    else:
        credible = [at for at in rest if not _is_code(column, factor.levels[at], event)]
        expected = [*sorted(credible, key=lambda at: _implausibility(factor.levels[at], event))[:1]]
    strange = np.isin(factor.codes, [at for at in rest if at not in expected])
    if expected:
        column.refuse(strange, f"is a third value where two are expected. {mend}", or_missing=True)
    real = f"If it means that there was no event, list it under {column.setting('real')}."
    column.refuse(strange, f"is the only value beside the event. {real}", or_missing=True)
    blank = column.cells == ""
    if column.is_real(""):
        return np.where((factor.codes < 0) & ~blank, np.nan, factor.codes == place)
    too_early = column.interim and (factor.codes >= 0).sum() < EARLY_EVENTS
    is_settled = "" in column.declared.missing or too_early
    if place >= 0 and not factor.counts[rest].any() and blank.any() and not is_settled:
        mend = f'If a blank means no event, set {column.setting("real")} = [""]; if it means not known,'
        fault = f'holds only the event and blanks. {mend} {column.setting("missing")} = [""].'
        raise InputError.at(column.place, fault)
    return np.where(factor.codes < 0, np.nan, factor.codes == place)


def _is_code(column: Column, level: Level, event: str) -> bool:
    """Whether a level stands for a missing value, as "Not done" does unless the event is "Done"."""
    if f"not {identity(event)}" in level.names:
        return False
    usual = USUAL_CODE.fullmatch(level.key) and abs(float(level.key)) >= 9 and len(level.names) == 1
    return bool(usual or means_missing(level.label)) and not any(map(column.is_real, level.names))


def _implausibility(level: Level, event: str) -> tuple[bool, int]:
    """A sort key that puts first the likeliest opposite of the event."""
    pairs = [at for at, pair in enumerate(PAIRS) if any({name, identity(event)} == pair for name in level.names)]
    return may_mean_missing(level.label), min(pairs, default=len(PAIRS))


def _never_happened(column: Column, factor: Factor, event: str) -> bool:
    if factor.find(event) is not None or len(factor.levels) != 1:
        return False
    labelled = any(identity(event) in column.names(code) for code in column.value_labels)
    return labelled or is_paired(factor, event) or may_yet_occur(column, factor, event)


def is_paired(factor: Factor, value: str) -> bool:
    """Whether every level is the usual opposite of `value`."""
    return all(any({name, identity(value)} in PAIRS for name in level.names) for level in factor.levels)


def may_yet_occur(column: Column, factor: Factor, value: str) -> bool:
    """Whether the trial is still running, and no level is spelt like `value`."""
    names = [name for level in factor.levels for name in level.names]
    return column.interim and not difflib.get_close_matches(identity(value), names)
