"""Write the document of an analysis."""

from collections.abc import Collection

from reporter.base.progress import Progress
from reporter.commands.project import Project
from reporter.estimation.study import Analysis
from reporter.render.document import compose
from reporter.render.draws import draws_files
from reporter.render.figures.catalog import Catalog
from reporter.render.printing import Written, in_formats
from reporter.render.views import context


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
