"""Open a data file."""

from collections.abc import Collection
from pathlib import Path

from reporter import limits
from reporter.data.delimited import read_delimited
from reporter.data.files import decode, read_bytes
from reporter.data.table import Table


def read_table(path: Path, wanted: Collection[str]) -> Table:
    """`wanted` holds the column names that the plan expects, by which the header is found."""
    return read_delimited(decode(read_bytes(path, limits.FILE_BYTES), path.name), path.name, wanted)
