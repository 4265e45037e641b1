"""What the commands take, and where they write."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from reporter.base.atomic import STATE
from reporter.base.output import publish
from reporter.base.progress import log
from reporter.trial.dataset import Replacement

if TYPE_CHECKING:
    import pandas as pd

PathLike: TypeAlias = str | os.PathLike[str]
DataSource: TypeAlias = "PathLike | pd.DataFrame | None"
Formats: TypeAlias = str | Iterable[str] | None

SIMULATED = Path(STATE, "simulated")


def replacement(data: DataSource) -> Replacement:
    """The data that take the place of the plan's own file, if any."""
    return Path(data) if isinstance(data, str | os.PathLike) else data


def out_folder(out: PathLike | None, plan: PathLike, *within: str) -> Path:
    """`out` if it is given, and otherwise `output/<plan name>/<within>`."""
    return Path(out or Path("output", Path(plan).stem, *within))


def write_files(folder: Path, files: Mapping[str, bytes], run: str | None, extended: Collection[str] = ()) -> None:
    """Publish the files, and tell the user of them."""
    for message in publish(folder, files, run, extended):
        log.warning(message)
    written = sorted({"".join(file.partition("/")[:2]) for file in files if not file.startswith(STATE)})
    log.info("Wrote %s in %s", ", ".join(written), folder)
