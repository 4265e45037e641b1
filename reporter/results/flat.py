"""Every result as one row of a table."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from reporter.base.spreadsheets import to_csv

KEYS = ("outcome", "model", "prior", "arm", "visit", "subgroup", "measure")


class FlatValue(NamedTuple):
    path: str  # within the JSON record, as in estimates/0/hpd/1
    keys: Mapping[str, str]  # what it concerns
    value: Any

    def __str__(self) -> str:
        return f"{self.path} ({', '.join(self.keys.values())})" if self.keys else self.path


def flatten(record: Any, path: str = "", keys: Mapping[str, str] = {}) -> Iterator[FlatValue]:
    """Each single value of a JSON record, with its path and what it concerns."""
    if isinstance(record, dict):
        keys = {**keys, **{key: record[key] for key in KEYS if isinstance(record.get(key), str)}}
    if isinstance(record, dict | list):
        for name, value in record.items() if isinstance(record, dict) else enumerate(record):
            yield from flatten(value, f"{path}/{name}" if path else str(name), keys)
    else:
        yield FlatValue(path, keys, record)


def flat_table(record: Any) -> bytes:
    """A JSON record as CSV, with a row for each value."""
    rows: list[list[Any]] = [["section", *KEYS, "statistic", "value", "path"]]
    for path, keys, value in flatten(record):
        rows.append([path.partition("/")[0], *map(keys.get, KEYS), _statistic(path), value, path])
    return to_csv(rows)


def _statistic(path: str) -> str:
    *_, parent, name = ["", *path.split("/")]
    ends = ("lower", "upper") if parent in ("hpd", "eti", "interval") or parent.startswith("central_") else None
    return name if not name.isdigit() else f"{parent}_{ends[int(name)] if ends else int(name) + 1}"
