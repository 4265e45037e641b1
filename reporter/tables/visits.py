"""A column that says to which visit each row belongs."""

import difflib
import re

import numpy as np

from analyses.core.arrays import Array, Index
from reporter.base import limits
from reporter.base.errors import InputError, quoted, suggest
from reporter.base.spelling import identity
from reporter.tables.column import Column
from reporter.tables.levels import Factor

ALIKE = 0.7  # the similarity of two spellings
VISIT_NUMBER = r"(?:(?<!\S)-)?\d+(?:\.\d+)?"  # in "Day -7" the hyphen is a sign, and in "Week-4" it is not


def read_visits(
    column: Column, stated: list[str], primary: str, person: Index, has_value: Index, key: str
) -> tuple[list[str], str]:
    """The visits in order, as `stated` or else by their numbers; and the primary one, as it is spelled among them."""
    found = column.factor()
    column.refuse((found.codes < 0) & has_value, "is blank where there is a value. Give the visit.")
    to_come = [primary] if column.interim and found.find(primary) is None else []
    labels = stated or _in_order([*(level.label for level in found.levels), *to_come], key)
    if len(labels) > limits.VISITS:
        raise InputError.at(f"{key}.visit", f"has over {limits.VISITS} visits. List the scheduled ones as `visits`.")
    visits = listed_visits(column, found, labels, f"{key}.visits")
    _refuse_misspelled(column, found, visits, person)
    column.note("other_visit", (found.codes >= 0) & (visits.codes < 0))
    if (place := visits.find(primary)) is None:
        raise InputError.at(f"{key}.primary_visit", f"is not a visit. {suggest(primary, labels)}")
    cell = np.where(visits.codes < 0, 0, 1 + person * len(labels) + visits.codes)
    column.refuse((np.bincount(cell)[cell] > 1) & (visits.codes >= 0), "is repeated for a participant. Keep one row.")
    return labels, labels[place]


def listed_visits(column: Column, found: Factor, labels: list[str], key: str) -> Factor:
    """The visits in the order of `labels`. The rows of any other are left out."""
    is_listed = np.isin(found.codes, [place for label in labels if (place := found.find(label)) is not None])
    kept = Factor(found.levels, np.where(is_listed, found.codes, -1))
    return column.arranged(kept, {label: label for label in labels}, key)


def visit_times(labels: list[str]) -> Array:
    """The number in each label, if those rise; or else even steps."""
    numbers = [re.search(VISIT_NUMBER, label) for label in labels]
    times = np.array([float(number[0]) if number else np.nan for number in numbers])
    return times if (np.diff(times) > 0).all() and np.isfinite(times).all() else np.arange(len(times)) * 1.0


def _refuse_misspelled(column: Column, found: Factor, visits: Factor, person: Index) -> None:
    """A visit that is not listed is a slip if it looks like a listed one, which its participant lacks."""
    for code in np.unique(found.codes[(found.codes >= 0) & (visits.codes < 0)]):
        name = identity(found.levels[code].label)
        for at, visit in enumerate(visits.levels):
            other = identity(visit.label)
            same_numbers = re.findall(VISIT_NUMBER, name) == re.findall(VISIT_NUMBER, other)
            if same_numbers and difflib.get_close_matches(name, [other], 1, ALIKE):
                mend = "Correct it, or list the visits to keep under `where` as well."
                faulty = (found.codes == code) & ~np.isin(person, person[visits.codes == at])
                column.refuse(faulty, f"is not under `visits`, but looks like {quoted(visit.label)}. {mend}")


def _in_order(labels: list[str], key: str) -> list[str]:
    """By the one number in each, so that Week 8 comes before Week 16."""
    parts = [re.fullmatch(rf"(\D*?)({VISIT_NUMBER})(\D*)", label.casefold()) for label in labels]
    numbers = {label: float(part[2]) for label, part in zip(labels, parts, strict=True) if part}
    if len(numbers) < len(labels) or len({(part[1], part[3]) for part in parts if part}) > 1:
        found = ", ".join(map(quoted, labels[:20]))
        raise InputError.at(f"{key}.visits", f"is missing. List the visits after baseline, in order, from: {found}.")
    return sorted(labels, key=numbers.__getitem__)
