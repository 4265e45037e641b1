"""A participant's values from their other rows, as where REDCap gives each event a row of its own."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from analyses.core.arrays import Index
from reporter.base.spelling import Cell, folded, identity
from reporter.plan.schema import Plan
from reporter.tables.cells import NOT_A_NUMBER
from reporter.tables.table import Table


def with_other_rows(kept: Table, everyone: Table, identifier: str, name: str, outcomes: Collection[str]) -> Table:
    """The `kept` table, with a column from the rows that its `where` chooses, or from any other if it is blank.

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
    columns = {**kept.cells, place: np.array(cells, dtype=object)}
    return replace(kept, cells=columns, origins={**kept.origins, place: rows})


def refuse_lost_participants(kept: Table, everyone: Table, plan: Plan) -> None:
    """Stop where `data.where` chooses a visit that some lack: they would vanish, and not count as missing."""
    identifiers = everyone.column(str(plan.data.id), "data.id")
    people, person = np.unique(identifiers.texts, return_inverse=True)
    lost = ~np.isin(people, ["", *kept.column(str(plan.data.id), "data.id").texts])

    def has_any(rows: Index) -> Index:
        return np.bincount(person, rows) > 0

    for name, values in plan.data.where.items():
        column = everyone.column(name, f"data.where.{name}")
        chosen = column.is_among(values, f"data.where.{name}")
        if not (has_any(chosen) & has_any(~chosen & column.is_filled)).any():  # it chooses people, not visits
            lost &= has_any(chosen)
    if plan.arms and plan.arms.column and lost.any():
        arms = set(map(identity, kept.column(plan.arms.column, "arms.column").distinct[0])) - NOT_A_NUMBER
        lost &= has_any(everyone.column(plan.arms.column, "arms.column").holds(arms))
    if lost.any():
        fault = f"has no row under data.where, which would leave out {lost.sum():,} of the participants unseen."
        mend = "Choose a visit that everyone has, and give each outcome its own `file` and `where`."
        otherwise = "If they are meant to be left out, say who remains under data.population."
        raise identifiers.error(lost[person], f"{fault} {mend} {otherwise}")
