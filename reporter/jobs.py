"""The commands, as functions. Each raises `InputError` for input to mend, and logs to the `reporter` logger."""

import logging
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from reporter import limits
from reporter.analysis.outcome import Progress
from reporter.analysis.study import Analysis, analyze_trial, describe_trial
from reporter.data.dataset import Replacement
from reporter.data.readers import read_table
from reporter.data.typed import read_frame
from reporter.formats import chosen_formats
from reporter.output import publish
from reporter.project import Project
from reporter.results import Results

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Results", "analyze", "check", "demo", "init", "manuscript", "priors"]

PathLike: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "PathLike | pd.DataFrame"
Formats: TypeAlias = str | Iterable[str] | None

log = logging.getLogger("reporter")


def _silent(step: str) -> None:
    pass


def _replacement(data: "Data | None") -> Replacement:
    return Path(data) if isinstance(data, str | os.PathLike) else data


def init(data: Data, *, sheet: str | None = None) -> str:
    """A commented starting plan for a data file or a DataFrame."""
    from reporter.starter import starting_plan

    if isinstance(data, str | os.PathLike):
        return starting_plan(read_table(Path(data), (), sheet), Path(data), sheet)
    return starting_plan(read_frame(data, ()), None, None)


def check(plan: PathLike, *, data: "Data | None" = None) -> str:
    """Each prior in words, if the plan and data are sound. It fits nothing and shows no result by arm."""
    from reporter.documents.excerpts import check_in_words

    project = Project.read(Path(plan), _replacement(data))
    return check_in_words(describe_trial(project.plan, project.trial).results)


def analyze(
    plan: PathLike, *, data: "Data | None" = None, out: PathLike | None = None, progress: Progress = _silent
) -> Results:
    """Fit the plan's models and write `results.json` under `out`, by default `output/<plan name>`."""
    return manuscript(plan, data=data, out=out, formats=(), progress=progress)


def manuscript(
    plan: PathLike,
    *,
    data: "Data | None" = None,
    out: PathLike | None = None,
    formats: Formats = None,
    progress: Progress = _silent,
) -> Results:
    """Write the manuscript in `formats` (by default, all but the draws) and `results.json`."""
    return _manuscript(Path(plan), _replacement(data), out, chosen_formats(formats), progress, inputs={})


def priors(
    plan: PathLike, *, out: PathLike | None = None, formats: Formats = None, progress: Progress = _silent
) -> Results:
    """Write the Bayesian section of a statistical analysis plan, by default under `output/<plan name>/priors`.

    It reads no data file.
    """
    chosen, project = chosen_formats(formats), Project.read(Path(plan), None, without_data=True)
    analysis = describe_trial(project.plan, project.trial, forecasts=limits.PRIORS)
    return _write(
        "priors", project, analysis, Path(out or Path("output", Path(plan).stem, "priors")), chosen, progress, {}
    )


def demo(*, out: PathLike | None = None, formats: Formats = None, progress: Progress = _silent) -> Results:
    """Write every document for a simulated trial, with its plan and data beside them."""
    from reporter.demo_trial import PLAN, demo_files

    inputs = demo_files()
    with tempfile.TemporaryDirectory() as folder:
        for name, content in inputs.items():
            (Path(folder) / name).write_bytes(content)
        return _manuscript(Path(folder) / PLAN, None, out, chosen_formats(formats), progress, inputs)


def _manuscript(
    path: Path,
    data: Replacement,
    out: PathLike | None,
    formats: set[str],
    progress: Progress,
    inputs: Mapping[str, bytes],
) -> Results:
    progress("Reading the plan and the data")
    project = Project.read(path, data)
    analysis = analyze_trial(project.plan, project.trial, progress, keep_draws="draws" in formats)
    return _write("manuscript", project, analysis, Path(out or Path("output", path.stem)), formats, progress, inputs)


def _write(
    name: str,
    project: Project,
    analysis: Analysis,
    folder: Path,
    formats: set[str],
    progress: Progress,
    inputs: Mapping[str, bytes],
) -> Results:
    files, failure = {"results.json": analysis.results.to_json().encode()}, None
    if formats:
        from reporter.documents.writing import write_document

        documents, failure = write_document(name, project, analysis, formats, progress)
        files |= documents
    if failure and formats == {"pdf"}:
        raise failure
    for message in publish(folder, {**files, **inputs}, project.run(analysis.results), inputs):
        log.warning(message)
    written = sorted({"".join(file.partition("/")[:2]) for file in [*files, *inputs]})
    log.info("Wrote %s in %s", ", ".join(written), folder)
    if failure:
        log.warning(failure)
    return analysis.results
