"""How an outcome's values come from a table or from the plan. `y` has one row a participant, and NaN where missing."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from analyses.core.arrays import Array, Index
from reporter.plan.outcomes.base import Outcome
from reporter.tables.column import Column
from reporter.tables.table import Table

AnOutcome = TypeVar("AnOutcome", bound=Outcome, covariant=True)


class SummaryRows(NamedTuple):
    """Weighted rows that have the sufficient statistics which a plan states."""

    arms: list[str]
    arm: Index
    y: Array
    weights: Array


@dataclass(frozen=True)
class Reader(Generic[AnOutcome]):
    """The reader of one outcome's values. In its methods, `key` is the outcome's place in the plan, for messages."""

    outcome: AnOutcome

    def read(self, table: Table, key: str) -> Array:
        """The outcome of each row of the table, as the model takes it."""
        return self.column(table, key).numbers()

    def column(self, table: Table, key: str) -> Column:
        return table.column(str(self.outcome.column), f"{key}.column")

    def read_by_participant(self, table: Table, person: Index, size: int, key: str) -> tuple[Array, AnOutcome]:
        """The `y` of `size` participants, where `person` gives each row's; and the outcome, with what the rows tell."""
        return self.by_participant(self.read(table, key), table, person, size), self.outcome

    def by_participant(self, values: Array, table: Table, person: Index, size: int) -> Array:
        """The values with one entry for each participant, from one for each row of the table."""
        y = np.full((size, *values.shape[1:]), np.nan)
        y[person] = values
        return y

    def summary_rows(self) -> SummaryRows:
        """The data of an outcome that the plan summarizes."""
        return SummaryRows([], np.empty(0, dtype=int), np.empty(0), np.empty(0))

    def placeholder(self, size: int) -> Array:
        """Outcomes of the right shape and scale, to stand in before any are seen."""
        return np.arange(size) // 2 % 2 * 1.0
