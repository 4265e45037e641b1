"""Whether a column holds categories, and whether `NA` is one of them."""

import re
from collections.abc import Sequence

import numpy as np

from reporter.base.spelling import folded, identity, tidy
from reporter.tables.cells import NOT_A_NUMBER, Percent, means_missing
from reporter.tables.column import Column
from reporter.tables.levels import Factor
from reporter.tables.measurements import CLOCK, is_number, refuse_usual_codes, to_number

# The names of variables whose numbers are codes with no order.
NOMINAL = re.compile(
    r"(?:(?:study|trial|clinical|recruiting|recruitment|rand|pooled)[ _.]?)?"
    r"(?:(?:site|cent(?:er|re)|clinic|hospital|inst|institution|ward|village|cluster|country|region|strat(?:um|a)"
    r"|investigator|surgeon|therapist|race|ethnic(?:ity)?|sex|gender)[ _.]?(?:id|no|nr|num|number|code|cd|gr\d*n?)?"
    r"|(?:school|practice|inv)[ _.]?(?:id|no|nr|number|code)|(?:race|ethnic|sex|region\d?)_?n)"
)
PLACES = re.compile(r"region|countr|continent|geograph|\b(?:eu|europe|emea|apac|asia|latam|africa)\b")
MANY_LEVELS = 12


def is_categorical(column: Column) -> bool:
    """Whether the column holds categories: declared so, fully labelled, all text, or codes under a name like site.

    Text among numbers does not make it so. That is refused when the numbers are read.
    """
    declared, labels = column.declared, column.value_labels
    if declared.type or declared.levels or declared.unit:
        return declared.type == "categorical" or bool(declared.levels)
    nominal = any(NOMINAL.fullmatch(folded(name)) for name in (column.name, column.label))
    if column.plain_numbers is not None and not labels and not nominal:
        return bool(np.isin(np.nan_to_num(column.plain_numbers), (0, 1)).all())
    cells = column.distinct[0]
    absent = {code for code, label in labels.items() if means_missing(label)}
    present = [cell for cell in cells if folded(cell) not in NOT_A_NUMBER and cell not in absent]
    if all(cell in labels for cell in present) or {identity(cell) for cell in present} <= {"0", "1"}:
        return True
    numeric = [cell for cell in present if is_number(cell) or isinstance(cell, Percent) or CLOCK.fullmatch(tidy(cell))]
    if nominal and all(identity(cell).lstrip("-").isdecimal() for cell in numeric):
        if numeric:
            column.notes.add("categories", column.file, column=column.name)
        return True
    if len(present) <= MANY_LEVELS and (labelled := {cell for cell in present if cell in labels}):
        mend = f'Set {column.setting("type")} = "numeric" for a scale, or "categorical" for categories.'
        column.refuse(column.rows_where(lambda cell: cell in labelled), f"has a label, unlike others. {mend}")
    measurements = len(present) > MANY_LEVELS and all(folded(cell)[0].isdigit() for cell in present)  # such as "12 mg"
    return not numeric and not measurements


def read_categories(column: Column, named: Sequence[str] = ()) -> Factor:
    """The column's levels. It stops where `NA`, `N/A` or 999 could as well be a level as a missing value."""
    factor, cells = column.factor(named), column.distinct[0]
    if column.declared.levels:
        return factor
    if all(is_number(level.key) for level in factor.levels):
        bare = [np.nan if len(level.names) > 1 else to_number(level.key, ".") for level in factor.levels]
        refuse_usual_codes(column, np.array([*bare, np.nan])[factor.codes], named)
        return factor
    others = [level.label for level in factor.levels if level.key not in NOT_A_NUMBER]
    is_place = PLACES.search(" ".join(map(folded, [column.name, column.label, *others])))
    abbreviated = all(re.fullmatch("[A-Z]{2}", label) for label in others) and "NO" not in others
    alone = len(others) == 1 and not column.interim
    meant = {identity(value) for value in named}
    texts = [text for text in map(tidy, cells) if text != "NA" or is_place or abbreviated or alone]
    doubtful = {text for text in texts if identity(text) in {"na", "n/a"} - meant and not column.is_real(text)}
    unclear = column.rows_where(lambda cell: tidy(cell) in doubtful)
    mend = f"List it under {column.setting('missing')}, or as a level under {column.setting('real')}."
    column.refuse(unclear, f"may be a missing value or a level. {mend}")
    return factor
