"""A file's rows, with columns found by name whatever their case or padding."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import Literal, Self

import numpy as np

from analyses.core.arrays import Index
from reporter.base import limits
from reporter.base.errors import InputError, NoRowsError, Problems, listed, quoted, suggest
from reporter.base.spelling import Cell, folded, tidy
from reporter.tables.cells import parse_number
from reporter.tables.column import Column, Declaration
from reporter.tables.notes import Notes

ANY_DIGIT = str.maketrans("23456789", "1" * 8)
# Columns that are kept though no plan names them: they tell a repeated participant, and whether there was an event.
IDENTIFIER = re.compile(
    r"p?id|(?:u?subj|pat|pt|record|study|case|person)[ _.]?(?:id|no|nr|num|number)"
    r"|(?:subject|patient|participant|animal|cow|dog|mouse)(?:[ _.]?(?:id|no\.?|nr|num|number|code))?"
    r"|.+[ _.](?:subject|patient|participant)[ _.]?(?:id|no\.?|nr|number|code)"
)
IMPUTATION = re.compile(r"_?imputation_?|\.imp|_mi_m")  # as SPSS, SAS, mice and Stata number their stacked copies
VERBATIM = re.compile(
    r"(?P<certain>ae[ _.]?(?:term|llt|text|desc\w*)|.*verbatim.*|reported[ _.]term)"
    r"|ae(?:seq|stdtc)?|(?:adverse[ _.]?)?event|(?:event[ _.])?description|symptom"  # in a file of events alone
)
ANY_EVENT = re.compile(r"ae[ _.]?(?:yn|occur)|any[ _.]?aes?")
UNNAMED = IDENTIFIER, IMPUTATION, VERBATIM, ANY_EVENT


@dataclass(frozen=True)
class Table:
    """Some of a file's columns, with what the file and the user say of them."""

    file: str
    names: Sequence[str]
    cells: Mapping[int, Index]  # of the columns that were kept, by their place among the names
    rows: Index  # each row's number as the user sees it
    decimal: str | None = None  # as the plan states it
    dates: Literal["dmy", "mdy"] | None = None
    sample: Sequence[Cell] = ()  # from all columns, as further evidence on the decimal mark
    usual_decimal: str | None = "."  # assumed where no cell settles it; None if the kind of file gives no lead
    labels: Mapping[str, str] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[Cell, str]] = field(default_factory=dict)
    variables: Mapping[str, Declaration] = field(default_factory=dict)
    interim: bool = False
    origins: Mapping[int, Index] = field(default_factory=dict)  # in place of `rows`, for a column from other rows
    notes: Notes = field(default_factory=Notes)

    def has(self, name: str) -> bool:
        return folded(name) in map(folded, self.names)

    def column(self, name: str, key: str) -> Column:
        """The column that the plan's `key` names."""
        places = [place for place, each in enumerate(self.names) if tidy(each) == tidy(name)]
        places = places or [place for place, each in enumerate(self.names) if folded(each) == folded(name)]
        if not places:
            if len(self.names) == 1 and folded(name) in folded(self.names[0]):
                mend = "Save it with commas, semicolons, tabs or bars between the cells."
                raise InputError.at(self.file, f"reads as a single column. {mend}")
            headed = [each for each in self.names if folded(each).endswith(f" {folded(name)}")]
            choices = f"Use one of {listed([*map(quoted, headed)])}."
            hint = choices if headed[1:] else suggest(name, filter(None, self.names))
            raise InputError.at(key, f"{self.file} has no column {quoted(name)}. {hint}")
        if len(places) > 1:
            raise InputError.at(key, f"{self.file} has {len(places)} columns named {quoted(name)}. Rename all but one.")
        header = self.names[places[0]]
        return Column(
            file=self.file,
            name=header,
            cells=self.cells[places[0]],
            rows=self.origins.get(places[0], self.rows),
            notes=self.notes,
            decimal=lambda: self._decimal,
            stored_label=self.labels.get(header),
            value_labels=self.value_labels.get(header, {}),
            interim=self.interim,
            declared=next((each for key, each in self.variables.items() if folded(key) == folded(name)), Declaration()),
        )

    @cached_property
    def _decimal(self) -> str | None:
        """The decimal mark: as stated, or as the cells that can be read only one way have it. None if unclear."""
        if self.decimal:
            return self.decimal
        marks, usual = set(), self.usual_decimal
        texts = _marked(chain(*(column[:2000] for column in self.cells.values()), self.sample))
        for text in map(folded, {text.translate(ANY_DIGIT) for text in texts}):  # one of each shape
            fitting = [mark for mark in ".," if parse_number(text, mark) is not None]
            if "," in text and len(fitting) == 2:  # 1,234 is unclear in any kind of file
                usual = None
            elif len(fitting) == 1:
                marks.update(fitting)
        if marks == {","} and (self.usual_decimal or not any(map(_has_decimal_comma, texts))):
            return None
        return usual if not marks else marks.pop() if len(marks) == 1 else None

    def note_rows(self, kind: str, chosen: Index) -> None:
        """Record the `chosen` rows for `reporter check`, if there are any."""
        if chosen.any():
            self.notes.add(kind, self.file, self.rows[chosen])

    def take(self, kept: Index) -> Self:
        """The table with the `kept` rows alone."""
        cells, origins = ({place: each[kept] for place, each in part.items()} for part in (self.cells, self.origins))
        return replace(self, cells=cells, origins=origins, rows=self.rows[kept])

    def where(self, conditions: Mapping[str, list[str]], key: str) -> Self:
        """The rows in which each named column has one of its listed values."""
        kept, problems = np.ones(len(self.rows), dtype=bool), Problems()
        for name, values in conditions.items():
            with problems:
                kept &= self.column(name, f"{key}.{name}").is_among(values, f"{key}.{name}")
        problems.stop_if_any()
        if not kept.any():
            refusal = NoRowsError if self.interim else InputError
            raise refusal.at(key, f"no row of {self.file} meets all of these conditions. Loosen them.")
        return self.take(kept) if conditions else self


def _marked(cells: Iterable[Cell]) -> list[str]:
    return list(islice((cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell)), 20_000))


def _has_decimal_comma(text: str) -> bool:
    """Whether it is a number with one, and cannot be a list of choices such as 1,3."""
    choices = re.fullmatch(r"([1-9]\d?),([1-9]\d?)", text := folded(text))
    may_be_choices = choices and int(choices[1]) < int(choices[2])
    return parse_number(text, ".") is None and parse_number(text, ",") is not None and not may_be_choices


def chosen_columns(names: Sequence[str], wanted: Collection[str]) -> list[int]:
    """The places of the wanted columns; of all named ones, if none is wanted."""
    keys = set(map(folded, wanted))
    kept = [name in keys or any(each.fullmatch(name) for each in UNNAMED) for name in map(folded, names)]
    return [place for place, name in enumerate(names) if (kept[place] if keys else folded(name))]


def refuse_size(file: str, rows: int, columns: int) -> None:
    """Stop if a table is empty, or past the limits."""
    if not rows:
        raise NoRowsError.at(file, "has no rows under its header. Save it again with the data.")
    if rows > limits.ROWS or rows * columns > limits.CELLS:
        limit = f"{limits.ROWS:,} rows" if rows > limits.ROWS else f"{limits.CELLS:,} cells"
        raise InputError.at(file, f"has more than the limit of {limit}. Keep only what the analysis needs.")
