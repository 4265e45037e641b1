"""What the readers skipped, merged or took as missing, for `reporter check` to list."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Note(NamedTuple):
    kind: str  # the check's template words each kind
    file: str
    column: str
    values: tuple[str, ...]
    rows: list[int]


class Notes:
    """One note for each kind, column and values, however often the column is read."""

    def __init__(self) -> None:
        self._rows: dict[tuple[str, str, str, tuple[str, ...]], set[int]] = {}

    def add(self, kind: str, file: str, rows: Iterable[int] = (), column: str = "", values: Iterable[str] = ()) -> None:
        self._rows.setdefault((kind, file, column, tuple(values)), set()).update(map(int, rows))

    def __iter__(self) -> Iterator[Note]:
        return (Note(*key, sorted(rows)) for key, rows in self._rows.items())
