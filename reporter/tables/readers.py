"""Open a data file of any kind."""

from collections.abc import Collection
from pathlib import Path

from reporter.base import limits
from reporter.base.errors import InputError
from reporter.base.files import decode, read_bytes
from reporter.tables.delimited import read_delimited
from reporter.tables.table import Table
from reporter.tables.typed_sources import STATISTICAL, read_parquet, read_statistical
from reporter.tables.workbooks import read_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xls")


def read_table(path: Path, wanted: Collection[str], sheet: str | None = None) -> Table:
    """A table of the `wanted` columns, by which its header is also found. With none named, all are kept."""
    content, suffix = read_bytes(path, limits.FILE_BYTES), path.suffix.lower()
    if sheet is not None and suffix not in WORKBOOKS:
        raise InputError.at(path.name, "is not an Excel workbook, so it has no sheets. Remove `sheet`.")
    if suffix not in (*WORKBOOKS, *STATISTICAL, ".parquet"):
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b")):
            raise InputError.at(path.name, "is not a text file. Give it its true extension, or save it as CSV.")
        return read_delimited(decode(content, path.name), path.name, wanted)
    try:
        if suffix in WORKBOOKS:
            return read_workbook(content, path.name, wanted, sheet)
        if suffix == ".parquet":
            return read_parquet(content, path.name, wanted)
        return read_statistical(path, content, wanted)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library fails on a damaged file in many ways of its own
        fault = f"cannot be read as a {suffix} file ({error})."
        mend = "Check that it is whole, has no password and has the right extension (.csv for text)"
        raise InputError.at(path.name, f"{fault} {mend}; or export it again.") from None
