"""Which arm each row is in."""

import difflib
import re
from dataclasses import replace

import numpy as np

from reporter.base import limits
from reporter.base.errors import InputError, Problems, quoted, suggest
from reporter.base.spelling import identity
from reporter.plan.schema import Arms
from reporter.tables.categories import read_categories
from reporter.tables.cells import means_missing
from reporter.tables.column import Column
from reporter.tables.levels import Factor, Level

UNASSIGNED = {"screen failure", "scrnfail", "not assigned", "notassgn", "not randomized", "not randomised"}
SOME_TREATMENT = Level("treatment", "treatment", frozenset({"treatment"}))  # where a plan names only the control


def read_arms(column: Column, arms: Arms) -> Factor:
    """Each row's arm, with the control as the first level."""
    values, is_complete = [arms.control, *arms.treatment, *arms.labels], arms.treatment or len(arms.labels) > 1
    found = column.factor(values) if is_complete else read_categories(column, values)
    labels, problems = {}, Problems()
    for value, label in arms.labels.items():
        with problems:
            labels[column.level(found, value, f"arms.labels.{value}")] = label
    levels = [replace(level, label=labels.get(place, level.label)) for place, level in enumerate(found.levels)]
    named = Factor([replace(level, names=level.names | {identity(level.label)}) for level in levels], found.codes)
    order = []
    for key, value in [("arms.control", arms.control), *(("arms.treatment", value) for value in arms.treatment)]:
        with problems:
            order.append(column.level(named, value, key))
    problems.stop_if_any()

    if found.counts.max() == 1 and (found.codes < 0).sum() > len(found.levels):
        raise column.error(found.codes < 0, "is blank in all but one row of each arm. Write the arm in every row.")
    present = np.flatnonzero(found.counts).tolist()
    order = list(dict.fromkeys([*order, *labels]))
    if arms.treatment or len(labels) > 1:
        strangers = np.isin(found.codes, [place for place in present if place not in order])
        fault = "is not an arm that the plan names. Correct it, name it, or exclude it with `where`."
        column.refuse(strangers, fault, or_missing=True)
    else:
        _refuse_misspellings(column, named, order)
    order = list(dict.fromkeys([*order, *present]))
    if not 2 <= len(order) <= limits.ARMS:
        fault = f"{column.name} has {len(order)} distinct values, not 2 to {limits.ARMS}."
        raise InputError.at("arms.column", f"{fault} Check it.")
    if len({named.levels[place].label for place in order}) < len(order):
        raise InputError.at("arms.labels", "two arms have the same label. Give each its own.")
    places = np.full(len(found.levels) + 1, -1)
    places[order] = range(len(order))
    return Factor([named.levels[place] for place in order], places[found.codes])


def _refuse_misspellings(column: Column, arms: Factor, named: list[int]) -> None:
    """A value that is rare beside a common one, and nearly spelt like it, is a slip and not a further arm."""
    counts = arms.counts
    for place, level in enumerate(arms.levels):
        if place in named or len(arms.levels) < 3:
            continue
        if level.names & UNASSIGNED or means_missing(level.label):
            mend = f"If these were never assigned an arm, list it under {column.setting('missing')}."
            column.refuse(arms.codes == place, f"looks like no arm. {mend} Otherwise list each under arms.treatment.")
        common = [other.key for other, count in zip(arms.levels, counts, strict=True) if count >= 5 * counts[place]]
        like = difflib.get_close_matches(level.key, common, n=1, cutoff=0.75)
        mend = "Correct it, or list every treatment arm under arms.treatment."
        if like and re.findall(r"\d+", like[0]) == re.findall(r"\d+", level.key):
            column.refuse(arms.codes == place, f"looks like a misspelling of {quoted(like[0])}. {mend}")
        if common and counts[place] <= 2:
            column.refuse(arms.codes == place, f"would be a further arm with only {counts[place]} in it. {mend}")


def named_arms(arms: Arms, mentioned: list[str]) -> list[Level]:
    """The arms that a plan names with no data to read them from, control first."""
    labels = {identity(value): label for value, label in arms.labels.items()}
    levels: list[Level] = []
    for value in [arms.control, *arms.treatment, *arms.labels, *([] if arms.treatment else mentioned)]:
        key = next((code for code, label in labels.items() if identity(label) == identity(value)), identity(value))
        if key not in [level.key for level in levels]:
            levels.append(Level(key, labels.get(key, value), frozenset({key, identity(labels.get(key, value))})))
    if mentioned and not levels[0].names & set(map(identity, mentioned)):
        mend = suggest(arms.control, mentioned)
        raise InputError.at("arms.control", f"{quoted(arms.control)} has no summaries. {mend}")
    if len(levels) > limits.ARMS:
        raise InputError.at("arms", f"there are more than the limit of {limits.ARMS}.")
    return levels if levels[1:] else [*levels, SOME_TREATMENT]


def arm_labels(levels: list[Level]) -> list[str]:
    """Each arm's label, as it can stand in a sentence, where a bare code cannot."""
    return [f"arm {each.label}" if len(each.label) == 1 or each.label.isdecimal() else each.label for each in levels]
