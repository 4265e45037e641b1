"""Posterior draws that another tool has saved."""

import numpy as np

from analyses.core.arrays import Array
from reporter.base.errors import InputError
from reporter.base.files import Locate
from reporter.plan.questions import ExternalDraws
from reporter.tables.readers import read_table

FEWEST = 100


def read_draws(named: ExternalDraws, locate: Locate, key: str) -> Array:
    column = read_table(locate(named.file), [named.column]).column(named.column, f"{key}.column")
    values = column.numbers()
    column.refuse(np.isnan(values), "is not a draw. Remove that row.")
    if len(values) < FEWEST or np.ptp(np.quantile(values, [0.2, 0.8])) == 0:
        raise InputError.at(key, f"needs {FEWEST} or more draws that vary. Save the whole chain.")
    return values
