"""Baseline variables, and the columns that they add to a model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from analyses.core.arrays import Array, Index
from reporter.plan.data_source import Variable
from reporter.tables.categories import MANY_LEVELS, is_categorical, read_categories
from reporter.tables.column import Column


@dataclass(frozen=True)
class Term:
    """What one coefficient belongs to."""

    covariate: "Covariate"
    level: str | None = None
    reference: str | None = None


@dataclass(frozen=True, eq=False)
class Covariate:
    """A baseline variable, numeric or categorical, with one value for each participant."""

    name: str  # as the plan has it
    label: str
    unit: str | None
    values: Array  # numbers, or places in `levels`; NaN where missing
    levels: list[str] | None

    @classmethod
    def read(cls, name: str, column: Column, grouping: bool = False) -> "Covariate":
        """The column as numbers or as categories. One for `grouping` is always categorical."""
        if not grouping and not is_categorical(column):
            values = column.numbers(f'If the column holds categories, set {column.setting("type")} = "categorical".')
            distinct = np.unique(values[~np.isnan(values)])
            may_be_codes = 2 < len(distinct) <= MANY_LEVELS and np.isin(distinct, range(MANY_LEVELS + 1)).all()
            if may_be_codes and not (column.declared.type or column.declared.unit):
                column.notes.add("slope", column.file, column=column.name, values=[column.setting("type")])
            return cls(name, column.label, column.declared.unit, values, None)
        factor = read_categories(column)
        codes = np.where(factor.codes < 0, np.nan, factor.codes)
        return cls(name, column.label, None, codes, [level.label for level in factor.levels])

    @classmethod
    def placeholders(cls, names: list[str], variables: Mapping[str, Variable], size: int) -> list["Covariate"]:
        """Unrelated columns with an SD of 1, to stand in before there are data."""
        values = np.random.default_rng(0).standard_normal((len(names), size))
        declared = [variables.get(name, Variable()) for name in names]
        return [
            cls(name, variable.label or name.replace("_", " "), variable.unit, each / each.std(ddof=1), None)
            for name, variable, each in zip(names, declared, values, strict=True)
        ]

    def among(self, rows: Index) -> "Covariate":
        """The covariate in these rows alone."""
        return replace(self, values=self.values[rows])

    def columns(self, rows: Index) -> tuple[Array, list[Term]]:
        """Its columns of the design matrix: for a category, an indicator of each level in `rows` but the first."""
        values = self.values[rows, None]
        if self.levels is None or np.ptp(values) == 0:  # a constant stays, to be refused by name
            return values, [Term(self)]
        reference, *others = np.unique(values).astype(int)
        return (values == others).astype(float), [Term(self, self.levels[at], self.levels[reference]) for at in others]
