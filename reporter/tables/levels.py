"""The levels of a categorical variable, and their natural order."""

import re
from dataclasses import dataclass

import numpy as np

from analyses.core.arrays import Index
from reporter.base.spelling import identity
from reporter.tables.cells import parse_number

BELOW = r"<=?|=<|≤|\b(?:under|below|up to|less than|fewer than|younger than|at most)\b"
ABOVE = r">=?|=>|≥|\b(?:over|above|more than|greater than|older than|at least)\b"
NUMERAL = re.compile(r"((?:(?<![\w.] )(?<![\w.])-)?(?:\d+(?:[.,]\d+)*|(?<!\w)\.\d+))", re.ASCII)


@dataclass(frozen=True)
class Level:
    key: str  # the identity of its cells
    label: str
    names: frozenset[str]  # every identity by which a plan may refer to it


@dataclass(frozen=True)
class Factor:
    """A categorical variable, as in R."""

    levels: list[Level]
    codes: Index  # each row's place in `levels`, or -1 where it is missing

    def find(self, value: str) -> int | None:
        """The level that a plan's value names, by its code first and then by its label."""
        wanted = identity(value)
        by_code = (place for place, level in enumerate(self.levels) if level.key == wanted)
        by_label = (place for place, level in enumerate(self.levels) if wanted in level.names)
        return next(by_code, next(by_label, None))

    @property
    def row_labels(self) -> list[str]:
        """Each row's label, or blank."""
        return [self.levels[code].label if code >= 0 else "" for code in self.codes.tolist()]

    @property
    def counts(self) -> Index:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))


def natural_order(key: str) -> list[tuple[str, float, int]]:
    """A sort key under which "site 2" precedes "site 10", and bands run <10, 10-20, >20."""
    if (value := parse_number(key, ".")) is not None:
        return [("", value, 0), ("", -np.inf, 0)]
    pieces, order = NUMERAL.split(key), []
    for text, numeral in zip(pieces[:-1:2], pieces[1::2], strict=True):
        side = -1 if re.search(BELOW, text) else 1 if re.search(ABOVE, text) else 0
        value = parse_number(numeral, ".") or parse_number(numeral, ",") or 0.0
        order.append((re.sub(f"{BELOW}|{ABOVE}", "", text).strip(" [("), value, side))
    return [*order, (pieces[-1], -np.inf, 0)]
