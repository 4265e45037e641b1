"""A file's rows, with columns found by name whatever their case or padding."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import Self

import numpy as np

from analyses.arrays import Index
from reporter.data.cells import Cell, folded, number, tidy
from reporter.data.column import Column
from reporter.errors import InputError, Problems, quoted, suggest
from reporter.plan.source import Variable


@dataclass(frozen=True)
class Table:
    file: str
    names: Sequence[str]
    cells: Sequence[Index]  # one array of cells for each name
    rows: Index  # each row's number as the user sees it
    decimal: str | None = None  # as the plan states it
    usual_decimal: str | None = "."  # assumed where no cell settles it; None if the kind of file gives no lead
    labels: Mapping[str, str] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[Cell, str]] = field(default_factory=dict)
    variables: Mapping[str, Variable] = field(default_factory=dict)

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.names)

    def column(self, name: str, key: str) -> Column:
        """The column that the plan's `key` names."""
        places = [place for place, each in enumerate(self.names) if tidy(each) == tidy(name)]
        places = places or [place for place, each in enumerate(self.names) if folded(each) == folded(name)]
        if not places:
            raise InputError.at(
                key, f"{self.file} has no column {quoted(name)}. {suggest(name, filter(None, self.names))}"
            )
        if len(places) > 1:
            raise InputError.at(key, f"{self.file} has {len(places)} columns named {quoted(name)}. Rename all but one.")
        header = self.names[places[0]]
        return Column(
            file=self.file,
            name=header,
            cells=self.cells[places[0]],
            rows=self.rows,
            decimal=lambda: self._decimal,
            stored_label=self.labels.get(header),
            value_labels=self.value_labels.get(header, {}),
            declared=next((each for key, each in self.variables.items() if folded(key) == folded(name)), Variable()),
        )

    @cached_property
    def _decimal(self) -> str | None:
        """The decimal mark: as stated, or as the cells that can be read only one way have it."""
        if self.decimal:
            return self.decimal
        marks = set()
        for text in _marked(chain.from_iterable(column[:2000] for column in self.cells)):
            fitting = [mark for mark in ".," if number(text, mark) is not None]
            marks.update(fitting if len(fitting) == 1 else [])
        return self.usual_decimal if not marks else marks.pop() if len(marks) == 1 else None

    def take(self, kept: Index) -> Self:
        return replace(self, cells=[column[kept] for column in self.cells], rows=self.rows[kept])

    def where(self, conditions: Mapping[str, list[str]], key: str) -> Self:
        """The rows in which each named column has one of its listed values."""
        kept, problems = np.ones(len(self.rows), dtype=bool), Problems()
        for name, values in conditions.items():
            with problems:
                kept &= self.column(name, f"{key}.{name}").is_among(values, f"{key}.{name}")
        problems.stop_if_any()
        if not kept.any():
            raise InputError.at(key, f"no row of {self.file} meets all of these conditions. Loosen them.")
        return self.take(kept) if conditions else self


def _marked(cells: Iterable[Cell]) -> Iterable[str]:
    return islice((folded(cell) for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell)), 20_000)
