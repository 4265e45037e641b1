"""The monitoring board's reports."""

from datetime import date
from pathlib import Path

from reporter.base.errors import InputError, quoted
from reporter.base.formats import DEFAULT_FORMATS, DOCUMENTS, chosen_formats
from reporter.base.progress import Progress, silent
from reporter.commands.common import Data, Formats, PathLike, out_folder, replacement
from reporter.monitoring.reports import issue_reports
from reporter.results.monitoring import OpenResults


def dsmb(
    plan: PathLike,
    cutoff: date | str,
    *,
    data: Data = None,
    out: PathLike | None = None,
    formats: Formats = None,
    open_only: bool = False,
    progress: Progress = silent,
) -> OpenResults:
    """Write the open and the closed report under `out/<cutoff>`. Returns the open results, which are blind."""
    try:
        day = date.fromisoformat(cutoff if isinstance(cutoff, str) else cutoff.isoformat()[:10])
    except ValueError:
        day = date.min
    if not 1900 <= day.year < 2200:
        raise InputError.at("--cutoff", f"{quoted(cutoff)} is not a date. Write it as 2013-06-28.")
    chosen = chosen_formats(formats, DOCUMENTS, DEFAULT_FORMATS)
    folder = out_folder(out, plan)
    return issue_reports(Path(plan), day, replacement(data), folder, chosen, open_only, progress)
