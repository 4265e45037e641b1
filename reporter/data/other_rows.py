"""A participant's values from their other rows, as where REDCap gives each event a row of its own."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from reporter.data.cells import NOT_A_NUMBER, Cell, folded, identity
from reporter.data.table import Table


def with_other_rows(kept: Table, everyone: Table, identifier: str, name: str, outcomes: Collection[str]) -> Table:
    """`kept`, with the column `name` from the rows that its `where` chooses, or from any other if it is all blank.

    A column that is blank only for some stays so: their other rows may be later visits.
    """
    column = kept.column(name, name)
    where, key = column.declared.where, column.setting("where")
    if not where and any(folded(cell) not in NOT_A_NUMBER for cell in column.cells):
        return kept
    source = everyone.where(where, key)
    values, people = source.column(name, name), source.column(identifier, "data.id").texts
    wanted = {person: at for at, person in enumerate(kept.column(identifier, "data.id").texts)}
    filled = ~values.holds(NOT_A_NUMBER) & np.array([person in wanted for person in people])
    cells: list[Cell] = [""] * len(kept.rows)
    rows, differs = kept.rows.copy(), np.zeros(len(people), dtype=bool)
    for at in np.flatnonzero(filled).tolist():
        place = wanted[people[at]]
        if cells[place] == "":
            cells[place], rows[place] = values.cells[at], values.rows[at]
        differs[at] = identity(cells[place]) != identity(values.cells[at])
    mend = f"Choose the rows that hold it with {key}, written like data.where."
    if differs.any():
        raise values.error(differs, f"is a second value for its participant. {mend}")
    if filled.any() and not where and folded(name) in map(folded, outcomes):
        raise values.error(filled, f"is blank in the rows of data.where, and holds an outcome in these. {mend}")
    values.note("other_rows", filled, values=())
    place = kept.names.index(column.name)
    return replace(
        kept, cells={**kept.cells, place: np.array(cells, dtype=object)}, origins={**kept.origins, place: rows}
    )
