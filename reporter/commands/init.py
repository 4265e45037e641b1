"""`reporter init`: a starting plan. It suggests columns, and leaves every direction to the user."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from reporter.base.errors import InputError
from reporter.base.spelling import folded
from reporter.commands.common import PathLike
from reporter.render.templating import environment
from reporter.render.views.base import View
from reporter.tables.categories import is_categorical
from reporter.tables.column import Column
from reporter.tables.readers import read_table
from reporter.tables.table import Table
from reporter.tables.typed_sources import read_frame

if TYPE_CHECKING:
    import pandas as pd

ID = r"^(u?subjid|(row|subject|patient|participant|record|study)?[ _.]?(id|no|number)?)$"
ARM = r"^(trt\d*p?|arm|rx|alloc\w*|random\w*|treat\w*|group\w*|intervention|condition)$|\b(arm|group|treatment)\b"
OUTCOME = r"outcome|aval|primary|endpoint|response|result|death|died|event|score|week|month|follow"
CENSORING = r"cnsr|censor"
FEW_LEVELS = 12


def init(data: "PathLike | pd.DataFrame", *, sheet: str | None = None) -> str:
    """A commented starting plan for a data file or a DataFrame."""
    if isinstance(data, str | os.PathLike):
        return starting_plan(read_table(Path(data), (), sheet), Path(data), sheet)
    return starting_plan(read_frame(data, ()), None, None)


@dataclass(frozen=True)
class ColumnSummary(View):
    name: str
    label: str
    levels: list[str]  # where there are few
    numeric: bool
    unique: bool


def starting_plan(table: Table, path: Path | None, sheet: str | None) -> str:
    names = [name for name in table.names if name and table.names.count(name) == 1]
    columns = [_candidate(table.column(name, name)) for name in names]
    identifier = next((each for each in columns if each.unique and re.search(ID, folded(each.name))), None)
    factors = [each for each in columns if 2 <= len(each.levels) <= 6]
    arms = [each for each in factors if re.search(ARM, folded(each.name).replace("_", " "))]
    arm = min(arms, key=lambda each: not folded(each.name).startswith("trt"), default=None)
    usable = [each for each in columns if each not in (identifier, arm) and (each.numeric or len(each.levels) > 1)]
    uncensored = [each for each in usable if not re.search(CENSORING, folded(each.name))]
    outcomes = [each for each in uncensored if each.numeric or len(each.levels) == 2]
    named = [each for each in outcomes if re.search(OUTCOME, folded(each.name))]
    jinja = environment({}, html=False)
    jinja.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False)
    jinja.filters["key"] = lambda name: name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else jinja.filters["toml"](name)
    guesses = {"identifier": identifier, "arm": arm, "outcome": next(reversed(named or outcomes), None)}
    file = path.as_posix() if path else None
    return jinja.get_template("starter/plan.toml").render(guesses, file=file, sheet=sheet, columns=usable)


def _candidate(column: Column) -> ColumnSummary:
    texts = column.texts
    few = len({folded(text) for text in set(texts)}) <= FEW_LEVELS + 1
    levels = []
    try:
        levels = [level.label for level in column.factor().levels] if few else []
        numeric = not is_categorical(column) and len(levels) != 2 and not np.isnan(column.numbers()).all()
    except InputError:  # `check` names the cells, if the column is used
        numeric = sum(bool(re.fullmatch(r"[-+\d.,]+", text)) and "-" not in text[1:] for text in texts) > len(texts) / 2
    return ColumnSummary(column.name, column.label, levels, numeric, len(set(texts)) == len(texts) and all(texts))
