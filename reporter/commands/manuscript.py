"""The manuscript, and the steps toward it."""

from pathlib import Path

from reporter.base import limits
from reporter.base.formats import chosen_formats
from reporter.base.progress import Progress, silent
from reporter.commands.common import Data, Formats, PathLike, out_folder, replacement
from reporter.commands.project import Project
from reporter.commands.record import write
from reporter.estimation.study import analyze_trial, describe_trial
from reporter.plan.reading import read_plan
from reporter.results.analysis import StudyResults


def check(plan: PathLike, *, data: Data = None) -> str:
    """How the data were read and each prior in words, if the plan and data are sound. It shows no result by arm."""
    from reporter.render.excerpts import check_in_words

    project = Project.read(Path(plan), replacement(data))
    return check_in_words(describe_trial(project.plan, project.trial).results, project.notes)


def analyze(
    plan: PathLike, *, data: Data = None, out: PathLike | None = None, progress: Progress = silent
) -> StudyResults:
    """Fit the plan's models and write `results.json` under `out`, by default `output/<plan name>`."""
    return manuscript(plan, data=data, out=out, formats=(), progress=progress)


def manuscript(
    plan: PathLike,
    *,
    data: Data = None,
    out: PathLike | None = None,
    formats: Formats = None,
    progress: Progress = silent,
) -> StudyResults:
    """Write the manuscript in `formats` (by default, all but the draws) and `results.json`."""
    chosen = chosen_formats(formats)
    progress("Reading the plan and the data")
    project = Project.read(Path(plan), replacement(data))
    analysis = analyze_trial(project.plan, project.trial, progress, keep_draws="draws" in chosen)
    return write("manuscript", project, analysis, out_folder(out, plan), chosen, progress)


def priors(
    plan: PathLike, *, out: PathLike | None = None, formats: Formats = None, progress: Progress = silent
) -> StudyResults:
    """Write the Bayesian section of a statistical analysis plan, by default under `output/<plan name>/priors`.

    It reads no data file.
    """
    chosen, project = chosen_formats(formats), Project.planned(read_plan(Path(plan)), Path(plan).parent)
    analysis = describe_trial(project.plan, project.trial, forecasts=limits.PRIORS)
    return write("priors", project, analysis, out_folder(out, plan, "priors"), chosen, progress)
