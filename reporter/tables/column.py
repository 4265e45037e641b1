"""One column, read as numbers, levels or identifiers. A cell that does not fit is an error that names it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from analyses.core.arrays import Array, Index
from reporter.base import limits
from reporter.base.errors import MOST_LISTED, InputError, Problem, listed, quoted, rows_of_file, suggest
from reporter.base.spelling import Cell, identity, tidy
from reporter.tables.cells import ERROR, NOT_A_NUMBER, Formula, Percent, may_mean_missing
from reporter.tables.levels import Factor, Level, natural_order
from reporter.tables.measurements import is_number, read_numbers, to_number
from reporter.tables.notes import Notes

MISSING_TEXT = {"NA", "<NA>", "NaN", "nan", "."}  # as R, pandas and SAS write a missing level


@dataclass(frozen=True)
class Declaration:
    """What the user has said of a column."""

    label: str | None = None
    unit: str | None = None
    type: str | None = None
    levels: Mapping[str, str] | None = None  # each one's label
    missing: Sequence[str] = ()
    real: Sequence[str] = ()  # values that only look like codes for a missing one
    duration: str | None = None
    where: Mapping[str, list[str]] = field(default_factory=dict)  # the rows that hold it


@dataclass(frozen=True)
class Column:
    """A column's cells, with all that is known of how to read them."""

    file: str
    name: str
    cells: Index
    rows: Index
    decimal: Callable[[], str | None]
    stored_label: str | None
    value_labels: Mapping[Cell, str]
    declared: Declaration
    interim: bool  # of a running trial, where a value that the plan names may not have occurred yet
    notes: Notes

    @property
    def label(self) -> str:
        return self.declared.label or tidy(self.stored_label or self.name.replace("_", " "))

    @property
    def place(self) -> str:
        """The file and the column, for a message."""
        return f"{self.file}, column {self.name}"

    def setting(self, key: str = "") -> str:
        """The dotted key of this column's entry under [variables], or of `key` within it, as TOML needs it written."""
        name = self.name if re.fullmatch(r"[\w-]+", self.name, re.ASCII) else json.dumps(self.name, ensure_ascii=False)
        return f"variables.{name}.{key}" if key else f"variables.{name}"

    def _place_of(self, rows: Sequence[int]) -> str:
        return f"{rows_of_file(self.file, rows)}, column {self.name}"

    def _rows_by_cell(self, chosen: Index) -> dict[Cell, list[int]]:
        rows = defaultdict(list)
        for cell, row in zip(self.cells[chosen].tolist(), self.rows[chosen].tolist(), strict=True):
            rows[cell if cell in self.value_labels else tidy(cell)].append(row)
        return rows

    def _shown(self, cell: Cell) -> str:
        label = self.value_labels.get(cell)
        return quoted(tidy(cell)) + (f" ({tidy(label)})" if label else "")

    def refuse(self, faulty: Index, text: str, or_missing: bool = False) -> None:
        """Stop if any row is `faulty`, naming each such value with its rows.

        `or_missing` offers to list a value as missing, but only one that looks like no real value.
        """
        rows, problems = self._rows_by_cell(faulty), []
        for cell, at in list(rows.items())[:MOST_LISTED]:
            offered = or_missing and may_mean_missing(self.value_labels.get(cell, cell))
            offer = f" If it stands for a missing value, list it under {self.setting('missing')}." * offered
            problems.append(Problem(self._place_of(at), f"{self._shown(cell)} {text}{offer}"))
        if len(rows) > MOST_LISTED:
            problems.append(Problem(self.place, f"{len(rows) - MOST_LISTED:,} more values have this fault."))
        if problems:
            raise InputError(problems)

    def error(self, faulty: Index, text: str) -> InputError:
        """One problem for all the `faulty` rows, with the first of their values as an example."""
        example = self._shown(self.cells[faulty][0])
        return InputError.at(f"{self._place_of(self.rows[faulty].tolist())}, such as {example}", text)

    def refuse_dates(self, otherwise: str) -> None:
        """Stop because the column holds dates. `otherwise` is a further mend."""
        mend = "Name a column of the time between the two dates, such as the days from randomization."
        fault = "holds dates, where a duration or a number is needed."
        raise self.error(self.is_filled, f"{fault} {mend} {otherwise}".strip())

    def note(self, kind: str, chosen: Index, values: Sequence[str] | None = None) -> None:
        """Record for `reporter check` how the `chosen` rows were read: under `values`, or else each under its own."""
        if values is None:
            for cell, rows in self._rows_by_cell(chosen).items():
                self.notes.add(kind, self.file, rows, self.name, [self._shown(cell)])
        elif chosen.any():
            self.notes.add(kind, self.file, self.rows[chosen].tolist(), self.name, values)

    @cached_property
    def distinct(self) -> tuple[list[Cell], Index]:
        """Each distinct cell once, and each row's place among them. Cells declared missing become blank."""
        places: dict[Cell, int] = {}
        inverse = np.array([places.setdefault(cell, len(places)) for cell in self.cells.tolist()], dtype=int)
        if not self.declared.missing:
            return list(places), inverse
        missing = {identity(value) for value in self.declared.missing} - {""}
        absent = np.array([bool(self.names(cell) & missing) for cell in places], dtype=bool)
        # 99.9 is 99.9000015 once it has been stored in four bytes
        if codes := [code for code in (to_number(value, ".") for value in missing) if np.isfinite(code) and code % 1]:
            numbers = np.array([to_number(cell, ".") for cell in places])
            absent |= np.isclose(numbers[:, None], codes, rtol=1e-7, atol=0).any(axis=1)
        self.note("missing", absent[inverse])
        return ["" if gone else cell for cell, gone in zip(places, absent, strict=True)], inverse

    def rows_where(self, test: Callable[[Cell], object]) -> Index:
        """Which rows have a cell that passes the test. Each distinct cell is tested once."""
        cells, inverse = self.distinct
        return np.array([bool(test(cell)) for cell in cells], dtype=bool)[inverse]

    @property
    def is_filled(self) -> Index:
        return self.rows_where(lambda cell: isinstance(cell, float) or tidy(cell))

    def holds(self, words: set[str]) -> Index:
        """The rows whose value or its label is one of the folded `words`."""
        return self.rows_where(lambda cell: self.names(cell) & words)

    def names(self, cell: Cell) -> set[str]:
        """Every identity by which a plan may refer to a cell."""
        other = cell.stored if isinstance(cell, Percent) else self.value_labels.get(cell)
        return {identity(cell)} if other is None else {identity(cell), identity(other)}

    def is_real(self, cell: Cell) -> bool:
        """Whether the plan says that it is a value, however much it looks like a code for none."""
        return any(identity(value) in self.names(cell) for value in self.declared.real)

    @cached_property
    def plain_numbers(self) -> Array | None:
        """The quick route for a column of nothing but blanks, `NA` and numbers with a decimal point."""
        with suppress(ValueError):
            filled = (self.cells != "") & (self.cells != "NA")
            values = np.where(filled, self.cells, np.nan).astype(float)
            text = "".join(cell for cell in self.cells.tolist() if isinstance(cell, str))
            plain = "_" not in text and ("." not in text or self.decimal() == ".") and not self.declared.missing
            if plain and (np.abs(values[filled]) < 1e100).all():
                return values
        return None

    def numbers(self, otherwise: str = "") -> Array:
        """Each row's number; NaN where missing. `otherwise` is a further mend for text."""
        self._refuse_errors()
        return read_numbers(self, otherwise)

    def _refuse_errors(self) -> None:
        if self.plain_numbers is not None:
            return
        formulas = self.rows_where(lambda cell: isinstance(cell, Formula))
        mend = "Open the workbook in a spreadsheet program, recalculate it and save it."
        self.refuse(formulas, f"is not a number or text, but a formula with no stored result. {mend}")
        errors = self.rows_where(lambda cell: isinstance(cell, str) and ERROR.fullmatch(cell))
        self.refuse(errors, "is not a number or text, but a spreadsheet's error. Correct it.", or_missing=True)

    def factor(self, named: Sequence[str] = ()) -> Factor:
        """Levels as declared, or else in their natural order. `NA` is missing, unless the plan names it."""
        self._refuse_errors()
        cells, inverse = self.distinct
        keys = [identity(cell) for cell in cells]
        declared = self.declared.levels or {}
        coded = all(key in NOT_A_NUMBER or key in ("true", "false") or is_number(key) for key in keys)
        meant = {identity(value) for value in [*named, *declared, *self.declared.real]}
        absent = [
            bool(key) and key not in meant and (key in NOT_A_NUMBER if coded else tidy(cell) in MISSING_TEXT)
            for key, cell in zip(keys, cells, strict=True)
        ]
        self.note("missing", np.array(absent, dtype=bool)[inverse])
        keys = ["" if gone else key for key, gone in zip(keys, absent, strict=True)]
        spellings = defaultdict(list)  # the commonest first
        for place in np.argsort(-np.bincount(inverse), kind="stable").tolist():
            spellings[keys[place]].append(cells[place])
        order = [key for key in spellings if key]
        if len(order) > limits.LEVELS:
            raise InputError.at(self.place, f"has over {limits.LEVELS} levels. Group them.")
        order.sort(key=lambda key: (natural_order(key), key))
        levels, whole = [], all(key.isdecimal() for key in order)  # pandas writes 1.0 for 1 where a value is missing
        for key in order:
            usual = spellings[key][0]
            label = tidy(self.value_labels.get(usual, key if whole and tidy(usual) == f"{key}.0" else usual))
            levels.append(Level(key, label, frozenset(self.names(usual))))
            if len(texts := dict.fromkeys(map(tidy, spellings[key]))) > 1:
                self.notes.add("spellings", self.file, (), self.name, map(quoted, texts))
        places = {key: place for place, key in enumerate(order)}
        found = Factor(levels, np.array([places.get(key, -1) for key in keys], dtype=int)[inverse])
        return self.arranged(found, declared, self.setting("levels")) if declared else found

    def arranged(self, found: Factor, labels: Mapping[str, str], key: str) -> Factor:
        """The levels `found`, in the order of `labels` and renamed by them. Any that `labels` lacks is refused."""
        levels: list[Level] = []
        places = np.full(len(found.levels) + 1, -1)
        for value, label in labels.items():
            place = found.find(value)
            if place is not None and places[place] >= 0:
                raise InputError.at(key, f"names the level {quoted(value)} twice. Keep one.")
            level = Level(identity(value), label, frozenset()) if place is None else found.levels[place]
            if place is not None:
                places[place] = len(levels)
            levels.append(Level(level.key, label, level.names | {identity(label)}))
        codes = places[found.codes]
        fault = f"is not in {key} ({listed(list(labels))}). Correct it or add it."
        self.refuse((codes < 0) & (found.codes >= 0), fault, or_missing=True)
        return Factor(levels, codes)

    def level(self, factor: Factor, value: str, key: str) -> int:
        """The place of the level that the plan's `key` names."""
        place = factor.find(value)
        if place is None:
            raise self._absent(value, [level.label for level in factor.levels], key)
        return place

    def _absent(self, value: str, present: list[str], key: str) -> InputError:
        hint = suggest(value, present) if present else "The column is blank."
        return InputError.at(key, f"{quoted(value)} does not occur in column {self.name} of {self.file}. {hint}")

    def is_among(self, values: Sequence[str], key: str) -> Index:
        """Which rows hold one of the values that the plan's `key` lists. Each must occur in a finished trial."""
        self._refuse_errors()
        cells = self.distinct[0]
        present = set().union(*map(self.names, cells))
        for value in () if self.interim else values:
            if identity(value) and identity(value) not in present:
                labels = [tidy(self.value_labels.get(each, each)) for each in cells[: limits.LEVELS]]
                raise self._absent(value, labels, key)
        chosen = self.holds({identity(value) for value in values})
        if "" in map(identity, values):
            absent = self.rows_where(lambda cell: tidy(cell) in MISSING_TEXT and not self.is_real(cell))
            self.note("missing", absent & ~chosen)
            chosen |= absent
        return chosen

    @property
    def texts(self) -> list[str]:
        """Each row's cell as tidy text."""
        return [tidy(cell) for cell in self.cells.tolist()]

    def identifiers(self, unique: bool) -> list[str]:
        """Each row's identifier as typed, so that 007 and 7 are two participants."""
        names = self.texts
        self.refuse(np.array([not name for name in names]), "is blank. Give every row its identifier.")
        if unique and len(set(names)) < len(names):
            counts = Counter(names)
            mend = "Correct a slip, or choose one row for each participant with data.where."
            self.refuse(np.array([counts[name] > 1 for name in names]), f"is repeated. {mend}")
        return names
