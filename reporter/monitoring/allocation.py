"""Who is in which arm. Only the closed report reads this, and no message of it names an arm or a row."""

import secrets
import string
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from analyses.core.arrays import Index
from reporter.base.errors import InputError
from reporter.base.files import Locate
from reporter.plan.schema import Arms, Plan
from reporter.tables.column import Column
from reporter.trial.arms import SOME_TREATMENT, arm_labels, named_arms, read_arms
from reporter.trial.dataset import Dataset, Replacement
from reporter.trial.treatment_received import BLANK_MEND, UnclearBlankError, read_received

FEW_ROWS = 40  # up to which an arm may credibly be empty or rare


@dataclass(frozen=True, eq=False)
class Allocation:
    labels: list[str]  # control first; none for a single group
    assigned: Index  # -1 where blank
    received: Index  # -1 where never treated
    planned: list[int]  # each arm's place in the plan's order

    def coded(self, key: dict[str, str]) -> Self:
        """The allocation under the codes of `key`, which gains a random one for each new arm. Codes set the order."""
        for label in (label for label in self.labels if label not in key):
            free = [code for letter in string.ascii_uppercase if (code := f"arm {letter}") not in key.values()]
            key[label] = secrets.choice(free[: sum(each not in key for each in self.labels)])
        order = sorted(range(len(self.labels)), key=lambda arm: (arm > 0, key[self.labels[arm]]))
        places = np.r_[np.argsort(order), -1]
        return type(self)([key[self.labels[arm]] for arm in order], places[self.assigned], places[self.received], order)


def read_allocation(plan: Plan, locate: Locate, data: Replacement, affected: Collection[int] = ()) -> Allocation:
    """Each participant's assigned and received arm. `affected` are those who have an adverse event."""
    dataset = Dataset(plan, locate, data)
    if plan.arms is None:
        one_group = np.zeros(len(dataset.participants.rows), dtype=int)
        return Allocation([], one_group, one_group, [0])
    for key, name in (("column", plan.arms.column), ("received", plan.arms.received)):
        if name and not dataset.everyone.has(name):
            fault = f"{dataset.everyone.file} has no such column. For blinded data, use --open-only."
            raise InputError.at(f"arms.{key}", fault)
    try:
        table = dataset.participants
        column, size = table.column(str(plan.arms.column), "arms.column"), len(table.rows)
        arms = read_arms(_with_those_to_come(column, plan.arms) if size <= FEW_ROWS else column, plan.arms)
        arms = replace(arms, codes=arms.codes[:size])
        received = read_received(replace(table, interim=True), plan.arms, arms, affected)
    except UnclearBlankError:
        raise InputError.at("arms.received", f"is blank for someone with an adverse event. {BLANK_MEND}") from None
    except InputError:
        mend = "List each arm under arms.treatment; or someone who may see the arms can run `reporter check`."
        raise InputError.at("arms", f"the data's arms do not fit the plan. {mend}") from None
    return Allocation(arm_labels(arms.levels), arms.codes, received, list(range(len(arms.levels))))


def _with_those_to_come(column: Column, arms: Arms) -> Column:
    """The column of arms with stand-in rows, so that no arm is empty or rare."""
    seen, named = column.factor([arms.control, *arms.treatment, *arms.labels]).levels, named_arms(arms, [])
    absent = [each for each in named if not any(each.names & level.names for level in seen)]
    unnamed = [level for level in seen if not any(each.names & level.names for each in named)]
    if unnamed and seen[1:] and named[0] in absent:  # that value is more likely the control, spelt otherwise
        return column
    absent = [each for each in absent if not (unnamed and each is SOME_TREATMENT)]
    spellings = [*column.distinct[0], *(each.key if len(each.names) > 1 else each.label for each in absent)]
    cells = np.array([*column.cells, *spellings * FEW_ROWS], dtype=object)
    return replace(column, cells=cells, rows=np.zeros(len(cells), dtype=int))
