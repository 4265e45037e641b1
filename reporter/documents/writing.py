"""Write the document of an analysis."""

from collections.abc import Collection

from reporter.analysis.study import Analysis
from reporter.documents.document import compose
from reporter.documents.draws import draws_files
from reporter.documents.printing import Written, in_formats
from reporter.documents.views import context
from reporter.figures.catalog import Catalog
from reporter.progress import Progress
from reporter.project import Project


def write_document(
    name: str, project: Project, analysis: Analysis, formats: Collection[str], progress: Progress, **more: object
) -> Written:
    progress(f"Wording the {name}")
    report = project.plan.report
    seen = (
        context(analysis.results, prospective=not analysis.results.estimates and name != "manuscript")
        | more
        | {
            "text": project.text,
            "paper": report.paper,
            "draw": Catalog(analysis.outcomes),
        }
    )
    written = in_formats(compose(name, seen, project.templates), name, report, formats, progress)
    if "draws" in formats:
        written.files.update(draws_files(analysis))
    return written
