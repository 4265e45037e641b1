"""Rows that are no further participant, as shown by an identifier which the plan does not name."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from reporter.base.spelling import folded
from reporter.tables.cells import NOT_A_NUMBER
from reporter.tables.table import IDENTIFIER, IMPUTATION, Table
from reporter.tables.total_rows import refuse_total_without_identifier

REFUSED_SHARE = 0.25  # of the rows; fewer repeats are usually slips
FEWEST = 5  # distinct values, for a column to be one of identifiers


def refuse_repeated_participants(table: Table, used: Collection[str]) -> None:
    """Stop where many rows share an identifier, and note where a few do. The `used` columns have other roles."""
    for name in (name for name in table.names if IMPUTATION.fullmatch(folded(name))):
        if len((column := table.column(name, name)).distinct[0]) > 1:
            mend = "Choose the original rows with data.where, and let the outcome's `missing` impute them."
            raise column.error(column.is_filled, f"numbers several imputed copies of the participants. {mend}")
    names = [name for name in table.names if IDENTIFIER.fullmatch(folded(name)) and table.names.count(name) == 1]
    unique_in_study = [name for name in names if folded(name) == "usubjid"]  # SUBJID may restart at each site
    for name in unique_in_study or names:
        if folded(name) in map(folded, used):
            continue
        column = table.column(name, name)
        cells = column.cells.tolist()
        refuse_total_without_identifier(table, column)
        if len(counts := Counter(cells)) in (*range(FEWEST), len(cells)):
            continue
        repeats = {cell for cell, count in counts.items() if count > 1 and folded(cell) not in NOT_A_NUMBER}
        repeated = np.array([cell in repeats for cell in cells])
        if repeated.mean() >= REFUSED_SHARE:
            fault = f"repeats: {len(cells):,} rows have {len(counts):,} identifiers"
            mend = "Choose one row for each with data.where, or sum them up in one."
            other = "If each row is a different participant, add a column of unique identifiers and name it as data.id."
            raise column.error(repeated, f"{fault}, and each row would count as a participant. {mend} {other}")
        column.note("repeated", repeated)
