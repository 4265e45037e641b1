"""The two columns of a time to an event."""

import re
from collections.abc import Sequence

import numpy as np

from analyses.core.arrays import Array
from reporter.base.spelling import folded, identity
from reporter.base.time_units import SECONDS, seconds_in
from reporter.tables.cells import USUAL_CODE
from reporter.tables.column import Column
from reporter.tables.indicators import read_indicator

DAY_NUMBERS = (14_600, 55_000)  # dates from 2000 to 2050, as SAS, Stata and Excel count them; as days, over 40 years


def read_times(column: Column) -> Array:
    """Each row's time of follow-up; NaN where missing."""
    times = column.numbers()
    column.refuse(times < 0, "is a negative time. Correct it.", or_missing=True)
    present, (first, last) = times[~np.isnan(times)], DAY_NUMBERS
    in_days = (seconds_in(column.declared.unit) or np.inf) >= SECONDS["day"] and column.declared.type != "numeric"
    if in_days and present.size and first <= present.min() and present.max() <= last:
        column.refuse_dates(f'If they are no day numbers, set {column.setting("type")} = "numeric".')
    return times


def read_status(column: Column, event: str, censored: Sequence[str], key: str) -> Array:
    """1 for the event, 0 for censoring, NaN where missing. ADaM's CNSR may number the reasons for censoring."""
    if not censored and folded(column.name) == "cnsr" and identity(event) == "0":
        codes = [level.key for level in column.factor().levels if re.fullmatch(r"[1-9]\d?", level.key)]
        censored = [code for code in codes if len(code) == 1 or not USUAL_CODE.fullmatch(code)]
    mend = f"Correct it, or list every value that means censoring under {key}.censored."
    return read_indicator(column, event, f"{key}.event", censored, mend)
