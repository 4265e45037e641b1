"""`reporter manuscript`: the draft of a paper."""

from pathlib import Path

from reporter.base.formats import chosen_formats
from reporter.base.progress import Progress, silent
from reporter.commands.common import DataSource, Formats, PathLike, out_folder, replacement
from reporter.commands.project import Project
from reporter.commands.results import Results
from reporter.estimation.study import analyze_trial


def manuscript(
    plan: PathLike,
    *,
    data: DataSource = None,
    out: PathLike | None = None,
    formats: Formats = None,
    progress: Progress = silent,
) -> Results:
    """Write the manuscript in `formats` (by default, all but the draws) and `results.json`."""
    chosen = chosen_formats(formats)
    progress("Reading the plan and the data")
    project = Project.read(Path(plan), replacement(data))
    analysis = analyze_trial(project.plan, project.trial, progress, keep_draws="draws" in chosen)
    return project.write("manuscript", analysis, out_folder(out, plan), chosen, progress)
