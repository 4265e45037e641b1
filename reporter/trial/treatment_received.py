"""Which treatment each participant received, and so under which arm their adverse events count."""

from collections.abc import Collection

import numpy as np

from analyses.core.arrays import Index
from reporter.base.errors import InputError
from reporter.base.spelling import identity
from reporter.plan.schema import Arms
from reporter.tables.levels import Factor
from reporter.tables.table import Table
from reporter.trial.arms import UNASSIGNED

UNTREATED = {"not treated", "nottrt", "untreated", "never treated", "not dosed", "never dosed", "no treatment", "none"}
UNTREATED |= UNASSIGNED
BLANK_MEND = 'Set arms.untreated = [""] if a blank means never treated, or arms.untreated = [] if it means as assigned.'


class UnclearBlankError(InputError):
    """A blank as the treatment received may mean none, or as assigned."""


def read_received(table: Table, plan: Arms, arms: Factor, affected: Collection[int]) -> Index:
    """The arm whose treatment each row received, or -1 for none. The `affected` rows have an adverse event."""
    if plan.received is None:
        return arms.codes
    column = table.column(plan.received, "arms.received")
    found = column.factor([*(level.key for level in arms.levels), *(plan.untreated or [])])
    places = [next((at for at, arm in enumerate(arms.levels) if arm.names & level.names), -1) for level in found.levels]
    received, blank = np.array([*places, -1])[found.codes], found.codes < 0
    untreated = {identity(value) for value in plan.untreated or []}
    strange = (received < 0) & ~blank & ~column.holds(UNTREATED | untreated)
    mend = "Write the arm whose treatment was received, or if there was none list it under arms.untreated."
    column.refuse(strange, f"is not an arm. {mend}", or_missing=True)
    blank &= arms.codes >= 0
    if plan.untreated is None:
        with_event = blank & np.isin(np.arange(len(blank)), list(affected))
        usual = np.array([2 * blank[arms.codes == arm].sum() > count for arm, count in enumerate(arms.counts)])
        doubts = {"the participant has an adverse event": with_event}
        if not column.interim:
            doubts["so is most of the arm"] = blank & usual[arms.codes]
        for doubt, rows in doubts.items():
            if rows.any():
                raise UnclearBlankError(column.error(rows, f"is blank, and {doubt}. {BLANK_MEND}").problems)
    elif "" not in untreated:
        received = np.where(blank, arms.codes, received)
    return received


def safety_arms(received: Index, assigned: Index, affected: Collection[int]) -> Index:
    """The arm received, or the assigned one for anyone untreated who has an adverse event, so that none is lost."""
    return np.where((received < 0) & np.isin(np.arange(len(received)), list(affected)), assigned, received)
