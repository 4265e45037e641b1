"""One column, read as numbers, levels or identifiers. A cell that does not fit is an error that names it."""

import difflib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analyses.arrays import Array, Index
from reporter import limits
from reporter.data.cells import NOT_A_NUMBER, Cell, folded, identity, number, tidy
from reporter.errors import MOST_LISTED, InputError, Problem, listed, quoted, suggest
from reporter.plan.source import Variable

# Where only one of a pair occurs, the other is still a credible value: nobody had the event.
PAIRS = [{"0", "1"}, {"1", "2"}, {"no", "yes"}, {"n", "y"}, {"false", "true"}]


@dataclass(frozen=True)
class Level:
    key: str  # the identity of its cells
    label: str
    names: frozenset[str]  # every identity by which a plan may refer to it


@dataclass(frozen=True)
class Factor:
    levels: list[Level]
    codes: Index  # each row's place in `levels`, or -1 where it is missing

    def find(self, value: str) -> int | None:
        """The level that a plan's value names, by its code first and then by its label."""
        wanted = identity(value)
        by_code = (place for place, level in enumerate(self.levels) if level.key == wanted)
        by_label = (place for place, level in enumerate(self.levels) if wanted in level.names)
        return next(by_code, next(by_label, None))

    @property
    def counts(self) -> Index:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))


@dataclass(frozen=True)
class Column:
    file: str
    name: str
    cells: Index
    rows: Index
    decimal: Callable[[], str | None]
    stored_label: str | None
    value_labels: Mapping[Cell, str]
    declared: Variable
    interim: bool  # of a running trial, where a value that the plan names may not have occurred yet

    @property
    def label(self) -> str:
        return self.declared.label or tidy(self.stored_label or self.name.replace("_", " "))

    def refuse(self, faulty: Index, text: str) -> None:
        """Stop if any row is `faulty`, naming each such value with its rows."""
        rows: dict[str, list[int]] = {}
        for cell, row in zip(self.cells[faulty], self.rows[faulty], strict=True):
            rows.setdefault(tidy(cell), []).append(row)
        problems = [
            Problem(
                f"{self.file}, row{'s' * (len(at) > 1)} {listed(at)}, column {self.name}", f"{quoted(value)} {text}"
            )
            for value, at in list(rows.items())[:MOST_LISTED]
        ]
        if len(rows) > MOST_LISTED:
            problems.append(
                Problem(f"{self.file}, column {self.name}", f"{len(rows) - MOST_LISTED:,} more values have this fault.")
            )
        if problems:
            raise InputError(problems)

    @cached_property
    def distinct(self) -> tuple[list[Cell], Index]:
        """Each distinct cell once, and each row's place among them. Cells declared missing become blank."""
        places: dict[Cell, int] = {}
        inverse = np.array([places.setdefault(cell, len(places)) for cell in self.cells.tolist()], dtype=int)
        missing = {identity(value) for value in self.declared.missing}
        return ["" if missing and self._names(cell) & missing else cell for cell in places], inverse

    def _names(self, cell: Cell) -> set[str]:
        return {identity(cell), identity(self.value_labels.get(cell, cell))}

    @cached_property
    def _plain_numbers(self) -> Array | None:
        """The quick route for a column that holds nothing but numbers with a decimal point."""
        with suppress(ValueError):
            values = self.cells.astype(float)
            text = "".join(cell for cell in self.cells.tolist() if isinstance(cell, str))
            plain = "_" not in text and ("." not in text or self.decimal() == ".") and not self.declared.missing
            if plain and (np.abs(values) < 1e100).all():
                return values
        return None

    def numbers(self) -> Array:
        """NaN where missing."""
        if self._plain_numbers is not None:
            return self._plain_numbers
        cells, inverse = self.distinct
        by_point, by_comma = (np.array([_number(cell, mark) for cell in cells]) for mark in ".,")
        mend = f"Correct it, leave it blank, or list it under variables.{self.name}.missing."
        self.refuse((np.isinf(by_point) & np.isinf(by_comma))[inverse], f"is not a number. {mend}")
        mark = self.decimal()
        if mark is None:  # the rest of the file does not settle it, but this column may
            unreadable = {".": np.isinf(by_point).any(), ",": np.isinf(by_comma).any()}
            if len(set(unreadable.values())) == 1:
                differs = (by_point != by_comma) & ~np.isnan(by_point)
                self.refuse(differs[inverse], 'has an unclear decimal mark. Set decimal = "." or "," beside `file`.')
            mark = "," if unreadable["."] else "."
        values = (by_point if mark == "." else by_comma)[inverse]
        self.refuse(np.isinf(values), f'is not a number with the decimal mark "{mark}". Correct it, or set `decimal`.')
        return np.asarray(values)

    @property
    def is_categorical(self) -> bool:
        """Declared so, fully labelled, or mostly text. Text among numbers is an error, never a level."""
        if self.declared.type or self.declared.levels or self.declared.unit:
            return self.declared.type == "categorical" or bool(self.declared.levels)
        if self._plain_numbers is not None and not self.value_labels:
            return bool(np.isin(self._plain_numbers, (0, 1)).all())
        present = [cell for cell in self.distinct[0] if folded(cell) not in NOT_A_NUMBER]
        numeric = [cell for cell in present if _is_number(cell)]
        if all(cell in self.value_labels for cell in present) or {identity(cell) for cell in present} <= {"0", "1"}:
            return True
        if labelled := [cell for cell in present if cell in self.value_labels]:
            mend = f'Under variables.{self.name}, list it as `missing`, or set type = "numeric" or "categorical".'
            self.refuse(
                np.isin(self.cells, np.array(labelled, dtype=object)), f"has a label, unlike other values. {mend}"
            )
        measurements = len(present) > 12 and all(folded(cell)[0].isdigit() for cell in present)  # such as "12 mg"
        return not numeric and not measurements

    def factor(self, named: Sequence[str] = ()) -> Factor:
        """Levels as declared, or else in order. `NA` is one, unless the rest are numbers and it is not `named`."""
        cells, inverse = self.distinct
        keys = [identity(cell) for cell in cells]
        declared = self.declared.levels or {}
        if all(key in NOT_A_NUMBER or key in ("true", "false") or _is_number(key) for key in keys):
            absent = NOT_A_NUMBER - {identity(value) for value in [*named, *declared]}
            keys = ["" if key in absent else key for key in keys]
        spellings = Counter(dict(enumerate(np.bincount(inverse).tolist())))
        usual = {keys[place]: cells[place] for place, _ in reversed(spellings.most_common()) if keys[place]}
        if len(usual) > limits.LEVELS:
            raise InputError.at(f"{self.file}, column {self.name}", f"has over {limits.LEVELS} levels. Group them.")
        order = sorted(usual, key=lambda key: (_number(key, "."), key))
        levels = [
            Level(key, tidy(self.value_labels.get(usual[key], usual[key])), frozenset(self._names(usual[key])))
            for key in order
        ]
        places = {key: place for place, key in enumerate(order)}
        found = Factor(levels, np.array([places.get(key, -1) for key in keys])[inverse])
        return self.arranged(found, declared, f"variables.{self.name}.levels") if declared else found

    def arranged(self, found: Factor, labels: Mapping[str, str], key: str) -> Factor:
        """`found` in the order of `labels` and under them. Levels that `labels` lacks are refused."""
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
        self.refuse(
            (codes < 0) & (found.codes >= 0), f"is not in {key} ({listed(list(labels))}). Correct it or add it."
        )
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

    def indicator(self, event: str, key: str, others: Sequence[str] = (), any_code: bool = False) -> Array:
        """1 for the event, 0 otherwise, NaN where missing.

        There is one other level, unless `others` lists them; or unless `any_code` is set and all are numbers.
        """
        factor = self.factor([event])
        if self._never_happened(factor, event):
            return np.where(factor.codes < 0, np.nan, 0.0)
        place = self.level(factor, event, key)
        rest = [other for other in np.argsort(-factor.counts, kind="stable") if other != place]
        strange = [other for other in rest if other not in map(factor.find, others)] if others else rest[1:]
        if others or not (any_code and all(_is_number(level.key) for level in factor.levels)):
            listing = "`censored`" if any_code else f"variables.{self.name}.missing"
            self.refuse(
                np.isin(factor.codes, strange),
                f"is a third value where two are expected. Correct it, or list it under {listing}.",
            )
        return np.where(factor.codes < 0, np.nan, factor.codes == place)

    def _never_happened(self, factor: Factor, event: str) -> bool:
        if factor.find(event) is not None or len(factor.levels) != 1:
            return False
        labelled = any(identity(event) in self._names(code) for code in self.value_labels)
        return labelled or self.is_paired(factor, event) or self.may_yet_occur(factor, event)

    @staticmethod
    def is_paired(factor: Factor, value: str) -> bool:
        return all(any({name, identity(value)} in PAIRS for name in level.names) for level in factor.levels)

    def may_yet_occur(self, factor: Factor, value: str) -> bool:
        """In a running trial, if nothing like it is there."""
        names = [name for level in factor.levels for name in level.names]
        return self.interim and not difflib.get_close_matches(identity(value), names)

    def is_among(self, values: Sequence[str], key: str) -> Index:
        cells, inverse = self.distinct
        names = [self._names(cell) for cell in cells]
        for value in () if self.interim else values:
            if identity(value) and not any(identity(value) in each for each in names):
                raise self._absent(
                    value, [tidy(self.value_labels.get(each, each)) for each in cells[: limits.LEVELS]], key
                )
        wanted = {identity(value) for value in values}
        return np.array([bool(each & wanted) for each in names])[inverse]

    @property
    def texts(self) -> list[str]:
        return [tidy(cell) for cell in self.cells.tolist()]

    def identifiers(self, unique: bool) -> list[str]:
        """As typed, so that 007 and 7 are two participants."""
        names = self.texts
        self.refuse(np.array([not name for name in names]), "is blank. Give every row its identifier.")
        if unique and len(set(names)) < len(names):
            counts = Counter(names)
            self.refuse(
                np.array([counts[name] > 1 for name in names]), "is repeated. Keep one row for each participant."
            )
        return names


def _number(cell: Cell, decimal: str) -> float:
    """NaN for a missing value, and infinity for what is no number."""
    if isinstance(cell, float):
        return cell if abs(cell) < 1e100 else np.inf
    text = folded(cell)
    value = np.nan if text in NOT_A_NUMBER else number(text, decimal)
    return np.inf if value is None else value


def _is_number(cell: Cell) -> bool:
    return any(np.isfinite(_number(cell, mark)) for mark in ".,")
