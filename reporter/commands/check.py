"""`reporter check`: every problem of a plan and its data."""

from pathlib import Path

from reporter.commands.common import DataSource, PathLike, replacement
from reporter.commands.project import Project
from reporter.estimation.study import describe_trial


def check(plan: PathLike, *, data: DataSource = None) -> str:
    """How the data were read and each prior in words, if the plan and data are sound. It shows no result by arm."""
    from reporter.render.excerpts import check_in_words

    project = Project.read(Path(plan), replacement(data))
    return check_in_words(describe_trial(project.plan, project.trial).results, project.notes)
