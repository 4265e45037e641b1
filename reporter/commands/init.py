"""A first plan."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from reporter.commands.common import PathLike
from reporter.commands.starter import starting_plan
from reporter.tables.readers import read_table
from reporter.tables.typed import read_frame

if TYPE_CHECKING:
    import pandas as pd


def init(data: "PathLike | pd.DataFrame", *, sheet: str | None = None) -> str:
    """A commented starting plan for a data file or a DataFrame."""
    if isinstance(data, str | os.PathLike):
        return starting_plan(read_table(Path(data), (), sheet), Path(data), sheet)
    return starting_plan(read_frame(data, ()), None, None)
