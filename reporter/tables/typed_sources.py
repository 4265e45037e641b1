"""Sources whose columns have names and types of their own: SAS, Stata, SPSS, Parquet and DataFrames."""

import io
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from analyses.core.arrays import Index
from reporter.base.errors import InputError
from reporter.base.files import decode
from reporter.base.progress import log
from reporter.base.spelling import Cell, tidy
from reporter.tables.cells import to_cell
from reporter.tables.display_formats import date_converter
from reporter.tables.notes import Notes
from reporter.tables.table import Table, chosen_columns, refuse_size

if TYPE_CHECKING:
    import pandas as pd

STATISTICAL = {".sas7bdat": "sas7bdat", ".xpt": "xport", ".dta": "dta", ".sav": "sav", ".zsav": "sav"}
CARD = 80  # a transport file is a stack of 80-byte records


def _cells(values: Iterable[object]) -> Index:
    return np.array([to_cell(value) for value in values], dtype=object)


def _as_typed(values: Iterable[Any]) -> Iterable[object]:
    """Four-byte floats as the decimals that they stand for: 99.9, not 99.9000015."""
    numbers = np.array(list(values), dtype=np.float32)
    return list(np.where(numbers == numbers.round(), numbers, numbers.astype(str).astype(float)).tolist())


def _as_text(values: list[Any], file: str) -> list[Any]:
    """`values` with any bytes decoded, all in one encoding."""
    raw = sorted({value for value in values if isinstance(value, bytes)})
    if not raw:
        return values
    texts = dict(zip(raw, decode(b"\x1e".join(each.rstrip(b"\0") for each in raw), file).split("\x1e"), strict=True))
    return [texts[value] if isinstance(value, bytes) else value for value in values]


def read_frame(frame: "pd.DataFrame", wanted: Collection[str], file: str = "the DataFrame") -> Table:
    """A table of the `wanted` columns of a DataFrame. A named index counts as a column. Rows are numbered from 1."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [tidy(str(name)) for name in _as_text(list(frame.columns), file)]
    chosen = chosen_columns(names, wanted)
    refuse_size(file, len(frame), len(chosen))
    filled = frame.notna().any(axis=1).to_numpy()
    cells = {}
    for place in chosen:
        column = frame.iloc[:, place][filled]
        values = column.astype(object).where(column.notna(), None).tolist()
        stored = column.cat.categories.dtype if column.dtype == "category" else column.dtype
        is_short = str(stored).lower() in ("float32", "float[pyarrow]")
        cells[place] = _cells(_as_typed(values) if is_short else _as_text(values, f"{file}, column {names[place]}"))
    return Table(file, names, cells, np.flatnonzero(filled) + 1)


def read_parquet(content: bytes, file: str, wanted: Collection[str]) -> Table:
    from pyarrow import parquet

    source = parquet.ParquetFile(io.BytesIO(content))
    names = source.schema_arrow.names
    kept = [names[place] for place in chosen_columns(names, wanted)] or names[:1]
    refuse_size(file, source.metadata.num_rows, len(kept))
    table = read_frame(source.read(kept, use_pandas_metadata=True).to_pandas(integer_object_nulls=True), wanted, file)
    return replace(table, names=[*table.names, *(name for name in names if name not in table.names)])


def read_statistical(path: Path, content: bytes, wanted: Collection[str]) -> Table:
    """A SAS, Stata or SPSS file, with its labels. Values that the file defines as missing are missing."""
    import pyreadstat

    kind = STATISTICAL[path.suffix.lower()]
    read = getattr(pyreadstat, f"read_{kind}")
    options: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
    options |= {"encoding": "iso-8859-1"} if kind == "xport" else {}
    meta = read(str(path), metadataonly=True, **options)[1]
    if kind == "xport":
        _refuse_truncation(content, path.name, sum(meta.variable_storage_width.values()))
    if content.startswith(b"<stata_dta>") and b"</stata_dta>" not in content[-40:]:
        raise InputError.at(path.name, "is cut short, so labels or rows are missing. Copy or export it again.")
    names = meta.column_names
    chosen = chosen_columns(names, wanted)
    refuse_size(path.name, meta.number_rows or 1, len(chosen))
    columns = read(str(path), usecols=[names[place] for place in chosen or [0]], **options)[0]
    if kind == "sas7bdat":
        _refuse_shifted_rows(columns.values(), path.name)
    rows = len(next(iter(columns.values())))
    refuse_size(path.name, rows, len(chosen))
    notes = Notes()
    coded = meta.variable_value_labels | (_catalog_labels(path, meta, notes) if kind in ("sas7bdat", "xport") else {})
    cells = {place: _cells(_as_meant(columns[names[place]], names[place], kind, meta)) for place in chosen}
    labels = {name: label for name, label in meta.column_names_to_labels.items() if label}
    value_labels = {name: {to_cell(code): label for code, label in each.items()} for name, each in coded.items()}
    table = Table(path.name, names, cells, np.arange(rows) + 1, labels=labels, value_labels=value_labels, notes=notes)
    return _decoded(table) if kind == "xport" else table


def _refuse_shifted_rows(columns: Iterable[Iterable[Any]], file: str) -> None:
    """ReadStat reads the first rows of some files four bytes out of step, which makes whole numbers tiny."""
    if any(isinstance(value, float) and 0 < abs(value) < 1e-300 for column in columns for value in column):
        raise InputError.at(file, "has rows that cannot be read rightly. Export it from SAS again, as CSV or .xpt.")


def _as_meant(values: Iterable[Any], name: str, kind: str, meta: Any) -> Iterable[object]:
    """A column's stored values as the dates, durations or decimals that they stand for."""
    stored = meta.readstat_variable_types[name]
    if stored != "string" and (convert := date_converter(kind, meta.original_variable_types[name] or "")):
        return (None if value is None or value != value else convert(value) for value in values)
    return _as_typed(values) if stored == "float" else values


def _catalog_labels(path: Path, meta: Any, notes: Notes) -> dict[str, Mapping[Any, str]]:
    """SAS keeps value labels in a catalog beside the data. Without one that can be read, the codes stand."""
    import pyreadstat

    formats: dict[str, Mapping[Any, str]] = {}
    for catalog in filter(Path.is_file, (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))):
        try:
            labels = pyreadstat.read_sas7bcat(str(catalog))[1].value_labels
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
            notes.add("catalog", catalog.name)
            log.warning("%s cannot be read, so %s has no value labels from it.", catalog.name, path.name)
        else:
            formats = {name.upper().rstrip("."): each for name, each in labels.items()}
            break
    used = {name: (form or "").upper().rstrip(".") for name, form in meta.original_variable_types.items()}
    widthless = {name: form if form in formats else form.rstrip("0123456789") for name, form in used.items()}
    return {name: formats[form] for name, form in widthless.items() if form in formats}


def _decoded(table: Table) -> Table:
    """A transport file does not name its encoding, so it was read byte for byte."""
    cells = (cell for column in table.cells.values() for cell in column.tolist())
    texts = sorted({text for text in (*cells, *table.labels.values()) if isinstance(text, str) and not text.isascii()})
    if not texts:
        return table
    decoded = _as_text([text.encode("iso-8859-1") for text in texts], table.file)
    meant: dict[Cell, str] = dict(zip(texts, decoded, strict=True))
    decoded_cells = {at: _cells(meant.get(cell, cell) for cell in column) for at, column in table.cells.items()}
    labels = {name: meant.get(label, label) for name, label in table.labels.items()}
    return replace(table, cells=decoded_cells, labels=labels)


def _refuse_truncation(content: bytes, file: str, row_bytes: int) -> None:
    """A transport file records no number of rows, so a part of one reads without complaint."""
    start = content.find(b"HEADER RECORD*******OBS") + CARD
    leftover = (len(content) - start) % row_bytes
    if content.count(b"HEADER RECORD*******MEMB") > 1:
        raise InputError.at(file, "holds several data sets. Export each to a file of its own.")
    if len(content) % CARD or (leftover and content[-leftover:].strip(b" \0")):
        raise InputError.at(file, "ends in the middle of a record, so rows are missing. Copy or export it again.")
