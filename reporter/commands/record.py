"""Write a record, with its document."""

from pathlib import Path

from reporter.base.progress import Progress
from reporter.commands.common import log, write_files
from reporter.commands.project import Project
from reporter.estimation.study import Analysis
from reporter.results.analysis import StudyResults
from reporter.results.record import Record


def write(
    name: str,
    project: Project,
    analysis: Analysis,
    folder: Path,
    formats: set[str],
    progress: Progress,
    simulated: Record | None = None,
) -> StudyResults:
    stem, record = (name, simulated) if simulated else ("results", analysis.results)
    files, failure = {f"{stem}.json": record.to_json().encode()}, None
    if formats:
        from reporter.commands.writing import write_document

        written = write_document(name, project, analysis, formats, progress, s=simulated)
        files, failure = files | written.files, written.failure
    write_files(folder, files, project.run(record), extended=["results.json"])
    if failure:
        log.warning(failure)
    return analysis.results
