"""`reporter dsmb`: the monitoring board's open and closed reports."""

import warnings
from collections.abc import Collection
from datetime import date
from pathlib import Path

from threadpoolctl import threadpool_limits

from reporter.base.atomic import locked
from reporter.base.errors import InputError, quoted
from reporter.base.formats import DEFAULT_FORMATS, DOCUMENTS, chosen_formats
from reporter.base.progress import Progress, log, silent
from reporter.commands.common import DataSource, Formats, PathLike, out_folder, replacement
from reporter.commands.project import templates_of
from reporter.monitoring.allocation import read_allocation
from reporter.monitoring.cohort import read_cohort
from reporter.monitoring.history import History, Session
from reporter.monitoring.reports import READINGS, RECORDS, RESULTS, Reports
from reporter.monitoring.requirements import require_monitoring
from reporter.plan.reading import read_plan
from reporter.render.document import compose
from reporter.render.figures.monitoring import MonitoringCatalog
from reporter.render.output_formats import in_formats
from reporter.results.monitoring import ClosedResults, Listings, OpenResults
from reporter.results.record import Record


def dsmb(
    plan: PathLike,
    cutoff: date | str,
    *,
    data: DataSource = None,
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
    progress("Reading the plan and the data")
    locate, given, history = Path(plan).parent.joinpath, replacement(data), History(out_folder(out, plan))
    require_monitoring(parsed := read_plan(Path(plan)))
    templates, cohort = templates_of(parsed, locate), read_cohort(parsed, locate, given)
    allocation = None if open_only else read_allocation(parsed, locate, given, cohort.affected(day.toordinal()))
    reports = Reports(parsed, cohort, day, history)
    with locked(history.root):
        progress("Writing the open report")
        _issue(reports, templates, chosen, results := reports.open_results(), None)
        if allocation:
            progress("Writing the closed report")
            if parsed.monitoring.coded and allocation.labels:
                with history.key() as key:
                    allocation = allocation.coded(key)
            with warnings.catch_warnings(action="ignore"), threadpool_limits(1):  # a warning could tell of the arms
                _issue(reports, templates, chosen, *reports.closed_results(allocation))
    return results


def _issue(
    reports: Reports, templates: Path | None, formats: Collection[str], results: OpenResults, listings: Listings | None
) -> None:
    """Write whatever of a report is not yet there."""
    history, report = reports.history, reports.plan.report
    records: dict[str, Record | None] = {RESULTS: results, RECORDS: listings}
    closed = isinstance(results, ClosedResults)
    if isinstance(results, ClosedResults):
        records[READINGS] = results.path[-1]
    session: Session = "closed" if closed else "open"
    folder = history.folder(session, results.monitoring.cutoff, revision := results.edition.revision)
    known, files = folder.exists(), {name: each.to_json().encode() for name, each in records.items() if each}
    if wanted := {each for each in formats if not any((folder / name).exists() for name in (f"report.{each}", each))}:
        seen = {"r": results, "listings": listings, "closed": closed, "prospective": False, "paper": report.paper}
        document = compose("dsmb", seen | {"draw": MonitoringCatalog({})}, templates)
        written = in_formats(document, "report", report, wanted, silent, formats)
        if written.failure:
            log.warning(written.failure)
        files |= written.files
    if wanted or not known:
        history.add(folder, files, private=closed)
    news = "stands as issued" if known else "is a revision, beside the original," if revision else "is"
    log.info("The %s report %s in %s", session, news, folder)
