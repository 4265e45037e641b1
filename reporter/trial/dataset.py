"""A plan's files, opened once each and joined on the participant."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from analyses.core.arrays import Index
from reporter.base.errors import InputError, NoRowsError, Problems
from reporter.base.files import Locate
from reporter.base.spelling import folded, identity
from reporter.plan.data_source import Source
from reporter.plan.outcomes.base import Outcome
from reporter.plan.schema import Plan
from reporter.tables.column import Declaration
from reporter.tables.identifiers import refuse_repeated_participants
from reporter.tables.notes import Note
from reporter.tables.readers import read_table
from reporter.tables.table import Table
from reporter.tables.typed_sources import read_frame
from reporter.trial.other_rows import refuse_lost_participants, with_other_rows

if TYPE_CHECKING:
    import pandas as pd

Replacement: TypeAlias = "Path | pd.DataFrame | None"
LEFT_OUT, UNKNOWN = -1, -2  # in place of a participant whom `data.where` leaves out, or whom the file lacks


class Dataset:
    """The files of a plan, opened as they are needed."""

    def __init__(self, plan: Plan, locate: Locate, data: Replacement = None, interim: bool = False) -> None:
        """`data` replaces the plan's data file.

        `interim` data may lack rows, or have some of unknown participants. Both are noted, by the plan's key.
        """
        self.interim, self.empty, self.strangers = interim, dict[str, None](), dict[str, Table]()
        self._plan, self.locate, self._data = plan, locate, data
        self._opened: dict[tuple[Path, str | None], Table] = {}

    def _configured(self, table: Table, source: Source) -> Table:
        main = self._plan.data
        decimal, dates = source.decimal or main.decimal, source.dates or main.dates
        variables = {name: Declaration(**dict(each)) for name, each in self._plan.variables.items()}
        if isinstance(source, Outcome) and source.column and source.unit:  # percentages and durations are read in it
            name = next((key for key in variables if folded(key) == folded(source.column)), source.column)
            variables[name] = replace(variables.get(name, Declaration()), unit=source.unit)
        return replace(table, decimal=decimal, dates=dates, variables=variables, interim=self.interim)

    @property
    def is_named(self) -> bool:
        """Whether the plan or the command names any data."""
        return self._data is not None or self._plan.data.file is not None

    @cached_property
    def everyone(self) -> Table:
        """The participants' file, before `where`."""
        source, wanted = self._plan.data, {*self._plan.columns(None, None), *self._plan.variables}
        if self._data is not None and not isinstance(self._data, Path):
            return self._configured(read_frame(self._data, wanted), source)
        if not self.is_named:
            raise InputError.at("data.file", "is missing. Name the data file under [data], or give it with --data.")
        path = self._data or self.locate(str(source.file))
        sheet = source.sheet if self._data is None or _has_sheets(path) else None
        return self._configured(read_table(path, wanted, sheet), source)

    @cached_property
    def participants(self) -> Table:
        """The participants' file after `where`, with one row for each."""
        strictly = replace(self.everyone, interim=False)  # a misspelt value would drop participants unseen
        plan, problems = self._plan, Problems()
        table = strictly.where(plan.data.where, "data.where")
        if plan.data.id is None:
            refuse_repeated_participants(table, plan.columns(None, None))
        elif plan.data.where:
            outcomes = [name for each in plan.outcomes.values() if self.shares_file(each) for name in each.columns]
            for name in filter(table.has, plan.participant_columns):
                with problems:
                    table = with_other_rows(table, self.everyone, plan.data.id, name, outcomes)
            problems.stop_if_any()
            if not (self.interim or plan.data.population):
                refuse_lost_participants(table, self.everyone, plan)
        return replace(table, interim=self.interim)

    def shares_file(self, source: Source) -> bool:
        """Whether a source's rows lie in the participants' own file and sheet."""
        return source.file in (None, self._plan.data.file) and source.sheet in (None, self._plan.data.sheet)

    @property
    def notes(self) -> list[Note]:
        """What was skipped, merged or taken as missing in all that has been read."""
        notes = (note for table in (self.tables if self.is_named else []) for note in table.notes)
        return list({(*note[:-1], *note.rows): note for note in notes}.values())

    @cached_property
    def identifiers(self) -> list[str]:
        """The identifier of each participant."""
        return self.participants.column(str(self._plan.data.id), "data.id").identifiers(unique=True)

    @property
    def tables(self) -> list[Table]:
        return [self.everyone, *self._opened.values()]

    def rows_of(self, source: Source, key: str, repeats: bool = False) -> tuple[Table, Index]:
        """The rows of an outcome or of adverse events, and for each its place among the participants.

        With `repeats`, a participant may have several.
        """
        try:
            return self._joined(source, key, repeats)
        except NoRowsError:
            self.empty[key] = None
            raise

    def _path(self, source: Source, key: str) -> Path:
        """Whatever lies in the data file is replaced along with it, so that two data cuts are never mixed."""
        if self._data is None or source.file not in (None, self._plan.data.file):
            return self.locate(str(source.file or self._plan.data.file))
        if isinstance(self._data, Path) and (source.sheet is None or _has_sheets(self._data)):
            return self._data
        mend = "Give a whole workbook in its place, or keep these rows in a `file` of their own."
        raise InputError.at(key, f"is read from the data file, and its replacement has no such rows. {mend}")

    def _joined(self, source: Source, key: str, repeats: bool) -> tuple[Table, Index]:
        if not source.is_separate:
            for name, values in source.where.items():
                if {*map(identity, values)}.isdisjoint(map(identity, self._plan.data.where.get(name, values))):
                    mend = "Name the data file again as this outcome's `file`, so that its rows are joined on data.id."
                    raise InputError.at(f"{key}.where.{name}", f"chooses other rows than data.where. {mend}")
            table = self._configured(self.participants, source).where(source.where, f"{key}.where")
            return table, np.searchsorted(self.participants.rows, table.rows)
        path, sheet = self._path(source, key), source.sheet
        if (path, sheet) not in self._opened:
            wanted = {*self._plan.columns(source.file, sheet), *self._plan.variables}
            self._opened[path, sheet] = read_table(path, wanted, sheet)
        table = self._configured(self._opened[path, sheet], source).where(source.where, f"{key}.where")
        column = table.column(str(self._plan.data.id), "data.id")
        places = dict.fromkeys(self.everyone.column(str(self._plan.data.id), "data.id").texts, LEFT_OUT)
        places |= {name: place for place, name in enumerate(self.identifiers)}
        if len({folded(name) for name in places}) == len(places):  # case tells nobody apart
            places = {folded(name): place for name, place in places.items()} | places
        names, typed = column.identifiers(unique=False), set(self.identifiers)
        person = np.array([places.get(name, places.get(folded(name), UNKNOWN)) for name in names])
        column.note("other_case", (person >= 0) & np.array([name not in typed for name in names]), values=())
        self.strangers[key] = table.take(person == UNKNOWN)
        if not self.interim:
            mend = "Correct it in one of the files."
            column.refuse(person == UNKNOWN, f"is not a participant in {self.everyone.file}. {mend}")
        if person.max() < 0:
            raise NoRowsError.at(key, f"no row of {table.file} is that of a participant. Check `where`.")
        if not repeats:
            repeated = (person >= 0) & (np.bincount(person - UNKNOWN)[person - UNKNOWN] > 1)
            column.refuse(repeated, f"is repeated. Keep one row for each participant, with {key}.where if need be.")
        return table.take(person >= 0), person[person >= 0]


def _has_sheets(path: Path) -> bool:
    return path.suffix.lower().startswith(".xls")
