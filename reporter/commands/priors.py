"""`reporter priors`: the Bayesian section of a statistical analysis plan."""

from pathlib import Path

from reporter.base.formats import chosen_formats
from reporter.base.progress import Progress, silent
from reporter.commands.common import Formats, PathLike, out_folder
from reporter.commands.project import Project
from reporter.commands.results import Results
from reporter.estimation.study import describe_trial
from reporter.plan.reading import read_plan


def priors(
    plan: PathLike, *, out: PathLike | None = None, formats: Formats = None, progress: Progress = silent
) -> Results:
    """Write the Bayesian section of a statistical analysis plan, by default under `output/<plan name>/priors`.

    It reads no data file.
    """
    chosen, project = chosen_formats(formats), Project.planned(read_plan(Path(plan)), Path(plan).parent)
    analysis = describe_trial(project.plan, project.trial, check_priors=True)
    return project.write("priors", analysis, out_folder(out, plan, "priors"), chosen, progress)
