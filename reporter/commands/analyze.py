"""`reporter analyze`: the results alone."""

from reporter.base.progress import Progress, silent
from reporter.commands.common import DataSource, PathLike
from reporter.commands.manuscript import manuscript
from reporter.commands.results import Results


def analyze(
    plan: PathLike, *, data: DataSource = None, out: PathLike | None = None, progress: Progress = silent
) -> Results:
    """Fit the plan's models and write `results.json` under `out`, by default `output/<plan name>`."""
    return manuscript(plan, data=data, out=out, formats=(), progress=progress)
