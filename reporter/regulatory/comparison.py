"""Compare a stored record with its repeat, value by value."""

import json
import math
from dataclasses import dataclass
from typing import Any

from reporter.base.errors import quoted
from reporter.results.flat import KEYS, FlatValue, flatten

LAST_DIGITS = 1e-6  # of a number, or of the SD in its record
RANKED = 1e-4  # of R-hat and the effective sample size, since a last digit can swap two ranks


@dataclass(frozen=True)
class Difference:
    place: FlatValue
    stored: FlatValue | None
    repeated: FlatValue | None

    def __str__(self) -> str:
        return f"{self.place}: stored {_shown(self.stored)}, repeated {_shown(self.repeated)}."


@dataclass(frozen=True)
class Comparison:
    numbers: int  # in the stored record
    agreeing: int
    slight: int  # of those that agree, how many differ in their last digits
    differences: list[Difference]


def compare(stored: Any, repeated: Any) -> Comparison:
    """The differences between two JSON records, apart from the versions of the software."""
    before = {each.path: each for each in flatten(stored) if "software/" not in each.path}
    after = {each.path: each for each in flatten(repeated) if "software/" not in each.path}
    spreads = [each for each in after.values() if type(each.value) is float and each.path.endswith(("/sd", "/se"))]
    sizes = {each.path.rpartition("/")[0]: each.value for each in spreads}
    differences, slight = [], 0
    for path, place in [*before.items(), *((path, each) for path, each in after.items() if path not in before)]:
        old, new = before.get(path), after.get(path)
        if old and new and old.value == new.value:
            continue
        if old and new and _alike(old, new, sizes):
            slight += 1
        else:
            differences.append(Difference(place, old, new))
    numbers = {path for path, each in before.items() if type(each.value) in (int, float)}
    return Comparison(len(numbers), len(numbers - {each.place.path for each in differences}), slight, differences)


def compare_across_versions(written: Any, migrated: Any, repeated: Any) -> Comparison:
    """The differences between another version's record, as `written` and as read today, and its repeat.

    A field that the other version did not have is no difference, nor is the order of a list's records.
    """
    stored = {name: value for name, value in _without_placeholders(migrated, written).items() if name != "format"}
    return compare(stored, _shaped_like(repeated, stored))


def _without_placeholders(migrated: Any, written: Any) -> Any:
    """The migrated record, less each field that a migration added as null."""
    if isinstance(migrated, dict):
        had = written if isinstance(written, dict) else {}
        kept = {name: value for name, value in migrated.items() if name in had or value is not None}
        return {name: _without_placeholders(value, had.get(name)) for name, value in kept.items()}
    if isinstance(migrated, list) and isinstance(written, list) and len(migrated) == len(written):
        return list(map(_without_placeholders, migrated, written))
    return migrated


def _shaped_like(repeated: Any, stored: Any) -> Any:
    """The repeat with the stored record's fields alone, and its lists in the stored order with further items last."""
    if isinstance(repeated, dict) and isinstance(stored, dict):
        return {name: _shaped_like(repeated[name], value) for name, value in stored.items() if name in repeated}
    if not (isinstance(repeated, list) and isinstance(stored, list)):
        return repeated
    subjects, left, shaped = list(map(_subject, repeated)), list(repeated), []
    for each in stored:
        if (subject := _subject(each)) in subjects:
            del subjects[at := subjects.index(subject)]
            shaped.append(_shaped_like(left.pop(at), each))
        else:
            shaped.append([])  # which holds the place, and has no value
    return shaped + left


def _subject(item: Any) -> list[Any]:
    """What an item of a list is about, by which its counterpart is found."""
    if not isinstance(item, dict):
        return []
    return [item.get(key) for key in (*KEYS, "kind", "role")] + _subject(item.get("parameter"))


def _alike(old: FlatValue, new: FlatValue, sizes: dict[str, float]) -> bool:
    """A number near zero is judged against the spread of its own record."""
    if not (type(old.value) is float and type(new.value) is float):
        return False
    parent, _, name = new.path.rpartition("/")
    size = sizes.get(parent) or sizes.get(parent.rpartition("/")[0]) or 0
    relative = RANKED if name.rpartition("_")[2] in ("ess", "rhat") else LAST_DIGITS
    return math.isclose(old.value, new.value, rel_tol=relative, abs_tol=max(LAST_DIGITS * size, 1e-12))


def _shown(result: FlatValue | None) -> str:
    if result is None:
        return "nothing"
    return quoted(result.value) if isinstance(result.value, str) else json.dumps(result.value)
